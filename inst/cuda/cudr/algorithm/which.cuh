// The positions of a mask's true elements, in order. Each warp owns a run of its block's tile.
#pragma once

#include "../values.cuh"
#include "block.cuh"

namespace cudr::algorithm {

__device__ inline Count which_position(int item) {
  return Count{blockIdx.x} * kWhichTile + (warp_index() * kWhichItems + item) * 32 + lane_index();
}

__device__ inline int missing_index(int) { return kNa; }
__device__ inline double missing_index(double) { return na_double(); }

template <bool kKeepNa>
__device__ bool is_chosen(int flag) {
  return flag != 0 && (kKeepNa || !is_na(flag));
}

template <bool kKeepNa>
__device__ void count_chosen(const int* __restrict__ mask, Count n, Count* warp_counts) {
  int chosen = 0;
#pragma unroll
  for (int item = 0; item < kWhichItems; ++item) {
    const Count i = which_position(item);
    chosen += __popc(__ballot_sync(kWholeWarp, i < n && is_chosen<kKeepNa>(mask[i])));
  }
  if (lane_index() == 0) warp_counts[Count{blockIdx.x} * kWarps + warp_index()] = chosen;
}

template <typename Index, bool kKeepNa>
__device__ void write_chosen(const int* __restrict__ mask, Count n,
                             const Count* __restrict__ warp_ends, Index* __restrict__ out) {
  const Count warp = Count{blockIdx.x} * kWarps + warp_index();
  Count next = warp == 0 ? 0 : warp_ends[warp - 1];
#pragma unroll
  for (int item = 0; item < kWhichItems; ++item) {
    const Count i = which_position(item);
    const int flag = i < n ? mask[i] : 0;
    const unsigned chosen = __ballot_sync(kWholeWarp, is_chosen<kKeepNa>(flag));
    if (is_chosen<kKeepNa>(flag)) {
      out[next + __popc(chosen & earlier_lanes())] =
          is_na(flag) ? missing_index(Index()) : Index(i + 1);
    }
    next += __popc(chosen);
  }
}

}  // namespace cudr::algorithm
