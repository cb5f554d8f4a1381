// Whether an assignment to part of a vector may write to the vector's own memory.
#pragma once

#include "compiler/plan/checked_subscripts.h"

namespace cudr::compiler {

// Whether the value is x, or is pending and has x beneath it.
bool reads(const Item& value, const Item& x);

// Whether nothing holds x but `known_holders`, and pending work that only `value` leads to.
bool is_read_only_by(const Item& value, const Item& x, long known_holders);

// Whether a thread that computes an element of `value` may read what another thread assigns.
bool overlaps(const Item& value, const Item& x, const std::vector<Subscript>& target);

}  // namespace cudr::compiler
