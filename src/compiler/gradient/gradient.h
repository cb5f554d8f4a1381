// Derivatives, as passes over a block of the IR. docs/gradients.md describes the method.
#pragma once

#include "compiler/ir/builder.h"

namespace cudr::compiler {

// Emits what it needs, and gives the slope of an operation's result `value` in operand k, by the
// formula in the operation's row.
using Slopes =
    FunctionRef<Expr(const Operation& op, const Exprs& operands, const Expr& value, std::size_t k)>;

// Emits `code`, which reads `point` and assigns `value`, and then the code that works back from the
// value. Gives the vector that then holds the gradient.
Storage& emit_gradient(Builder& builder, const Block& code, Storage& point, const Variable& value,
                       Slopes slopes);

// Emits `code`, which reads `point` and fills `result`. Gives a vector with the rate at which that
// changes as the point moves in `direction`.
Storage& emit_tangent(Builder& builder, const Block& code, Storage& point, Storage& direction,
                      Storage& result, Slopes slopes);

}  // namespace cudr::compiler
