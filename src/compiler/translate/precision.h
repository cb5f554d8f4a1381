// Single precision. The user's arithmetic gets its operands as floats, and the rules for float32
// data do the rest. Code in cudr's own definitions is left alone, as its tolerances suit doubles.
#pragma once

#include "compiler/translate/builtin.h"

namespace cudr::compiler {

// Floats hold every whole number up to this.
inline constexpr double kWholeFloats = 0x1p24;

// When a function's operands are rounded to floats.
enum class Rounding : unsigned char {
  kNever,
  kUnlessWhole,  // it makes whole numbers of whole numbers, which may be subscripts or counts
  kAlways,
};
Rounding rounding_of(const Builtin& row);

// The row that draws the same numbers as floats, or else `row`.
const Builtin& sampler_in_single(const Builtin& row);

// Rounds the operands of a call within a loop.
void round_operands(Translator& t, const Builtin& row, Values& operands);

// Of the kernel's arithmetic, apart from its sums: "single", "double", "mixed" or "none".
const char* precision_of(const Kernel& kernel);

}  // namespace cudr::compiler
