// What the host can work out about expressions, given the inputs of one launch.
#pragma once

#include <optional>

#include "compiler/ir/kernel.h"

namespace cudr::compiler {

struct Input {
  double value = 0;
  Count length = 1;
  const std::vector<int>* dims = nullptr;
  double imaginary = 0;
};
using Inputs = std::vector<Input>;

// The value of a uniform expression.
double host_value(const Expr& x, const Inputs& inputs);

// Of the whole grid.
double iterations_of(const Kernel& kernel, const Inputs& inputs);

struct Interval {
  double low;
  double high;
};

// Bounds on an expression that is built from whole numbers and is never NA.
std::optional<Interval> whole_range(const Expr& x, const Inputs& inputs);

std::optional<Interval> variable_range(const Variable& variable, const Inputs& inputs);

bool holds(const Guard& guard, const Inputs& inputs);

}  // namespace cudr::compiler
