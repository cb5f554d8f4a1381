#include "cpu/engine/decode/passes.h"
#include "cpu/engine/ops/scalar.h"

namespace cudr::cpu::decode {
namespace {

void propagate_constants(Draft& draft, const std::vector<bool>& pinned) {
  std::vector<uint32_t> writes(draft.registers.size());
  for (const Step& step : draft.steps) {
    if (step.dest) ++writes[step.dest.number];
  }
  std::vector<Value> constants(draft.registers.size());
  for (Step& step : draft.steps) {
    for (Value& source : step.sources) {
      if (source.is_register() && constants[source.number]) source = constants[source.number];
    }
    if (step.flow == Step::kCopy && !step.sources[0].is_register() &&
        writes[step.dest.number] == 1 && !pinned[step.dest.number]) {
      constants[step.dest.number] = step.sources[0];
    }
  }
}

std::vector<uint32_t> count_reads(const Draft& draft, const std::vector<bool>& pinned) {
  std::vector<uint32_t> reads(pinned.begin(), pinned.end());
  for (const Step& step : draft.steps) {
    for (const Value& source : step.sources) {
      if (source.is_register()) ++reads[source.number];
    }
  }
  return reads;
}

// Finds global accesses at "array + index * size", where all of that is computed just before.
class SubscriptFolder {
 public:
  SubscriptFolder(Draft& draft, const std::vector<bool>& pinned)
      : steps_(draft.steps),
        pinned_(pinned),
        reads_(count_reads(draft, pinned)),
        written_by_(pinned.size()) {}

  void fold() {
    for (Step& step : steps_) {
      if (step.flow >= Step::kSuspend) start_ = &step + 1;
      if (step.op.space == Space::kGlobal && step.op.bytes >= 4 && step.op.bytes <= 8 &&
          step.op.alignment == step.op.bytes)
        fold(step);
      if (step.dest) written_by_[step.dest.number] = &step;
    }
  }

 private:
  static bool runs(const Step* step, std::string_view name, std::string_view type) {
    return step && step->op.run == Builder::handler(name, ptx::type_named(type));
  }

  // The step in this stretch whose result `value` still holds.
  const Step* producer(Value value) const {
    if (!value.is_register() || pinned_[value.number]) return nullptr;
    const Step* step = written_by_[value.number];
    return step && step >= start_ ? step : nullptr;
  }

  bool still_holds_source(const Step* step, unsigned index) const {
    const Value source = step->sources[index];
    return !source.is_register() ||
           (!pinned_[source.number] && (!producer(source) || producer(source) < step));
  }

  static std::string_view index_type(const Step* scaling, unsigned size) {
    if (runs(scaling, "shl.by", "b64"))
      return uint64_t{1} << scaling->op.immediate == size ? "b64" : "";
    if (!scaling->sources[1].is_literal() || scaling->sources[1].number != size) return "";
    return runs(scaling, "mul.wide", "s32") ? "s32" : runs(scaling, "mul.wide", "u32") ? "u32" : "";
  }

  void fold(Step& access) {
    const std::string name = access.op.access == Access::kRead ? "ld" : "st";
    const std::string_view element = access.op.bytes == 4 ? "b32" : "b64";
    const Step* sum = producer(access.sources[0]);
    // An address with many uses is better computed once.
    if (!runs(&access, name + ".a64", element) || !runs(sum, "add", "b64") ||
        reads_[sum->dest.number] > 2)
      return;
    const unsigned scaled = sum->sources[0].is_register() ? 0 : 1;
    const Value array = sum->sources[1 - scaled];
    const Step* scaling = producer(sum->sources[scaled]);
    if (array.is_register() || !scaling || scaling >= sum || !still_holds_source(scaling, 0))
      return;
    const std::string_view index = index_type(scaling, access.op.bytes);
    if (index.empty()) return;
    access.op.run = Builder::handler(name + ".by." + std::string(index), ptx::type_named(element));
    access.sources[0] = fixed_row(kBlockBank, kScratchRow, Width::k64);
    access.sources[2] = array;
    access.sources[3] = scaling->sources[0];
  }

  std::vector<Step>& steps_;
  const std::vector<bool>& pinned_;
  std::vector<uint32_t> reads_;
  std::vector<const Step*> written_by_;
  const Step* start_ = steps_.data();
};

Handler without_result(const Step& atomic) {
  const Op& op = atomic.op;
  if (op.space != Space::kShared || op.scalar != scalar::add || op.bytes != 4)
    return atomic_without_result;
  return Builder::handler(atomic.sources[0].width == Width::k64 ? "tally.a64" : "tally.a32",
                          ptx::type_named("b32"));
}

void drop_unused(Draft& draft, const std::vector<bool>& pinned) {
  std::vector<uint32_t> reads = count_reads(draft, pinned);
  auto kept = draft.steps.rbegin();
  for (auto step = kept; step != draft.steps.rend(); ++step) {
    if (step->dest && reads[step->dest.number] == 0) {
      if (step->flow <= Step::kCopy) {
        for (const Value& source : step->sources) {
          if (source.is_register()) --reads[source.number];
        }
        continue;
      }
      if (step->op.run == atomic) step->op.run = without_result(*step);
    }
    if (kept != step) *kept = std::move(*step);
    ++kept;
  }
  draft.steps.erase(draft.steps.begin(), kept.base());
}

}  // namespace

std::vector<bool> find_pinned(const Draft& draft) {
  std::vector<bool> pinned(draft.registers.size());
  const auto pin = [&](const std::vector<Value>& values) {
    for (const Value& value : values) {
      if (value.is_register()) pinned[value.number] = true;
    }
  };
  pin(draft.parameter_words);
  pin(draft.result_words);
  for (const Step& step : draft.steps) pin(step.listed);
  return pinned;
}

void simplify(Draft& draft) {
  const std::vector<bool> pinned = find_pinned(draft);
  propagate_constants(draft, pinned);
  SubscriptFolder(draft, pinned).fold();
  drop_unused(draft, pinned);
}

}  // namespace cudr::cpu::decode
