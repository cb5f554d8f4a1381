#pragma once

#include "algorithm/matrix.h"

namespace cudr::algorithm {

// False, having done nothing, unless the product is large and a real GPU has cuBLAS.
bool multiply_with_cublas(Stream& stream, const Factor& a, const Factor& b, const Array& out);

}  // namespace cudr::algorithm
