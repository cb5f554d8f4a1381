// Copies what lies around a box of an array's elements.
#pragma once

#include "algorithm/box.h"
#include "algorithm/launch.h"

namespace cudr::algorithm {

// An array like `x`, whose elements within the box are left unset.
ArrayPtr copy_margins(Stream& stream, const Array& x, const Box& box);

}  // namespace cudr::algorithm
