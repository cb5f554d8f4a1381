#include "cpu/engine/races.h"

#include <algorithm>

#include "cpu/engine/block.h"
#include "cpu/engine/faults.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu {
namespace {

constexpr size_t kLongestLog = 32768;
constexpr uint32_t kStrongThread = 1024, kManyThreads = 1025, kEpochStep = 2048;

template <typename Clocks>
void join(Clocks& into, const Clocks& other) {
  for (unsigned i = 0; i < kLanes; ++i) into[i] = std::max(into[i], other[i]);
}

// Accesses are aligned, so one of under four bytes lies within a word.
uint8_t bytes_in_word(uint32_t offset, uint32_t bytes) {
  return bytes >= 4 ? 0xF : static_cast<uint8_t>(low_bits(bytes) << (offset % 4));
}

}  // namespace

RaceDetector::RaceDetector(size_t warps, size_t shared_bytes)
    : owners_(shared_bytes / 4 + 1),
      warp_clocks_(warps),
      lane_clocks_(warps * kLanes),
      whole_warp_(warps) {}

bool RaceDetector::admit(Warp& warp, const Op& op, const uint32_t* offsets) {
  const bool reads = op.access == Access::kRead;
  if (op.bytes < 8 && owned_bits_ == 3) {
    owned_bits_ = 2;
    if (written_) contest();
  }
  if (contested_) {
    for (unsigned lane : LanesOf{reads ? warp.active() : 0}) access(warp, op, lane, offsets[lane]);
    return reads;
  }
  if (!written_ && (!reads || log_.size() == kLongestLog)) {
    written_ = true;
    for (const Entry& earlier : log_) claim(earlier);
  }
  if (log_.size() == kLongestLog) replay_log();
  Entry& entry = log_.emplace_back();
  std::copy_n(offsets, kLanes, entry.offsets);
  entry.time = now_;
  entry.op = &op;
  entry.lanes = warp.active();
  entry.first_thread = warp.thread(0);
  if (!written_ || claim(entry)) return true;
  log_.pop_back();
  return false;
}

// Strong accesses never race with each other, so they count as one thread's.
bool RaceDetector::claim(const Entry& entry) {
  const Op& op = *entry.op;
  const uint32_t epoch = epoch_, step = !op.strong;
  const uint32_t first = epoch + (op.strong ? kStrongThread : entry.first_thread);
  const uint32_t shift = owned_bits_, words = std::max(op.bytes >> shift, 1);
  const bool reads = op.access == Access::kRead;
  for (unsigned lane : LanesOf{entry.lanes}) {
    const uint32_t self = first + step * lane;
    const auto is_other = [=](uint32_t owner) { return owner >= epoch && owner != self; };
    Owners* owners = &owners_[entry.offsets[lane] >> shift];
    for (const Owners* end = owners + words; owners != end; ++owners) {
      if (is_other(owners->writer)) return false;
      if (reads) {
        owners->reader = is_other(owners->reader) ? epoch + kManyThreads : self;
      } else {
        if (is_other(owners->reader)) return false;
        owners->writer = self;
      }
    }
  }
  return true;
}

void RaceDetector::contest() {
  if (!contested_) replay_log();
  contested_ = true;
}

void RaceDetector::replay_log() {
  words_.resize(owners_.size());
  for (const Entry& entry : log_) {
    const Op& op = *entry.op;
    for (unsigned lane : LanesOf{entry.lanes}) {
      const uint32_t offset = entry.offsets[lane];
      const Stamp stamp{entry.time, &op, static_cast<uint16_t>(entry.first_thread + lane),
                        bytes_in_word(offset, op.bytes)};
      for (uint32_t at = offset; at < offset + op.bytes; at += 4) {
        remember(op.access == Access::kRead ? words_[at / 4].reads : words_[at / 4].writes, stamp);
      }
    }
  }
  log_.clear();
}

void RaceDetector::access(Warp& warp, const Op& op, unsigned lane, uint32_t offset,
                          bool changes_memory) {
  const bool writes = op.access != Access::kRead;
  const uint32_t bytes = op.bytes;
  contest();
  const Stamp now{now_, &op, static_cast<uint16_t>(warp.thread(lane)),
                  bytes_in_word(offset, bytes)};
  const auto check = [&](const Stamp(&stamps)[4]) {
    for (const Stamp& stamp : stamps) {
      if (stamp.time <= settled_) break;
      if (conflicts(stamp, now)) report(warp, stamp, now, offset);
    }
  };
  for (uint32_t at = offset; at < offset + bytes; at += 4) {
    Word& word = words_[at / 4];
    if (changes_memory) check(word.writes);
    if (writes) check(word.reads);
    remember(writes ? word.writes : word.reads, now);
  }
}

