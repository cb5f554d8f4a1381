// Data frames, tables, series and distances, whose methods in R are known.
#pragma once

#include "compiler/handover/operand.h"
#include "compiler/handover/session.h"

namespace cudr::compiler {

// The plain vector or matrix of which the row's function gives the same as of `object`, or NULL.
SEXP plain_form(const Builtin& row, SEXP object, SEXP frame);

// The class of the one operand that has any, if R only passes it on to the result. Otherwise null.
SEXP class_passed_on(const Builtin& row, Operands& operands, SEXP frame);

// Whether R's method for `object` only picks or joins its parts.
bool only_moves_parts(const Builtin& row, SEXP object, SEXP frame);
// Whether the row's definition takes the object, and needs the value of every other argument.
bool takes_as_it_is(const Builtin& row, const Node& call, SEXP object, SEXP frame);

// Evaluates the later arguments of with(), subset() or transform(), with sites. False, with nothing
// done, unless the first is a variable that holds a large and plain data frame, or for with() a
// list.
bool evaluate_within_data(const Node& call, SEXP frame, Operands& operands);

}  // namespace cudr::compiler
