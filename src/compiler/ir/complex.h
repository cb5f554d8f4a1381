// Complex numbers as expressions. The host computes only in doubles, so one is never a constant or
// uniform, though its parts may be.
#pragma once

#include "compiler/ir/expr.h"

namespace cudr::compiler {

// Of two doubles.
Expr complex_of(const Expr& real, const Expr& imaginary);
// These take a number of any type.
Expr as_complex(const Expr& x);
Expr real_part(const Expr& x);
Expr imaginary_part(const Expr& x);

}  // namespace cudr::compiler
