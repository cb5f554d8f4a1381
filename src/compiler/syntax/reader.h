// The front end: R's language objects as trees.
#pragma once

#include <cudr/r.h>

#include "compiler/syntax/tree.h"

namespace cudr::compiler {

// A closure's formals and body. Closures made from one piece of code share a tree.
Tree read_closure(SEXP closure);
// NA is not one.
bool is_one_string(SEXP value);

SEXP closure_environment(SEXP closure);
SEXP parent_environment(SEXP environment);

inline SEXP origin_of(const Node& node) { return static_cast<SEXP>(node.origin); }

}  // namespace cudr::compiler
