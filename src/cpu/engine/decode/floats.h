// Floats of every format are worked on as f32 or f64.
#pragma once

#include "cpu/engine/decode/instruction.h"

namespace cudr::cpu::decode {

bool is_narrow(const Type& type);
const Type& working_type(const Type& type);
inline unsigned element_count(const Type& type) { return type.packed ? 2 : 1; }

// One element of `value`, in the working type. `flush` is for .ftz.
Value float_element(Builder& build, Value value, const Type& type, unsigned index, bool flush);
// Applies the instruction's .sat, .relu and rounding to a result in the working type.
Value finish_float(Instruction& x, Value value, const Type& type, bool flush);
// Two values of `bits` each, side by side.
Value join_halves(Builder& build, Value low, Value high, unsigned bits);

}  // namespace cudr::cpu::decode
