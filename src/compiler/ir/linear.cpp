#include "compiler/ir/linear.h"

#include <cmath>

namespace cudr::compiler {

bool add_linear(const Expr& x, double scale, const Inputs& inputs, Linear& sum) {
  if (x->uniform) {
    const double value = host_value(x, inputs);
    sum.constant += scale * value;
    return value == std::trunc(value) && std::fabs(scale * value) < 0x1p50;
  }
  if (x->type == Type::kFloat) return false;
  if (x->is(Term::Kind::kVariable)) {
    const Variable& variable = *x->variable;
    Linear attempt = sum;
    if (variable.definition != nullptr && add_linear(variable.definition, scale, inputs, attempt)) {
      sum = std::move(attempt);
      return true;
    }
    sum.parts.push_back({&variable, scale});
    return is_whole(variable.type) || &variable == sum.whole;
  }
  const auto add = [&](int k, double by) { return add_linear(x->operands[k], by, inputs, sum); };
  const auto add_product = [&](int known, int other) {
    if (!x->operands[known]->uniform) return false;
    const double factor = host_value(x->operands[known], inputs);
    return factor == std::trunc(factor) && std::fabs(scale * factor) < 0x1p50 &&
           add(other, scale * factor);
  };
  switch (x->meaning) {
    case Meaning::kAdd:
      return add(0, scale) && add(1, scale);
    case Meaning::kSubtract:
      return add(0, scale) && add(1, -scale);
    case Meaning::kMultiply:
      return x->operands[0]->uniform ? add_product(0, 1) : add_product(1, 0);
    case Meaning::kConvert:
      return add(0, scale);
    case Meaning::kOffset:
      return add(0, scale) && add_product(1, 2);
    case Meaning::kOpaque:
      break;
  }
  return false;
}

}  // namespace cudr::compiler
