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

// Whether it is an update that adds integers.
bool may_overflow(const Statement& s);
bool may_warn(const Block& block);
bool may_fail(const Block& block);
bool has_loop(const Block& block);
bool is_loop(const Statement& s);
bool is_jump(const Statement& s);
// Whether a loop's body has a kBreak, or a kContinue, of that loop.
bool has_jump(const Block& body, Statement::Kind kind);
// Whether a kLeave goes out of the block.
bool leaves(const Block& block);
// Whether any jump goes out of the statement.
bool jumps_out(const Statement& s);
// Whether a kLeave ends this kScope.
bool is_left(const Statement& scope);

}  // namespace cudr::compiler
