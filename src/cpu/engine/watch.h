// Passes each access to the checks that CUDR_CPU_CHECK turns on.
#pragma once

#include <cudr/function_ref.h>

#include "cpu/engine/warp.h"

namespace cudr::cpu {

class History;

// A buffer, or a block's shared memory, that some check looks at.
struct Watched {
  std::byte* host = nullptr;
  uint64_t size = 0;
  uint8_t* written = nullptr;  // for each byte, whether it has ever been written
  History* history = nullptr;  // for races in global memory
  bool has_shared_races = false;
  WrittenPages written_pages{};

  uint64_t offset_of(const std::byte* byte) const {
    return reinterpret_cast<uintptr_t>(byte) - reinterpret_cast<uintptr_t>(host);
  }
  bool is_needed() const { return written || history || has_shared_races; }
};

// The quick ways for a whole warp. If one returns false, each lane's access is noted by itself.
// Where races in global memory are checked, they make the writes too.
// A row is one word for each lane, side by side.
bool admit_row(Warp& warp, const Op& op, const Watched& memory, std::byte* host);
// The rows of `count` warps from `warp` on, which follow one another in global memory. If it
// returns true, it has called `access` to read or write them all.
bool admit_rows(Warp& warp, const Op& op, const Watched& memory, std::byte* host, unsigned count,
                FunctionRef<void()> access);
// `offsets` are from the start of `memory`.
bool admit_lanes(Warp& warp, const Op& op, const Watched& memory, const uint64_t* offsets);

// Starts to bring into the cache what a warp's accesses and their checks will need. That is of no
// use in a small buffer, or just after the same words were fetched.
bool is_worth_fetching(Warp& warp, const Watched& memory, uint64_t first_offset);
void fetch_ahead(const Watched& memory, const uint64_t* offsets);

// One lane's access, which Warp::locate() has just found.
void note_access(Warp& warp, const Op& op, unsigned lane, std::byte* host);
// The same for a plain or volatile write, which it also makes.
void write_watched(Warp& warp, const Op& op, unsigned lane, const Watched& memory, std::byte* host,
                   uint64_t value);

// A fence, and a read that is meant to race.
void note_fence(Warp& warp);
void note_poll(Warp& warp);

}  // namespace cudr::cpu
