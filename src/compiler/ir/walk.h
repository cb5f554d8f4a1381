// Questions about whole expressions and blocks.
#pragma once

#include <cudr/function_ref.h>

#include "compiler/ir/kernel.h"

namespace cudr::compiler {

// Whether the test holds for x or any operand within it. Variables are not followed.
bool any_term(const Expr& x, FunctionRef<bool(const Term&)> test);
// The same for the statements of a block, at any depth.
bool any_statement(const Block& block, FunctionRef<bool(const Statement&)> test);
bool any_term(const Block& block, FunctionRef<bool(const Term&)> test);

bool may_warn(const Block& block);
bool may_fail(const Block& block);
bool has_loop(const Block& block);

}  // namespace cudr::compiler
