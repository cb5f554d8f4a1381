#include "cpu/engine/watch.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/engine/block.h"
#include "cpu/engine/faults.h"
#include "cpu/engine/ops/ops.h"
#include "cpu/engine/ops/scalar.h"

namespace cudr::cpu {
namespace {

constexpr uint64_t kCachedBytes = 1 << 20;

// An exchange ignores what it replaces, so it may be the first to write.
bool uses_old_value(const Op& op) {
  return op.access == Access::kRead || (op.access == Access::kAtomic && op.scalar != scalar::swap);
}

uint8_t load(const uint8_t* flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED); }

// Host threads may set the same flags at once.
__attribute__((no_sanitize("thread"))) void mark(uint8_t* flags, unsigned count) {
  if (count == 4) return void(std::memset(flags, 1, 4));
  if (count == 8) return void(std::memset(flags, 1, 8));
  std::memset(flags, 1, count);
}

// A struct is copied with its padding, in wide words or in vectors. So one written byte will do.
bool is_partly_written(const Op& op, const Watched& memory, uint64_t offset) {
  const bool is_part = (op.mode & kPartOfVector) != 0 && op.access == Access::kRead;
  const uint64_t bytes = is_part ? op.mode - kPartOfVector : op.bytes;
  const uint64_t start = is_part ? offset - offset % bytes : offset;
  const uint8_t* end = memory.written + std::min(start + bytes, memory.size);
  return std::any_of(static_cast<const uint8_t*>(memory.written + start), end,
                     [](const uint8_t& flag) { return load(&flag) != 0; });
}

[[noreturn]] void report_unwritten(Warp& warp, const Op& op, unsigned lane, const Watched& memory,
                                   uint64_t offset) {
  std::string name = "a buffer";
  uint64_t size = memory.size;
  if (warp.block().shared_offset(memory.host)) {
    const SharedVariable& variable = warp.block().grid().shared_variable_at(offset);
    name = describe(variable);
    offset -= variable.offset;
    size = variable.size;
  }
  warp.fault(op, lane, Fault::Kind::kUnwritten,
             "use of memory that was never written: " + describe_access(op) + " at offset " +
                 std::to_string(offset) + " of " + name + " of " + count_of_bytes(size));
}

inline void check_written(Warp& warp, const Op& op, unsigned lane, const Watched& memory,
                          uint64_t offset) {
  if (!uses_old_value(op)) return mark(memory.written + offset, op.bytes);
  if (load(memory.written + offset) == 0 && !is_partly_written(op, memory, offset)) {
    report_unwritten(warp, op, lane, memory, offset);
  }
}

// With no branch to wait for, the lanes' cache misses overlap.
template <typename Flags>
__attribute__((no_sanitize("thread"))) bool are_set(const uint8_t* flags, const uint64_t* offsets) {
  constexpr auto kAllSet = static_cast<Flags>(0x0101010101010101);
  Flags common = kAllSet;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    Flags some;
    __builtin_memcpy(&some, flags + offsets[lane], sizeof some);
    common &= some;
  }
  return common == kAllSet;
}

// Whether a whole warp plainly has nothing to report and nothing to mark.
bool is_all_written(const Op& op, const Watched& memory, const uint64_t* offsets) {
  return op.bytes == 8 ? are_set<uint64_t>(memory.written, offsets)
                       : op.bytes == 4 && are_set<uint32_t>(memory.written, offsets);
}

// Whether the page round `offset` is known to be wholly written. If a read finds that it is not, it
// helps to find out.
bool is_in_written_page(const Op& op, const Watched& memory, uint64_t offset) {
  if (memory.written_pages.doubt_at(offset) == 0) return true;
  if (uses_old_value(op)) memory.written_pages.review(offset, memory.written, memory.size);
  return false;
}

// For an access to all the bytes from `first` up to `end`. False if a read needs a closer look.
bool check_written(const Op& op, const Watched& memory, uint64_t first, uint64_t end) {
  bool is_known = static_cast<bool>(memory.written_pages);
  for (uint64_t at = first; is_known && at < end; at = (at | (WrittenPages::kBytes - 1)) + 1) {
    is_known = is_in_written_page(op, memory, at);
  }
  if (is_known) return true;
  if (op.access == Access::kRead) return !std::memchr(memory.written + first, 0, end - first);
  mark(memory.written + first, static_cast<unsigned>(end - first));
  return true;
}

bool are_in_written_pages(const Op& op, const Watched& memory, const uint64_t* offsets,
                          LaneMask lanes) {
  const WrittenPages pages = memory.written_pages;
  if (!pages || op.alignment < op.bytes) return false;
  unsigned doubt = 0;
  if (lanes == kAllLanes) {
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kLanes; ++lane) doubt |= pages.doubt_at(offsets[lane]);
    if (doubt == 0) return true;
  }
  for (unsigned lane : LanesOf{lanes}) {
    if (!is_in_written_page(op, memory, offsets[lane])) return false;
  }
  return true;
}

