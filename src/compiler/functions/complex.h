// What the rules for complex numbers share.
#pragma once

#include "compiler/functions/elementwise.h"

namespace cudr::compiler {

inline constexpr const char* kComplexArithmetic = "cudr/complex/arithmetic.cuh";

inline constexpr const char* kMayBeReal =
    "a value is real on some paths and complex on others, and here that matters; start it as a "
    "complex number, such as 0i";

}  // namespace cudr::compiler
