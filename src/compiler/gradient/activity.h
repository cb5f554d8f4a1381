// Which values carry a derivative.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/uses.h"

namespace cudr::compiler {

// The variables and vectors of code in normal form that depend on `from`, and on which `to`
// depends. It refuses the code if a step between them has no derivative.
Places active_places(const Block& code, const Place& from, const Place& to);

// Whether a derivative passes from operand k of x to its result.
bool passes_derivative(const Term& x, std::size_t k);

// The product of a derivative and a slope. It is 0 if either is, so that NaN from a value that was
// not used goes no further: see Builder::guards_zeros.
Expr chained(const Builder& builder, const Expr& derivative, const Expr& slope);
// The sum of two derivatives.
Expr sum_of(const Expr& total, const Expr& part);

}  // namespace cudr::compiler
