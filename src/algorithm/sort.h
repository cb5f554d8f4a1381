// Stable sorting of float64, float32, int32 and logical arrays. Results are plain vectors.
#pragma once

#include "algorithm/launch.h"

namespace cudr::algorithm {

// R's `na.last`. Dropping waits, to learn the length.
enum class Missing { kDrop, kLast, kFirst };

ArrayPtr sort(Stream& stream, const Array& x, bool decreasing, Missing missing);
ArrayPtr order(Stream& stream, const Array& x, bool decreasing, Missing missing);

}  // namespace cudr::algorithm
