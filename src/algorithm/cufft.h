// Discrete Fourier transforms by cuFFT, scaled as R's are: not at all.
#pragma once

#include "algorithm/launch.h"

namespace cudr::algorithm {

// Transforms each of the consecutive arrays with those extents that `x` holds. `x` is of any type,
// and is not empty. With more than three extents, it holds only one. The result is complex128, and
// null if cuFFT has no plan for that shape. find_cufft() must have held.
ArrayPtr fourier_transform(Stream& stream, const Array& x, std::vector<Count> extents,
                           bool is_inverse);

}  // namespace cudr::algorithm
