// What the device does with the classes of the package Matrix.
#pragma once

#include "compiler/plan/fusion.h"

namespace cudr::compiler {

// Whether offer_for_matrix() may take a call of the function of that name.
bool has_matrix_rule(std::string_view name);

// For a call with such an operand, which would reach Matrix's own method.
Offer offer_for_matrix(std::string_view name, const Call& call);

}  // namespace cudr::compiler
