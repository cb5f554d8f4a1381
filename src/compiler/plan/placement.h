// Whether a loop that could be a grid had better run on the host.
#pragma once

#include "compiler/ir/dependence.h"

namespace cudr::compiler {

// Null, or why the host should run the loop and leave the device its body.
const char* reason_for_host(const Kernel& kernel, const Verdict& verdict, const Inputs& inputs);
// Whether its few iterations look like steps: one that is parallel only because it runs once, or
// one that leaves a vector among the `live` names.
bool looks_like_steps(const Kernel& kernel, const Inputs& inputs, const Names& live);

}  // namespace cudr::compiler
