// What the rows of functions that work on one element at a time have in common.
#pragma once

#include "compiler/translate/translator.h"

namespace cudr::compiler {

using Exprs = std::vector<Expr>;

inline Type real_type(const Values& x) { return common_type(x, Type::kDouble); }

// The host computes in double precision, so it leaves floats to the device.
inline Fold unless_float(Type type, Fold fold) { return type == Type::kFloat ? nullptr : fold; }

// Applies `rule` to operands of type `from`.
Value map_as(Translator& t, const Values& x, Type from, Type to, std::function<Expr(Exprs)> rule,
             Recycling recycling = Recycling::kArithmetic);

Builtin elementwise(const char* name, const char* formals, Lower lower,
                    Labels labels = Labels::kOperands);

}  // namespace cudr::compiler
