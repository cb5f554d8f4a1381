// Subscripts as linear forms, for the inputs of one launch.
#pragma once

#include "compiler/ir/evaluate.h"

namespace cudr::compiler {

// constant + the sum of factor * variable, all whole.
struct Linear {
  struct Part {
    const Variable* variable;
    double factor;
  };
  double constant = 0;
  std::vector<Part> parts;
  const Variable* whole = nullptr;  // a double that is known to be whole

  double factor_of(const Variable* variable) const {
    double total = 0;
    for (const Part& part : parts) total += part.variable == variable ? part.factor : 0;
    return total;
  }
};

// Adds scale * x to `sum`. An NA or an overflow on the way never reaches memory.
bool add_linear(const Expr& x, double scale, const Inputs& inputs, Linear& sum);

}  // namespace cudr::compiler
