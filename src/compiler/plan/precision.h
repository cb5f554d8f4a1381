// Single precision for whole vectors. See translate/precision.h.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

// Whether the gpu_function() that is running was asked for single precision.
extern bool computes_in_single;

// The call as the device is to make it in single precision.
Call in_single(Call call);

// Raises an error if a subscript of x[...] is of floats, and x is too long for them.
void require_exact_subscripts(const Items& items, std::size_t count);

}  // namespace cudr::compiler
