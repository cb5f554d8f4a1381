// The front end: R's language objects as trees, and R's functions as rows of the table.
#pragma once

#include <cudr/r.h>

#include "compiler/functions/builtin.h"

namespace cudr::compiler {

// A closure's formals and body. Closures made from one piece of code share a tree.
Tree read_closure(SEXP closure);
SEXP closure_environment(SEXP closure);

inline SEXP origin_of(const Node& node) { return static_cast<SEXP>(node.origin); }

// Whether it is the namespace of one of R's own packages.
bool is_standard_environment(SEXP environment);
SEXP symbol_named(const std::string& name);
// Raises R's error if there is none.
SEXP find_function(SEXP symbol, SEXP environment);
// Code that evaluates to `value`.
SEXP quoted(SEXP value);

// Null for a function that has no row.
const Builtin* row_of(SEXP function);
SEXP function_of(const Builtin& row);
SEXP macro_of(const Builtin& row);
SEXP internal_function(const char* name);

// The function that gpu_function() was given, if `function` came from there.
SEXP original_of(SEXP function);

// What the plan keeps on a node, which is always of one type for one node.
template <typename Notes>
Notes& notes_on(const Node& node) {
  if (node.notes == nullptr) node.notes = std::make_shared<Notes>();
  return *static_cast<Notes*>(node.notes.get());
}

}  // namespace cudr::compiler
