// Launches of the kernels in kernels/array.cu.
#pragma once

#include "array/array.h"
#include "array/staging.h"

namespace cudr {

// `first_misfit` is one uint64, and may be null for a cast that cannot fail.
void launch_cast(const Array& target, const Array& source, const Array* first_misfit,
                 Stream& stream);

// A gather copies `count` elements to the start of `buffer`, and reads their offsets from further
// on in it, so that reading needs no memory on the device. It skips a negative offset.
std::int64_t* gather_offsets(const Array& source, const StagingBuffer& buffer, std::size_t count);
void launch_gather(const Array& source, const StagingBuffer& buffer, std::size_t count,
                   Stream& stream);

// Copies `source`, repeated if it is one element, to `offsets`; or if that is null, to everywhere.
void launch_scatter(const Array& target, const Array& source, const Array* offsets, Stream& stream);

}  // namespace cudr
