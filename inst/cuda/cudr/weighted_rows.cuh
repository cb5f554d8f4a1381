// crossprod(x, w) in the kernel that computes w from x, so that x comes from memory only once.
#pragma once

#include "thread.cuh"

namespace cudr {

// A thread's row of the matrix, in registers. It is zero until it is loaded.
template <typename T, int kColumns>
class WeightedRow {
 public:
  // Told the number of columns, the compiler unrolls the loops that make w and reuses these loads.
  __device__ void load(const T* __restrict__ x, Index row, Index rows, Index columns) {
    __builtin_assume(columns == kColumns);
#pragma unroll
    for (int j = 0; j < kColumns; ++j) cells_[j] = x[row + rows * j];
  }

  // Sums a whole warp's rows, into a row of `sums` of its own.
  __device__ void sum(T weight, T* sums, Index row, Index warps) {
    const int lane = int(row & 31);
#pragma unroll
    for (int first = 0; first < kColumns; first += 8) {
      const T total = sum_eight(cells_ + first, weight, lane);
      const int j = first + lane / 4;
      if (lane % 4 == 0 && j < kColumns) sums[(row >> 5) + warps * j] = total;
    }
  }

 private:
  // The total of column lane / 4. Lanes swap halves of what they hold, which takes 9 shuffles where
  // a column at a time would take 40.
  static __device__ T sum_eight(const T* cells, T weight, int lane) {
    T terms[8];
#pragma unroll
    for (int j = 0; j < 8; ++j) terms[j] = cells[j] * weight;
    swap_halves<4>(terms, lane);
    swap_halves<2>(terms, lane);
    swap_halves<1>(terms, lane);
    terms[0] += __shfl_xor_sync(0xffffffffU, terms[0], 2);
    return terms[0] + __shfl_xor_sync(0xffffffffU, terms[0], 1);
  }

  template <int kHalf>
  static __device__ void swap_halves(T* terms, int lane) {
    const bool is_upper = (lane & 4 * kHalf) != 0;
#pragma unroll
    for (int j = 0; j < kHalf; ++j) {
      const T lower = terms[j], upper = terms[j + kHalf];
      const T received = __shfl_xor_sync(0xffffffffU, is_upper ? lower : upper, 4 * kHalf);
      terms[j] = (is_upper ? upper : lower) + received;
    }
  }

  T cells_[(kColumns + 7) / 8 * 8] = {};
};

}  // namespace cudr
