// What the rows for densities, samplers and sample() share.
#pragma once

#include "compiler/translate/builtin.h"

namespace cudr::compiler {

// The scale of a gamma distribution, from whichever of the two was given.
Value gamma_scale(Translator& translator, const Value& rate, const Value& scale);

// The generator for one element of a random vector, as an operand of device code.
Expr random_stream(const Expr& seed, const Expr& element);

// `count` draws, as a scalar if there is certainly one.
Value drawn_vector(Translator& translator, Type type, const Expr& count, Value::Element element,
                   const Values& operands = {});

}  // namespace cudr::compiler
