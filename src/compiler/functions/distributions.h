// What the rows for densities, samplers and sample() share.
#pragma once

#include "compiler/translate/builtin.h"

namespace cudr::compiler {

// Names the device's function for R's `name`, and leaves in `x` the arguments that it takes: no
// `ncp`, a scale for a rate, and one of `prob` and `mu`.
std::string settle_parameters(Translator& translator, const std::string& name,
                              const std::vector<Branch>& formals, Values& x);

// The generator for one element of a random vector, as an operand of device code.
Expr random_stream(const Expr& seed, const Expr& element);

// `count` draws, as a scalar if there is certainly one.
Value drawn_vector(Translator& translator, Type type, const Expr& count, Value::Element element,
                   const Values& operands = {});

// The slopes, as in Operation, of the device function that settle_parameters() has named.
std::string slopes_of_distribution(std::string_view callee);

}  // namespace cudr::compiler
