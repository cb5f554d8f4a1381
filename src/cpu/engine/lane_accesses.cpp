#include "cpu/engine/lane_accesses.h"

#include <type_traits>

namespace cudr::cpu {
namespace {

// Two ways to visit lanes in order. The first needs no search of the mask.
struct EveryLane {
  template <typename Visit>
  [[gnu::always_inline]] void operator()(Visit visit) const {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < kLanes; ++lane) visit(lane);
  }
};

struct SomeLanes {
  LaneMask mask;

  template <typename Visit>
  [[gnu::always_inline]] void operator()(Visit visit) const {
    for (size_t lane : LanesOf{mask}) visit(lane);
  }
};

// Calls `loop` with a word of the access's size, whether it writes, and the lanes, each as a type.
template <typename Loop>
auto specialise(const Op& op, LaneMask lanes, Loop loop) {
  return with_word(nullptr, op.bytes, [&](auto* pointer) {
    const std::remove_pointer_t<decltype(pointer)> word = 0;
    const auto over = [&](auto writes) {
      return lanes == kAllLanes ? loop(word, writes, EveryLane{})
                                : loop(word, writes, SomeLanes{lanes});
    };
    return op.access == Access::kWrite ? over(std::true_type{}) : over(std::false_type{});
  });
}

template <typename Word>
void write_lane(std::byte* host, const std::byte* values, size_t lane) {
  using Value = std::conditional_t<sizeof(Word) == 8, uint64_t, uint32_t>;
  const auto value = static_cast<Word>(reinterpret_cast<const Value*>(values)[lane]);
  __atomic_store_n(reinterpret_cast<Word*>(host), value, __ATOMIC_RELEASE);
}

}  // namespace

// Members are copied to locals here and below, or each store would have them loaded again.
template <typename Word, bool kWrites, typename Lanes>
LaneMask LaneAccesses::own_each(History::Owners owners, Lanes lanes) const {
  const OwnerPart part(kWrites ? &Cell::writer : &Cell::reader);
  const Owner first_owner = part.from(first);
  const uint64_t* const offsets = offsets_;
  const std::byte* const values = values_;
  std::byte* const base = history_.host;
  const uint64_t lead = reinterpret_cast<uintptr_t>(base) - history_.origin();
  LaneMask left = 0;
  lanes([&](size_t lane) {
    const uint64_t offset = offsets[lane];
    const Owner now = first_owner + lane;
    if (!kWrites) __builtin_prefetch(base + offset);
    Owner* owner = owners.find((lead + offset) / sizeof(Word));
    if (__builtin_expect(!owner, 0)) return void(left |= LaneMask{1} << lane);
    const Owner old = load(owner);
    if (__builtin_expect(is_other(old, now), 0)) return void(left |= LaneMask{1} << lane);
    if (kWrites) write_lane<Word>(base + offset, values, lane);
    store(owner, (old & part.kept()) | now);
  });
  return left;
}

template <typename Word, bool kWrites, typename Lanes>
void LaneAccesses::stamp_each(Lanes lanes, FunctionRef<void(unsigned)> contested) const {
  const uint64_t* const offsets = offsets_;
  const std::byte* const values = values_;
  std::byte* const base = history_.host;
  Cell* cells[kLanes];
  history_.find_cells(offsets, cells, lanes);
  const Stamp at_base = first + (Stamp{reinterpret_cast<uintptr_t>(base)} << kAddressShift);
  const bool minds_other_readers = kWrites && history_.has_other_readers();
  lanes([&](size_t lane) {
    Cell& cell = *cells[lane];
    const uint64_t offset = offsets[lane];
    const Stamp now = at_base + lane + (offset << kAddressShift);
    if (is_other(load(&cell.writer), now) || is_other(load(&cell.reader), now) ||
        (minds_other_readers &&
         is_other(history_.other_reader_of(history_.word_at(base + offset)), now))) {
      return contested(static_cast<unsigned>(lane));
    }
    if (kWrites) write_lane<Word>(base + offset, values, lane);
    store(kWrites ? &cell.writer : &cell.reader, now);
  });
}

LaneMask LaneAccesses::own(const History::Owners& owners, LaneMask lanes) const {
  return specialise(op_, lanes, [&](auto word, auto writes, auto each) {
    return own_each<decltype(word), decltype(writes)::value>(owners, each);
  });
}

void LaneAccesses::stamp(LaneMask lanes, FunctionRef<void(unsigned)> contested) const {
  specialise(op_, lanes, [&](auto word, auto writes, auto each) {
    stamp_each<decltype(word), decltype(writes)::value>(each, contested);
  });
}

}  // namespace cudr::cpu
