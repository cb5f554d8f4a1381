// Sparse matrices, kept as lines: line k has the entries from starts[k] to below starts[k + 1], and
// each entry has a value and its place along the line.
#pragma once

#include "block.cuh"

namespace cudr::algorithm {

__device__ inline Count thread_position() { return Count{blockIdx.x} * kThreads + threadIdx.x; }

// Sets *is_broken if a line or an entry lies outside the matrix.
template <typename = void>
__device__ void check_lines(const int* starts, Count lines, const int* places, Count entries,
                            Count line_length, unsigned* is_broken) {
  const Count k = thread_position();
  const bool has_bad_start = k < lines && starts[k] > starts[k + 1];
  const bool has_bad_ends = k == 0 && (starts[0] != 0 || starts[lines] != entries);
  const bool has_bad_place = k < entries && (places[k] < 0 || places[k] >= line_length);
  if (has_bad_start || has_bad_ends || has_bad_place) atomicOr(is_broken, 1U);
}

// The first of `count` positions at which `is_past` holds, which it then does to the end.
template <typename Test>
__device__ int first_past(int count, Test is_past) {
  int low = 0;
  while (low < count) {
    const int middle = low + (count - low) / 2;
    is_past(middle) ? count = middle : low = middle + 1;
  }
  return low;
}

// The pattern of the lines that cross the given ones. `order` sorts the entries by their places,
// and counts from 1.
template <typename = void>
__device__ void cross_lines(const int* starts, Count lines, const int* places, const int* order,
                            Count entries, Count line_length, int* new_starts, int* new_places) {
  const Count k = thread_position();
  if (k <= line_length)
    new_starts[k] = first_past(int(entries), [=](int e) { return places[order[e] - 1] >= k; });
  if (k >= entries) return;
  const int entry = order[k] - 1;
  new_places[k] = first_past(int(lines), [=](int line) { return starts[line + 1] > entry; });
}

template <typename = void>
__device__ void reorder_entries(const double* values, const int* order, Count entries,
                                double* out) {
  const Count k = thread_position();
  if (k < entries) out[k] = values[order[k] - 1];
}

// Gives each entry the factor of its line, or of its place.
template <bool kByLine>
__device__ void spread_over_entries(const int* starts, Count lines, const int* places,
                                    Count entries, const double* factors, double* out) {
  const Count k = thread_position();
  if (k >= entries) return;
  const int which =
      kByLine ? first_past(int(lines), [=](int line) { return starts[line + 1] > k; }) : places[k];
  out[k] = factors[which];
}

// The sum over each `width` neighbouring lanes, in the first of them.
__device__ inline double sum_lanes(double sum, int width) {
  for (int distance = width / 2; distance > 0; distance /= 2)
    sum += __shfl_down_sync(kWholeWarp, sum, distance);
  return sum;
}

// The product of each line with each dense vector, or its sum if there are none. `width` lanes
// share a line, unless it is so long that the whole block does. No sum is made with atomics, so
// every run adds in the same order.
template <bool kHasVectors>
__device__ void multiply_lines(const int* __restrict__ starts, Count lines,
                               const int* __restrict__ places, const double* __restrict__ values,
                               int width, const double* __restrict__ dense, Count vectors,
                               Count element_step, Count vector_step, double* __restrict__ out,
                               Count out_line_step, Count out_vector_step) {
  __shared__ double warp_sums[kWarps];
  const int block_lines = kThreads / width;
  const Count first_line = Count{blockIdx.x} * block_lines;
  const auto is_long = [=](Count line) {
    return line < lines && starts[line + 1] - starts[line] > kMostEntriesForLane * width;
  };
  const Count own_line = first_line + threadIdx.x / width;
  const int member = int(threadIdx.x) % width;
  const bool is_left_to_block = is_long(own_line);
  const bool has_own_line = own_line < lines && !is_left_to_block;
  const bool has_long_lines = __syncthreads_or(is_left_to_block);
  for (Count vector = blockIdx.y; vector < vectors; vector += gridDim.y) {
    const auto part_of = [=](Count line, int first, int step) {
      double sum = 0;
      for (Count k = Count{starts[line]} + first, end = starts[line + 1]; k < end; k += step) {
        sum += kHasVectors ? values[k] * dense[places[k] * element_step + vector * vector_step]
                           : values[k];
      }
      return sum;
    };
    double* sums = out + vector * out_vector_step;
    const double own_sum = sum_lanes(has_own_line ? part_of(own_line, member, width) : 0, width);
    if (has_own_line && member == 0) sums[own_line * out_line_step] = own_sum;
    for (Count line = first_line; has_long_lines && line < first_line + block_lines; ++line) {
      if (!is_long(line)) continue;
      const double warp_sum = sum_lanes(part_of(line, int(threadIdx.x), kThreads), 32);
      if (lane_index() == 0) warp_sums[warp_index()] = warp_sum;
      __syncthreads();
      if (threadIdx.x == 0) {
        double sum = 0;
        for (const double part : warp_sums) sum += part;
        sums[line * out_line_step] = sum;
      }
      __syncthreads();
    }
  }
}

}  // namespace cudr::algorithm
