// Cooperation among the kThreads threads of a block.
#pragma once

#include "tiles.h"

namespace cudr::algorithm {

constexpr unsigned kWholeWarp = 0xffffffffU;

__device__ inline int lane_index() { return int(threadIdx.x % 32); }
__device__ inline int warp_index() { return int(threadIdx.x / 32); }
__device__ inline unsigned earlier_lanes() { return (1U << lane_index()) - 1; }

// Another lane's value. Lanes are counted modulo 32.
template <typename T>
__device__ T shuffle(T value, int lane) {
  unsigned words[sizeof(T) / 4];
  memcpy(words, &value, sizeof(T));
#pragma unroll
  for (unsigned& word : words) word = __shfl_sync(kWholeWarp, word, lane);
  memcpy(&value, words, sizeof(T));
  return value;
}

// Joins the states of the lanes up to this one, in order.
template <typename Op>
__device__ typename Op::State scan_warp(typename Op::State state) {
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    const auto earlier = shuffle(state, lane_index() - distance);
    if (lane_index() >= distance) state = Op::join(earlier, state);
  }
  return state;
}

// Joins the states of all earlier threads, in order. Needs a barrier before it is called again.
template <typename Op>
__device__ typename Op::State scan_block(typename Op::State state) {
  using State = typename Op::State;
  __shared__ State warp_totals[kWarps];
  state = scan_warp<Op>(state);
  if (lane_index() == 31) warp_totals[warp_index()] = state;
  __syncthreads();
  const State in_warp = shuffle(state, lane_index() - 1);
  State before = Op::identity();
  for (int warp = 0; warp < warp_index(); ++warp) before = Op::join(before, warp_totals[warp]);
  return lane_index() == 0 ? before : Op::join(before, in_warp);
}

// Plain addition, for counts and dot products.
template <typename T>
struct Add {
  using Value = T;
  using State = T;
  static __device__ T identity() { return 0; }
  static __device__ T lift(T x) { return x; }
  static __device__ T join(T a, T b) { return a + b; }
  static __device__ T value(T total) { return total; }
  static __device__ bool overflows(T, T) { return false; }
};

}  // namespace cudr::algorithm
