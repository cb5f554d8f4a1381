#include "compiler/ir/kernel.h"

#include <cudr/text.h>

namespace cudr::compiler {

Expr parameter(Kernel& kernel, const std::string& name, const Expr& x) {
  Variable& variable = kernel.variables.emplace_back();
  variable.name = name;
  variable.type = x->type;
  variable.definition = x;
  variable.is_parameter = true;
  return read(variable);
}

Expr iterations_in(const Kernel& kernel) {
  Expr iterations = constant(Type::kDouble, 1);
  for (const Counter& counter : kernel.grid.counters)
    iterations = times(iterations, convert(counter.count, Type::kDouble));
  return iterations;
}

std::string name_of(const Term& x, const Kernel& kernel) {
  if (x.variable != nullptr) return x.variable->name;
  const std::string& input = kernel.input_names[x.input];
  if (x.is(Term::Kind::kInput)) return input;
  return concat(input, x.axis < 0 ? "_length" : concat("_dim", x.axis + 1));
}

}  // namespace cudr::compiler
