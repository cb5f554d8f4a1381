#include "compiler/ir/evaluate.h"

#include <algorithm>
#include <cmath>

namespace cudr::compiler {
namespace {

std::optional<Interval> combine(Meaning meaning, const std::optional<Interval>& a,
                                const std::optional<Interval>& b) {
  if (!a || !b) return std::nullopt;
  if (meaning == Meaning::kAdd) return Interval{a->low + b->low, a->high + b->high};
  if (meaning == Meaning::kSubtract) return Interval{a->low - b->high, a->high - b->low};
  const auto [low, high] =
      std::minmax({a->low * b->low, a->low * b->high, a->high * b->low, a->high * b->high});
  return Interval{low, high};
}

std::optional<Interval> unlimited_range(const Expr& x, const Inputs& inputs) {
  if (x->uniform) {
    const double value = host_value(x, inputs);
    return value == std::trunc(value) ? std::optional(Interval{value, value}) : std::nullopt;
  }
  if (x->is(Term::Kind::kVariable)) return variable_range(*x->variable, inputs);
  const auto operand = [&](int k) { return whole_range(x->operands[k], inputs); };
  if (x->is(op::kSelect) && x->operands[1]->is_constant() && x->operands[2]->is_constant()) {
    const auto yes = operand(1);
    const auto no = operand(2);
    if (yes && no) return Interval{std::min(yes->low, no->low), std::max(yes->high, no->high)};
  }
  switch (x->meaning) {
    case Meaning::kOpaque:
      return std::nullopt;
    case Meaning::kConvert:
      return operand(0);
    case Meaning::kOffset:
      return combine(Meaning::kAdd, operand(0),
                     combine(Meaning::kMultiply, operand(1), operand(2)));
    default:
      return combine(x->meaning, operand(0), operand(1));
  }
}

}  // namespace

double host_value(const Expr& x, const Inputs& inputs) {
  switch (x->kind) {
    case Term::Kind::kInput:
      return x->axis == 0 ? inputs[x->input].value : inputs[x->input].imaginary;
    case Term::Kind::kExtent: {
      const Input& array = inputs[x->input];
      return static_cast<double>(x->axis < 0 ? array.length : (*array.dims)[x->axis]);
    }
    case Term::Kind::kVariable:
      return host_value(x->variable->definition, inputs);
    case Term::Kind::kOperation: {
      double operands[10];
      for (std::size_t k = 0; k < x->operands.size(); ++k) {
        operands[k] = host_value(x->operands[k], inputs);
      }
      return x->op->fold(operands);
    }
    default:
      return x->value;
  }
}

std::optional<Interval> whole_range(const Expr& x, const Inputs& inputs) {
  const auto range = unlimited_range(x, inputs);
  const double limit = x->type == Type::kInteger ? kLargestInteger
                       : x->type == Type::kFloat ? 0x1p24
                                                 : 0x1p52;
  return range && range->low >= -limit && range->high <= limit ? range : std::nullopt;
}

std::optional<Interval> variable_range(const Variable& variable, const Inputs& inputs) {
  if (variable.dividend != nullptr) {
    const double divisor = host_value(variable.divisor, inputs);
    if (variable.is_remainder) return Interval{0, divisor - 1};
    const auto range = whole_range(variable.dividend, inputs);
    return range ? std::optional(Interval{0, std::floor(range->high / divisor)}) : std::nullopt;
  }
  if (variable.first == nullptr) {
    return variable.definition == nullptr ? std::nullopt : whole_range(variable.definition, inputs);
  }
  const auto first = whole_range(variable.first, inputs);
  const auto last = whole_range(variable.last, inputs);
  if (!first || !last) return std::nullopt;
  return Interval{std::min(first->low, last->low), std::max(first->high, last->high)};
}

bool holds(const Guard& guard, const Inputs& inputs) {
  if (guard.low == nullptr) return host_value(guard.value, inputs) != 0;
  const auto range = whole_range(guard.value, inputs);
  return range && range->low >= host_value(guard.low, inputs) &&
         range->high <= host_value(guard.high, inputs);
}

double iterations_of(const Kernel& kernel, const Inputs& inputs) {
  double iterations = 1;
  for (const Counter& counter : kernel.grid.counters)
    iterations *= host_value(counter.count, inputs);
  return iterations;
}

}  // namespace cudr::compiler
