// Counts of the integers 1 to `bins`; any other value, NA included, is ignored.
#pragma once

#include "tiles.h"

namespace cudr::algorithm {

// With few bins, each block counts in shared memory, where contention costs less.
template <bool kShared>
__device__ void tabulate(const int* __restrict__ x, Count n, int bins, int* counts) {
  __shared__ int block_counts[kShared ? kSharedBins : 1];
  if (kShared) {
    for (int bin = int(threadIdx.x); bin < bins; bin += kThreads) block_counts[bin] = 0;
    __syncthreads();
  }
  const Count stride = Count{gridDim.x} * kThreads;
  for (Count i = Count{blockIdx.x} * kThreads + threadIdx.x; i < n; i += stride) {
    const int value = x[i];
    if (value >= 1 && value <= bins) atomicAdd((kShared ? block_counts : counts) + (value - 1), 1);
  }
  if (kShared) {
    __syncthreads();
    for (int bin = int(threadIdx.x); bin < bins; bin += kThreads) {
      if (block_counts[bin] != 0) atomicAdd(counts + bin, block_counts[bin]);
    }
  }
}

}  // namespace cudr::algorithm
