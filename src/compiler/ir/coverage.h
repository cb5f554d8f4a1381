// What a kernel is sure to write.
#pragma once

#include "algorithm/box.h"
#include "compiler/ir/evaluate.h"

namespace cudr::compiler {

// The elements that the grid is sure to write, if it never reads the storage and they form a box.
std::optional<algorithm::Box> overwritten(const Kernel& kernel, const Storage& storage,
                                          const Inputs& inputs);

// Whether each iteration appends at least one value.
bool always_appends(const Kernel& kernel);

}  // namespace cudr::compiler
