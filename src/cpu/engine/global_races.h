// Finds unordered accesses to global memory within one launch, of which one writes.
//
// Host threads share the stamps of a History without locks. Two accesses at the very same instant
// may therefore miss each other, but nothing is reported that did not happen.
//
// An atomic update counts as a read: it races only with writes. A loop round atomicCAS() commonly
// starts with a plain read, which does no harm.
#pragma once

#include <cudr/function_ref.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "cpu/engine/history.h"
#include "cpu/engine/warp.h"

namespace cudr::cpu {

// What the blocks of a launch share.
class GlobalRaces {
 public:
  // A stamp has 32 bits for its thread.
  static bool can_check(const Launch& launch) {
    return launch.grid.count() <= UINT32_MAX / launch.block.count();
  }

  History& history_of(const Region& region, unsigned word_bytes);

 private:
  friend class BlockStamper;

  static constexpr size_t kInstructions = 1 << 13;

  // By a fence, a block's accesses up to `moment` are ordered for those that poll from `tick` on.
  struct Publication {
    uint32_t moment;
    uint64_t tick;
  };

  std::mutex mutex_;
  std::map<std::pair<const std::byte*, uint64_t>, History> histories_;
  std::unordered_map<uint64_t, std::vector<Publication>> publications_;
  std::atomic<uint64_t> tick_{1};
  std::atomic<uint64_t> instructions_[kInstructions] = {};  // a hash table, which numbers them
};

// Checks and stamps the accesses of one block. A race is a fault.
class BlockStamper {
 public:
  BlockStamper(Block& block, GlobalRaces& launch) : block_(block), launch_(launch) {}

  void restart();
  void publish();
  void acquire() { acquired_ = launch_.tick_.load(); }

  // The quick way, for a whole warp's accesses to neighbouring words from `host` on. It makes the
  // writes too. If it returns false, the accesses must be given to access_lanes().
  bool admit_row(Warp& warp, const Op& op, History& history, std::byte* host);
  // The same for `count` threads from the warp's first on, if they make one run. It leaves the
  // reading or writing to `access`, and returns false unless it has called that.
  bool admit_run(Warp& warp, const Op& op, History& history, std::byte* host, unsigned count,
                 FunctionRef<void()> access);
  // The same as access() for each active lane, at `offsets` in the buffer.
  void access_lanes(Warp& warp, const Op& op, History& history, const uint64_t* offsets);
  // For a plain write, `value` is what to store, and this stores it. Otherwise it is null.
  void access(Warp& warp, const Op& op, unsigned lane, History& history, std::byte* host,
              const uint64_t* value);

 private:
  struct Instruction;

  // For `count` lanes from `lane` on, whose words are `stride` apart. Returns those that are left.
  LaneMask add_runs(Warp& warp, const Op& op, History& history, std::byte* host, uint64_t stride,
                    unsigned lane, unsigned count);
  // For a row in one chunk, which has Owners. False if it must go lane by lane.
  bool own_row(Warp& warp, const Op& op, History& history, std::byte* host);
  // Returns the lanes that need cells.
  LaneMask own_lanes(Warp& warp, const Op& op, History& history, const uint64_t* offsets,
                     LaneMask lanes);
  void stamp_lanes(Warp& warp, const Op& op, History& history, const uint64_t* offsets,
                   LaneMask lanes);
  [[gnu::noinline]] void access_contested(Warp& warp, const Op& op, unsigned lane, History& history,
                                          const uint64_t* offsets, LaneMask lanes);
  Stamp first_stamp(const Warp& warp, const Op& op);
  Stamp number_of(const Op& op);
  Instruction instruction_of(Stamp stamp) const;
  bool conflicts(Stamp earlier, Stamp now, const Op& op);
  bool is_published(uint64_t block, uint32_t moment);
  [[noreturn]] void report(Warp& warp, const Op& op, unsigned lane, Stamp earlier,
                           const History& history, const std::byte* host) const;

  Block& block_;
  GlobalRaces& launch_;
  uint32_t first_thread_ = 0, threads_ = 0;
  std::vector<uint64_t> moments_;  // the times of the block's own detector that stamps refer to
  size_t published_moments_ = 0;
  uint64_t acquired_ = 0;
  uint64_t known_block_ = 0;  // its accesses up to known_moment_ are in this block's past
  uint32_t known_moment_ = 0;
  uint64_t last_key_ = 0;
  Stamp last_number_ = 0;
};

}  // namespace cudr::cpu
