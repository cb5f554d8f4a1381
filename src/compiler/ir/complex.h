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

// These two need cudr/complex/arithmetic.cuh.
Expr modulus(const Expr& z);
// x, or if that is a modulus, something cheaper that compares with `bound` as it does.
Expr for_comparing(const Expr& x, const Expr& bound);

}  // namespace cudr::compiler
