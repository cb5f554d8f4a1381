// Launches of the kernels in kernels/array.cu.
#pragma once

#include "array/array.h"

namespace cudr {

// `first_misfit` is one uint64, and may be null for a cast that cannot fail.
void launch_cast(const Array& target, const Array& source, const Array* first_misfit,
                 Stream& stream);

// Copies the elements at `count` offsets (int64) to `target`.
void launch_gather(CUdeviceptr target, const Array& source, CUdeviceptr offsets, std::size_t count,
                   Stream& stream);

// Copies `source`, repeated if it is one element, to `offsets`; or if that is null, to everywhere.
void launch_scatter(const Array& target, const Array& source, const Array* offsets, Stream& stream);

}  // namespace cudr
