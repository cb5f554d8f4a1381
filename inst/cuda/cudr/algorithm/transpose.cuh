// A transpose that goes through shared memory, so that both its reads and its writes coalesce.
#pragma once

#include "block.cuh"

namespace cudr::algorithm {

template <typename T>
__device__ void transpose(const T* __restrict__ x, Count rows, Count columns, T* __restrict__ out) {
  __shared__ T tile[kTransposeTile][kTransposeTile + 1];
  const unsigned tiles_down = unsigned((rows + kTransposeTile - 1) / kTransposeTile);
  const Count top = Count{blockIdx.x % tiles_down} * kTransposeTile;
  const Count left = Count{blockIdx.x / tiles_down} * kTransposeTile;
  const int lane = lane_index();
#pragma unroll
  for (int step = 0; step < kTransposeTile; step += kWarps) {
    const int j = step + warp_index();
    if (top + lane < rows && left + j < columns) tile[j][lane] = x[(left + j) * rows + top + lane];
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < kTransposeTile; step += kWarps) {
    const int i = step + warp_index();
    if (top + i < rows && left + lane < columns)
      out[(top + i) * columns + left + lane] = tile[lane][i];
  }
}

}  // namespace cudr::algorithm
