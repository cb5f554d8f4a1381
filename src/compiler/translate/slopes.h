// The formulas for slopes in the table of operations, as code.
#pragma once

#include "compiler/translate/translator.h"

namespace cudr::compiler {

// See Slopes in gradient/gradient.h.
Expr slope_of(Translator& t, const Operation& op, const Exprs& operands, const Expr& value,
              std::size_t k);

}  // namespace cudr::compiler
