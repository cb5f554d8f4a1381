// The subscripts of whole-vector code are checked on the host, so that kernels have no checks and
// nothing waits for them.
#pragma once

#include "compiler/plan/runs.h"

namespace cudr::compiler {

// Positions that all exist, as kernels take them: left out, a number or a vector.
struct Subscript {
  Item positions;  // null if there are none
  std::size_t count = 0;
  std::optional<Runs> runs{};
};

// Nothing for a subscript that R has to look at. One on the device is measured, which waits, unless
// its range is known.
std::optional<Subscript> checked(const Item& subscript, std::size_t extent);
// The same for the elements that a mask on the device has as TRUE. It waits for their count.
Subscript where_true(const Item& mask);

bool picks_none_twice(const Item& subscript, const Subscript& checked);

// Whether checked() can tell what it picks without the device.
bool is_at_hand(const Object& subscript);

// The highest position for the subscript at `axis`, where x has `count` subscripts.
std::size_t extent_for(const Object& x, std::size_t axis, std::size_t count);

// What has been learnt of the elements. Of an array that others can see, it lasts until a write.
Facts& facts_of(const Item& x);

std::optional<Range> known_range(const Item& x);

}  // namespace cudr::compiler
