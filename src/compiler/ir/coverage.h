// Finds the elements of an input whose old values a kernel cannot need.
#pragma once

#include "algorithm/box.h"
#include "compiler/ir/evaluate.h"

namespace cudr::compiler {

// The elements that the grid is sure to write, if it never reads the storage and they form a box.
std::optional<algorithm::Box> overwritten(const Kernel& kernel, const Storage& storage,
                                          const Inputs& inputs);

}  // namespace cudr::compiler
