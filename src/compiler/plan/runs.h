// Whole numbers that are a few progressions end to end, such as 2:n or c(n, 1:(n - 1)). They reach
// a kernel as scalars, and take no memory.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

struct Run {
  double first;
  double step;
  std::size_t count;

  double at(std::size_t k) const { return first + step * static_cast<double>(k); }
  double last() const { return at(count - 1); }
};
// None is empty.
using Runs = std::vector<Run>;

// Nothing if x is any other value. It reads R's vectors, and the calls of pending ones.
std::optional<Runs> runs_of(const Object& x);

std::size_t length_of(const Runs& runs);
Range range_of(const Runs& runs);

// The positions from 1 to `extent` that negative subscripts leave. Nothing if that is many runs.
std::optional<Runs> left_by(const Runs& negative, std::size_t extent);

// A number, or a pending vector that only kernels may read. There must be at least one run.
Item from_runs(const Runs& runs);

}  // namespace cudr::compiler
