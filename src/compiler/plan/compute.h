// Runs the kernels of pending values.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

// Gives a pending value its array.
void compute(Object& pending);
// The first elements of data, downloaded with no other effect. Null if it has no more than those.
Item first_elements(const Item& item, std::size_t count);

// For a value that is about to be R's: does what may not wait until it is read.
void hand_to_r(const Item& item);

// compute(), by a kernel that `job` writes, given the value and `leaf`. Returns the job's second
// output, or null with nothing done if the value is not computed from `leaf`.
using SideJob = FunctionRef<void(Translator&, const Value& value, const Value& leaf)>;
ArrayPtr compute_with(Object& pending, const Item& leaf, std::string_view purpose, SideJob job);

// For a value that nothing will read. R would have warned all the same.
void give_owed_warnings(const Item& item);

// The first call in a chain that may warn.
SEXP blamed_for(const Call& call);

}  // namespace cudr::compiler
