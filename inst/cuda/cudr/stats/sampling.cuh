// sample() by one thread. Positions count from 1.
#pragma once

#include "random.cuh"

namespace cudr::stats {

// The first `size` of n places get distinct positions, by Fisher and Yates's shuffle.
template <typename Positions>
__device__ void shuffle(Random random, Positions out, Count n, Count size) {
  for (Count i = 0; i < n; ++i) out[i] = int(i + 1);
  for (Count i = 0; i < size; ++i) {
    const Count j = i + random.below(n - i);
    const int drawn = out[j];
    out[j] = out[i];
    out[i] = drawn;
  }
}

// The same without room for all n, for when `size` is a small part of it.
template <typename Positions>
__device__ void draw_distinct(Random random, Positions out, Count n, Count size) {
  for (Count i = 0; i < size;) {
    const int drawn = int(random.below(n) + 1);
    bool is_new = true;
    for (Count j = 0; j < i; ++j) is_new &= out[j] != drawn;
    if (is_new) out[i++] = drawn;
  }
}

// Zeroes the weight of each position that it draws.
template <typename Positions, typename Weights>
__device__ void draw_weighted_distinct(Random random, Positions out, Weights weights, Count n,
                                       Count size) {
  for (Count i = 0; i < size; ++i) {
    double total = 0;
    for (Count j = 0; j < n; ++j) total += weights[j];
    double left = random.uniform() * total;
    Count drawn = 0;
    for (Count j = 0; j < n && left >= 0; ++j) {
      if (weights[j] > 0) drawn = j;
      left -= weights[j];
    }
    weights[drawn] = 0;
    out[i] = int(drawn + 1);
  }
}

// Plain sums, since they never decrease and a weight of zero adds nothing.
template <typename Weights>
__device__ void add_up(Weights weights, Count n) {
  for (Count i = 1; i < n; ++i) weights[i] += weights[i - 1];
}

}  // namespace cudr::stats