template <class Offset>
bool admit_shared(Warp& warp, const Op& op, Offset offset_of) {
  uint32_t offsets[kLanes];
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    offsets[lane] = static_cast<uint32_t>(offset_of(lane));
  }
  return warp.block().races()->admit(warp, op, offsets);
}

}  // namespace

bool admit_row(Warp& warp, const Op& op, const Watched& memory, std::byte* host) {
  const uint64_t first = host - memory.host, bytes = op.bytes;
  if (memory.written && !check_written(op, memory, first, first + kLanes * bytes)) return false;
  if (memory.history) {
    return (op.access == Access::kRead && !memory.history->wants_reads(kLanes)) ||
           warp.block().stamper()->admit_row(warp, op, *memory.history, host);
  }
  return !memory.has_shared_races ||
         admit_shared(warp, op, [=](unsigned lane) { return first + lane * bytes; });
}

bool admit_rows(Warp& warp, const Op& op, const Watched& memory, std::byte* host, unsigned count,
                FunctionRef<void()> access) {
  const uint64_t first = host - memory.host;
  const unsigned lanes = count * kLanes;
  if (memory.written && !check_written(op, memory, first, first + uint64_t{lanes} * op.bytes))
    return false;
  History* history = memory.history;
  if (!history || (op.access == Access::kRead && !history->stamps_reads())) {
    access();
    return true;
  }
  if (!warp.block().stamper()->admit_run(warp, op, *history, host, lanes, access)) return false;
  if (op.access == Access::kRead) history->count_reads(lanes);
  return true;
}

bool is_worth_fetching(Warp& warp, const Watched& memory, uint64_t first_offset) {
  const uintptr_t first = reinterpret_cast<uintptr_t>(memory.host) + first_offset;
  return memory.size > kCachedBytes && std::exchange(warp.block().last_fetched, first) != first;
}

void fetch_ahead(const Watched& memory, const uint64_t* offsets) {
  if (memory.history && memory.history->stamps_reads())
    return memory.history->fetch(offsets, kLanes);
  for (unsigned lane = 0; lane < kLanes; ++lane) __builtin_prefetch(memory.host + offsets[lane]);
}

bool admit_lanes(Warp& warp, const Op& op, const Watched& memory, const uint64_t* offsets) {
  const LaneMask lanes = warp.active();
  const bool needs_flags = memory.written && !are_in_written_pages(op, memory, offsets, lanes);
  // A large buffer's flags, words and history each miss the cache. This way they do so together.
  for (unsigned lane : LanesOf{needs_flags && memory.size > kCachedBytes ? lanes : 0}) {
    __builtin_prefetch(memory.written + offsets[lane]);
    __builtin_prefetch(memory.host + offsets[lane]);
  }
  if (memory.history && (op.access == Access::kWrite || memory.history->wants_reads(kLanes))) {
    warp.block().stamper()->access_lanes(warp, op, *memory.history, offsets);
  }
  if (needs_flags && !(lanes == kAllLanes && is_all_written(op, memory, offsets))) {
    for (unsigned lane : LanesOf{lanes}) check_written(warp, op, lane, memory, offsets[lane]);
  }
  return !memory.has_shared_races ||
         admit_shared(warp, op, [=](unsigned lane) { return offsets[lane]; });
}

void note_access(Warp& warp, const Op& op, unsigned lane, std::byte* host) {
  const Watched* memory = warp.block().watched_at(host);
  if (!memory) return;
  const uint64_t offset = host - memory->host;
  if (memory->written) check_written(warp, op, lane, *memory, offset);
  if (memory->has_shared_races) warp.block().races()->access(warp, op, lane, offset);
  if (memory->history && (op.access == Access::kWrite || memory->history->wants_reads(1))) {
    warp.block().stamper()->access(warp, op, lane, *memory->history, host, nullptr);
  }
}

void write_watched(Warp& warp, const Op& op, unsigned lane, const Watched& memory, std::byte* host,
                   uint64_t value) {
  const uint64_t offset = host - memory.host;
  if (memory.written) mark(memory.written + offset, op.bytes);
  if (memory.history) {
    return warp.block().stamper()->access(warp, op, lane, *memory.history, host, &value);
  }
  if (memory.has_shared_races) {
    warp.block().races()->access(warp, op, lane, offset, read_word(host, op.bytes) != value);
  }
  write_word(host, op.bytes, value);
}

void note_fence(Warp& warp) {
  if (RaceDetector* races = warp.block().races()) races->publish(warp.index());
  if (BlockStamper* stamper = warp.block().stamper()) stamper->publish();
}

void note_poll(Warp& warp) {
  if (RaceDetector* races = warp.block().races()) races->acquire(warp.index());
  if (BlockStamper* stamper = warp.block().stamper()) stamper->acquire();
}

}  // namespace cudr::cpu