bool RaceDetector::conflicts(const Stamp& earlier, const Stamp& now) const {
  if (earlier.thread == now.thread || !(earlier.bytes & now.bytes)) return false;
  if (earlier.op->strong && now.op->strong) return false;
  return !is_ordered(earlier.time, earlier.thread, now.thread);
}

bool RaceDetector::is_ordered(Time time, unsigned earlier_thread, unsigned thread) const {
  const unsigned warp = thread / kLanes, other = earlier_thread / kLanes;
  if (time <= settled_ || time <= warp_clocks_[warp][other]) return true;
  return warp == other &&
         (time <= whole_warp_[warp] || time <= lane_clocks_[thread][earlier_thread % kLanes]);
}

// Stamps in use come first. When all are, the last gives way.
void RaceDetector::remember(Stamp (&stamps)[4], const Stamp& now) const {
  Stamp* place = stamps;
  while (place != stamps + 3 && place->time > settled_ &&
         (place->thread != now.thread || (place->bytes & ~now.bytes))) {
    ++place;
  }
  *place = now;
}

void RaceDetector::order_everything() {
  settled_ = now_++;
  written_ = contested_ = partly_ordered_ = false;
  epoch_ += kEpochStep;
  if (epoch_ == 0) {
    std::fill(owners_.begin(), owners_.end(), Owners{});
    epoch_ = kEpochStep;
  }
  log_.clear();
}

void RaceDetector::order_lanes(unsigned warp, LaneMask lanes) {
  if (lanes == kAllLanes) {
    whole_warp_[warp] = now_++;
    return;
  }
  Clocks* clocks = &lane_clocks_[size_t{warp} * kLanes];
  Clocks joined = {};
  for (unsigned lane : LanesOf{lanes}) {
    join(joined, clocks[lane]);
    joined[lane] = now_;
  }
  for (unsigned lane : LanesOf{lanes}) clocks[lane] = joined;
  ++now_;
}

void RaceDetector::add_own_past(Clocks& into, unsigned warp) const {
  if (partly_ordered_) join(into, warp_clocks_[warp]);
  into[warp] = now_;
}

void RaceDetector::arrive(unsigned warp, unsigned barrier) {
  add_own_past(barrier_clocks_[barrier], warp);
  ++now_;
}

void RaceDetector::release(uint32_t warps, unsigned barrier, bool whole_block) {
  if (whole_block) {
    order_everything();
  } else {
    partly_ordered_ = true;
    for (unsigned warp : LanesOf{warps}) join(warp_clocks_[warp], barrier_clocks_[barrier]);
  }
  barrier_clocks_[barrier] = {};
}

void RaceDetector::publish(unsigned warp) {
  add_own_past(published_, warp);
  ++now_;
}

void RaceDetector::acquire(unsigned warp) {
  partly_ordered_ = true;
  join(warp_clocks_[warp], published_);
}

void RaceDetector::report(Warp& warp, const Stamp& earlier, const Stamp& now,
                          uint32_t offset) const {
  const Grid& grid = warp.block().grid();
  const SharedVariable& variable = grid.shared_variable_at(offset);
  Fault fault;
  fault.kind = Fault::Kind::kRace;
  const auto clause = [&](const Stamp& stamp) {
    return "thread " + describe(coordinates(stamp.thread, grid.launch.block)) + " " +
           verb(stamp.op->access) + " at " + describe_site(grid.code, stamp.op->site);
  };
  fault.message = "race in kernel '" + plain_name(grid.launch.kernel->name) + "', block " +
                  describe(coordinates(warp.block().index(), grid.launch.grid)) + ", at offset " +
                  std::to_string(offset - variable.offset) + " of " + describe(variable) + ": " +
                  clause(earlier) + " and " + clause(now) + ", with no barrier between them";
  warp.fault(*now.op, now.thread % kLanes, std::move(fault));
}

}  // namespace cudr::cpu
