// Matrix products. A long inner dimension is cut into slices, one for each blockIdx.y, whose
// results are then added in a fixed order.
#pragma once

#include "block.cuh"

namespace cudr::algorithm {

// Element (i, k) of a factor, where k runs along the inner dimension.
template <typename T, bool kInnerIsContiguous>
__device__ T factor_at(const T* x, Count i, Count k, Count outer, Count inner) {
  return kInnerIsContiguous ? x[i * inner + k] : x[k * outer + i];
}

constexpr int kPatch = 4;
constexpr int kPatchesAcross = kProductTile / kPatch;
constexpr int kPanelLoads = kProductTile * kProductDepth / kThreads;

// A thread's share of the next panel of one factor, held in registers while the block multiplies.
template <typename T, bool kInnerIsContiguous>
struct PanelShare {
  T values[kPanelLoads];

  static __device__ int2 place(int load) {
    const int at = load * kThreads + int(threadIdx.x);
    return kInnerIsContiguous ? int2{at / kProductDepth, at % kProductDepth}
                              : int2{at % kProductTile, at / kProductTile};
  }

  __device__ void fetch(const T* x, Count first, Count outer, Count k, Count end, Count inner) {
#pragma unroll
    for (int load = 0; load < kPanelLoads; ++load) {
      const int2 at = place(load);
      values[load] = first + at.x < outer && k + at.y < end
                         ? factor_at<T, kInnerIsContiguous>(x, first + at.x, k + at.y, outer, inner)
                         : 0;
    }
  }

  __device__ void store(T (*panel)[kProductTile + 1]) const {
#pragma unroll
    for (int load = 0; load < kPanelLoads; ++load)
      panel[place(load).y][place(load).x] = values[load];
  }
};

template <typename T>
__device__ void multiply_panels(T (*a)[kProductTile + 1], T (*b)[kProductTile + 1],
                                T (&sums)[kPatch][kPatch]) {
  const int row = int(threadIdx.x % kPatchesAcross);
  const int column = int(threadIdx.x / kPatchesAcross);
#pragma unroll 4
  for (int k = 0; k < kProductDepth; ++k) {
#pragma unroll
    for (int cell = 0; cell < kPatch * kPatch; ++cell) {
      const int i = cell % kPatch;
      const int j = cell / kPatch;
      sums[j][i] =
          fma(a[k][row + i * kPatchesAcross], b[k][column + j * kPatchesAcross], sums[j][i]);
    }
  }
}

template <typename T, bool kTransposeA, bool kTransposeB>
__device__ void tiled_product(const T* __restrict__ a, const T* __restrict__ b, Count rows,
                              Count columns, Count inner, Count slice, T* __restrict__ out) {
  __shared__ T a_panel[kProductDepth][kProductTile + 1];
  __shared__ T b_panel[kProductDepth][kProductTile + 1];
  const unsigned tiles_down = unsigned((rows + kProductTile - 1) / kProductTile);
  const Count top = Count{blockIdx.x % tiles_down} * kProductTile;
  const Count left = Count{blockIdx.x / tiles_down} * kProductTile;
  const Count begin = blockIdx.y * slice;
  const Count end = min(begin + slice, inner);
  PanelShare<T, kTransposeA> a_share;
  PanelShare<T, !kTransposeB> b_share;
  a_share.fetch(a, top, rows, begin, end, inner);
  b_share.fetch(b, left, columns, begin, end, inner);
  T sums[kPatch][kPatch] = {};
  for (Count k = begin; k < end; k += kProductDepth) {
    a_share.store(a_panel);
    b_share.store(b_panel);
    __syncthreads();
    a_share.fetch(a, top, rows, k + kProductDepth, end, inner);
    b_share.fetch(b, left, columns, k + kProductDepth, end, inner);
    multiply_panels(a_panel, b_panel, sums);
    __syncthreads();
  }
#pragma unroll
  for (int cell = 0; cell < kPatch * kPatch; ++cell) {
    const Count i = top + threadIdx.x % kPatchesAcross + cell % kPatch * kPatchesAcross;
    const Count j = left + threadIdx.x / kPatchesAcross + cell / kPatch * kPatchesAcross;
    if (i < rows && j < columns) {
      out[(blockIdx.y * columns + j) * rows + i] = sums[cell / kPatch][cell % kPatch];
    }
  }
}

// A matrix times a vector, with a thread for each row. Without a vector, row sums.
template <typename T, bool kWeighted>
__device__ void combine_columns(const T* __restrict__ a, const T* __restrict__ x, Count rows,
                                Count inner, Count slice, T* __restrict__ out) {
  const Count i = Count{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= rows) return;
  const Count end = min((blockIdx.y + 1) * slice, inner);
  T sum = 0;
#pragma unroll 8
  for (Count k = blockIdx.y * slice; k < end; ++k)
    sum = fma(a[k * rows + i], kWeighted ? x[k] : T(1), sum);
  out[blockIdx.y * rows + i] = sum;
}

// A transposed matrix times a vector, with a warp for each column. Without a vector, column sums.
template <typename T, bool kWeighted>
__device__ void dot_columns(const T* __restrict__ a, const T* __restrict__ x, Count columns,
                            Count inner, Count slice, T* __restrict__ out) {
  const Count j = Count{blockIdx.x} * kWarps + warp_index();
  if (j >= columns) return;
  const Count end = min((blockIdx.y + 1) * slice, inner);
  T sum = 0;
#pragma unroll 8
  for (Count k = blockIdx.y * slice + lane_index(); k < end; k += 32) {
    sum = fma(a[j * inner + k], kWeighted ? x[k] : T(1), sum);
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(kWholeWarp, sum, distance);
  }
  if (lane_index() == 0) out[blockIdx.y * columns + j] = sum;
}

}  // namespace cudr::algorithm
