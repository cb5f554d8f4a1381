// The form of code that the derivative passes read:
//
//   Each operation on reals has a kDefine of its own, and its real operands are not operations.
//   Sums, means and products are plain variables.
//   The thread's place in its random stream is a variable, so that it can be put back.
//   There is no kSplice, and no kScope that nothing leaves.
//   Each loop has a variable, by which it is known.
#pragma once

#include "compiler/ir/builder.h"

namespace cudr::compiler {

Block normal_form(Builder& builder, const Block& code);

// Whether a value of the type may have a derivative.
inline bool is_continuous(Type type) { return !is_whole(type); }

}  // namespace cudr::compiler
