// x[mask], arithmetic on that, and which(mask), before anything has counted their elements. Such a
// value is a vector as long as the mask, of which only the chosen elements matter. An assignment
// through the same mask or a summary takes it as it is.
#pragma once

#include "compiler/plan/fusion.h"

namespace cudr::compiler {

// Null unless the call makes such a value, or can take those among its operands.
Item offer_masked(const Call& call);

// The subscript as a mask on the device that has this length. Null if it is anything else.
Item as_mask(const Item& subscript, std::size_t length);

// Whether the mask is known to have no NA.
bool is_complete(const Item& mask);
// Waits to find out, unless it is.
bool has_na(const Item& mask);

// Waits for the count, and makes x an ordinary value.
void gather_chosen(Object& x);

}  // namespace cudr::compiler
