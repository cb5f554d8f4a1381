// The threads that run one iteration together: a warp, or a whole block.
#pragma once

#include "reduce.cuh"

namespace cudr {

template <int kLanes>
struct Team {
  __device__ int rank() const { return int(threadIdx.x) % kLanes; }
  __device__ bool is_leader() const { return rank() == 0; }

  __device__ void sync() const {
    if constexpr (kLanes == 32) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }

  // Before a loop whose turns are dealt out: only the leader keeps what the total has so far.
  template <typename T>
  __device__ void split(T& total) const {
    if (!is_leader()) total = T();
  }

  // After it. Each thread takes the leader's result, so that all go on with the same bits.
  template <typename Reducer>
  __device__ void merge(Reducer& reducer) const {
    if constexpr (kLanes == 32) {
      reduce_warp(reducer);
      auto words = Words<Reducer>::of(reducer);
      for (Word& word : words.word) word = __shfl_sync(0xffffffffU, word, 0);
      reducer = words.reducer();
    } else {
      __shared__ Words<Reducer> result;
      reduce_block(reducer);
      if (is_leader()) result = Words<Reducer>::of(reducer);
      __syncthreads();
      reducer = result.reducer();
    }
  }
  __device__ void merge(double& sum) const {
    Total total{sum};
    merge(total);
    sum = total.sum;
  }
  __device__ void merge(float& sum) const {
    double wide = sum;
    merge(wide);
    sum = float(wide);
  }

  // Gives all of them the fault of the earliest turn that met one. A fault of -1 is none.
  __device__ bool has_failed(Index turn, int& fault) const {
    const bool any =
        kLanes == 32 ? __any_sync(0xffffffffU, fault >= 0) : __syncthreads_or(fault >= 0);
    if (!any) return false;
    FirstBest first;
    if (fault >= 0) first.add(0, turn, fault);
    merge(first);
    fault = int(first.value);
    return true;
  }
};

}  // namespace cudr
