// `kernelParams` in the bindings.
#pragma once

#include "module/arguments/arguments.h"

namespace cudr {

// `kernelParams` for `function`, which is a kernel or a bare handle. A bare handle has no
// signature, so an integer is an int, a double a double and an integer64 a long long.
std::shared_ptr<PackedArguments> pack_for_binding(SEXP function, SEXP list, const Argument& where);

}  // namespace cudr
