#pragma once

#include "compiler/plan/fusion.h"

namespace cudr::compiler {

bool has_complex_operand(const Call& call);

// For such a call, in the place of the rules for real numbers. Undecided where those serve, as they
// do for subscripts.
Offer offer_complex(const Call& call);

}  // namespace cudr::compiler
