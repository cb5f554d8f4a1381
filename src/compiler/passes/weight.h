// Rough counts of instructions.
#pragma once

#include <cudr/function_ref.h>

#include "compiler/ir/kernel.h"

namespace cudr::compiler {

// Of the statement's own expressions.
double own_weight(const Statement& s);

// Of the code, with its short loops unrolled. Other loops count as too heavy to copy.
double printed_weight(const Block& block);

// Of one run of the code, as a uniform double. `turns` gives what to take for a loop's count.
Expr running_weight(const Block& block, FunctionRef<Expr(const Statement& loop)> turns);

// A loop's count if the host knows it, and otherwise a guess.
Expr likely_turns(const Statement& loop);

}  // namespace cudr::compiler
