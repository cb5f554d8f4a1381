// What a loop runs over.
#pragma once

#include "compiler/plan/runs.h"
#include "compiler/plan/variant.h"

namespace cudr::compiler {

// If x, which is not empty, is whole numbers that are evenly spaced.
std::optional<Run> progression(const Object& x);

// Gives the first kSequenceInputs of a loop's kernel.
void give_sequence(Resolver& resolver, const Item& sequence);

// The elements of an R vector after the first `count`, with no attributes.
SEXP rest_of(SEXP vector, std::size_t count, const Object& sequence);

}  // namespace cudr::compiler
