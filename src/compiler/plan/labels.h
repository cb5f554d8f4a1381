// The names and dimnames of results.
#pragma once

#include "compiler/plan/variant.h"

namespace cudr::compiler {

// Gives `result` the names, dimnames and other attributes that R would, by the rule in the row.
void copy_labels(const Call& call, Object& result);

// The names of a plain vector are those of its axis 0.
SEXP labels_of(const Object& x, std::size_t axis);
// NULL changes nothing.
void set_labels(Object& x, std::size_t axis, SEXP labels);
// Gives the dimnames of `result` the names that those of `x` have. Their ranks are the same.
void copy_titles(const Object& x, Object& result);
// A bit for each axis whose names a loop is to follow.
unsigned labelled_axes(const Object& x);
// The names that a kernel's codes stand for, or NULL if all are blank.
Root decoded(const Item& codes, const Kernel& kernel, const Resolver& resolver);

}  // namespace cudr::compiler
