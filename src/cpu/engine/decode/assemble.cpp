#include <algorithm>
#include <stdexcept>

#include "cpu/engine/decode/passes.h"
#include "cpu/engine/grid.h"
#include "cpu/engine/ops/lanes.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu::decode {
namespace {

constexpr size_t kMostLiterals = size_t{1} << 20;
constexpr uint32_t kLargestFrame = uint32_t{64} << 20;
constexpr uint32_t kUnset = UINT32_MAX;

Slot slot_at(Bank bank, uint64_t offset) {
  Slot slot;
  slot.bank = bank & 7;
  slot.offset = offset & low_bits(29);
  return slot;
}

// A temporary lives within a stretch of steps that no other lanes can interrupt. Temporaries
// share slots, which keeps frames in the cache, and their idle lanes need no care.
class Allocator {
 public:
  explicit Allocator(const Draft& draft) : draft_(draft), uses_(draft.registers.size()) {
    const std::vector<bool> pinned = find_pinned(draft);
    uint32_t stretch = 0;
    for (uint32_t i = 0; i < draft.steps.size(); ++i) {
      const Step& step = draft.steps[i];
      if (step.flow == Step::kSuspend) ++stretch;
      for (const Value& source : step.sources) note(source, i, stretch, false);
      note(step.dest, i, stretch, step.flow != Step::kSuspend);
      if (step.flow >= Step::kSuspend) ++stretch;
    }
    for (size_t i = 0; i < pinned.size(); ++i) uses_[i].temporary &= !pinned[i];
  }

  bool is_temporary(Value value) const { return uses_[value.number].temporary; }

  uint32_t offset_of(Value value) {
    Use& use = uses_[value.number];
    if (use.offset != kUnset) return use.offset;
    std::vector<uint32_t>& spare = spare_[static_cast<int>(value.width)];
    if (!use.temporary || spare.empty()) return use.offset = extend(value.width);
    use.offset = spare.back();
    spare.pop_back();
    return use.offset;
  }

  void release_after(uint32_t index) {
    const Step& step = draft_.steps[index];
    for (const Value& value :
         {step.dest, step.sources[0], step.sources[1], step.sources[2], step.sources[3]}) {
      if (!value.is_register()) continue;
      Use& use = uses_[value.number];
      if (!use.temporary || use.last != index) continue;
      use.last = kUnset;
      spare_[static_cast<int>(value.width)].push_back(use.offset);
    }
  }

  // Unused sources read the start of the frame, so it is never empty.
  uint32_t rows() const { return size_ / sizeof(Row) + 1; }

 private:
  struct Use {
    uint32_t stretch = kUnset, last = 0, offset = kUnset;
    bool temporary = false;
  };

  void note(Value value, uint32_t index, uint32_t stretch, bool may_start) {
    if (!value.is_register()) return;
    Use& use = uses_[value.number];
    use.temporary = use.stretch == kUnset ? may_start : use.temporary && use.stretch == stretch;
    use.stretch = stretch;
    use.last = index;
  }

  uint32_t extend(Width width) {
    const uint32_t bytes = row_bytes(width);
    size_ = round_up(size_, std::min<uint32_t>(bytes, alignof(Row))) + bytes;
    if (size_ > kLargestFrame) {
      throw std::length_error("a function keeps more than 2 MB of registers in each thread");
    }
    return size_ - bytes;
  }

  const Draft& draft_;
  std::vector<Use> uses_;
  std::vector<uint32_t> spare_[4];
  uint32_t size_ = 0;
};

std::vector<uint32_t> label_positions(const Draft& draft) {
  std::vector<uint32_t> positions(draft.labels);
  uint32_t position = 0;
  for (const Step& step : draft.steps) {
    if (step.flow == Step::kLabel) {
      positions[step.label] = position;
    } else {
      ++position;
    }
  }
  return positions;
}

}  // namespace

Slot LiteralPool::slot_for(Value value) {
  const bool wide = value.width == Width::k64;
  const auto [entry, is_new] = (wide ? wide_ : narrow_).try_emplace(value.number, rows_.size());
  if (is_new) {
    if (rows_.size() == kMostLiterals) {
      throw std::length_error("a module has more than 2^20 different constants");
    }
    if (wide) {
      broadcast(&rows_.emplace_back(), value.number);
    } else {
      broadcast(&rows_.emplace_back(), static_cast<uint32_t>(value.number));
    }
  }
  return slot_at(kLiteralBank, entry->second * sizeof(Row));
}

void assemble(const Draft& draft, LiteralPool& literals, Function& function) {
  Allocator allocator(draft);
  const auto slot_for = [&](Value value) {
    if (value.is_literal()) return literals.slot_for(value);
    return slot_at(value.bank,
                   value.is_register() ? allocator.offset_of(value) : value.number * sizeof(Row));
  };
  const auto append = [&](std::vector<Slot>& slots, const std::vector<Value>& values) {
    for (const Value& value : values) slots.push_back(slot_for(value));
  };
  append(function.parameter_words, draft.parameter_words);
  append(function.result_words, draft.result_words);
  const std::vector<uint32_t> positions = label_positions(draft);
  function.ops.reserve(draft.steps.size());
  for (uint32_t i = 0; i < draft.steps.size(); ++i) {
    const Step& step = draft.steps[i];
    if (step.flow == Step::kLabel) continue;
    Op op = step.op;
    for (unsigned k = 0; k < 4; ++k) {
      op.sources[k] = slot_for(step.sources[k]);
      op.wide |= (step.sources[k].width == Width::k64) << k;
    }
    if (step.dest) {
      op.dest = allocator.offset_of(step.dest);
      if (!allocator.is_temporary(step.dest)) op.merge = step.dest.width;
      if (step.dest.width == Width::k64) op.wide |= Op::kWideResult;
    }
    if (step.flow == Step::kJump || step.flow == Step::kBranch) {
      op.immediate = positions[step.label] - uint64_t{function.ops.size()};
    }
    op.list = static_cast<uint32_t>(function.lists.size());
    append(function.lists, step.listed);
    allocator.release_after(i);
    function.ops.push_back(op);
    function.team_handlers.push_back(team_handler_for(op));
  }
  function.register_rows = allocator.rows();
}

}  // namespace cudr::cpu::decode
