// Calls that R is known to make with neither a warning nor an error.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

// It knows only questions about shape, c(), comparisons and plain arithmetic.
bool is_quiet_in_r(const Call& call);

}  // namespace cudr::compiler
