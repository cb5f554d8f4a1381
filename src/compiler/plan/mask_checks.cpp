#include "compiler/plan/mask_checks.h"

#include <algorithm>

#include "compiler/plan/pass.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

// More than a function can have assignments.
constexpr double kNumbersReserved = 0x1p20;

struct Verdict {
  explicit Verdict(Device& device)
      : cell(Array::create(device.default_stream(), ElementType::kFloat64, Shape(1),
                           MemoryKind::kPinned)) {
    *reinterpret_cast<double*>(cell->address()) = 0;
  }
  ArrayPtr cell;
};

// The operands are the mask, the check's number, and the lowest number that is in use.
void check_mask(Translator& t, Variant& variant, const Expr& element, const Values& operands) {
  Kernel& kernel = t.kernel();
  kernel.name = "check_mask";
  kernel.is_streaming = true;
  for (const Expr& counts : {is_na(element), convert(element, Type::kBool)}) {
    const Expr total = read(*t.new_reduction("count", "Total", Type::kDouble).variable);
    t.run(op::kAccumulate, {total, convert(counts, Type::kDouble)});
  }
  Storage& verdict = t.new_storage("verdict", Type::kDouble, Storage::Space::kOutput, index(1));
  variant.outputs.push_back(&verdict);
  t.within(kernel.conclusion, [&] {
    const auto exceeds = [&](int reduction, double most) {
      return less(constant(Type::kDouble, most),
                  t.outcome(Type::kDouble, op::kResult, {index(reduction)}));
    };
    t.when(both(exceeds(0, 0), exceeds(1, 1)), [&] {
      t.when(less(t.load(verdict, index(0)), operands[2].scalar),
             [&] { t.store(verdict, index(0), operands[1].scalar); });
    });
  });
}

}  // namespace

void MaskChecks::queue(const Item& mask, SEXP code) {
  if (assignments_.empty()) {
    static double last_reserved = 0;
    first_number_ = last_reserved += kNumbersReserved;
    verdict_ = current_stream().device().state<Verdict>().cell;
  }
  auto place = std::find_if(assignments_.begin(), assignments_.end(),
                            [&](const Root& known) { return known.get() == code; });
  if (place == assignments_.end()) place = assignments_.emplace(place, code);
  const double number = first_number_ + static_cast<double>(place - assignments_.begin());
  // The assignment reads the mask several times.
  mask->pending.must_be_stored = true;
  Pass pass(bundle_of({mask, from_number(Type::kDouble, number),
                       from_number(Type::kDouble, first_number_)},
                      code),
            0, WarningTime::kNow, mask->shape.length);
  pass.require("m", [&](Translator& t, Variant& variant, Values& operands) {
    check_mask(t, variant, t.let(operands[0].at(pass.graph.spread(t, operands[0]))), operands);
  });
  const bool owes_warning = mask->owes_warning();
  pass.run([&](Launch& launch) {
    launch.trust();
    launch.supply(*pass.variant().outputs[0], verdict_);
    if (!owes_warning) launch.warn(WarningTime::kNever, R_NilValue);
  });
}

void MaskChecks::poll() {
  if (assignments_.empty()) return;
  verdict_->require_usable();
  const double place =
      *reinterpret_cast<const volatile double*>(verdict_->address()) - first_number_;
  if (place < 0 || place >= static_cast<double>(assignments_.size())) return;
  const Root code = std::exchange(assignments_, {})[static_cast<std::size_t>(place)];
  stop_in_r("NAs are not allowed in subscripted assignments", code);
}

void MaskChecks::settle() {
  if (assignments_.empty()) return;
  verdict_->allocation().wait(cudr::Access::kRead);
  poll();
  assignments_.clear();
}

}  // namespace cudr::compiler
