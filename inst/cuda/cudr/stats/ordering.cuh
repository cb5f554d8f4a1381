// Sorting and selection by one thread, over anything that can be indexed from 0.
#pragma once

#include "sort_key.cuh"

namespace cudr::stats {

template <typename Vector>
__device__ void exchange(Vector x, Count i, Count j) {
  const auto held = x[i];
  x[i] = x[j];
  x[j] = held;
}

// Batcher's merge exchange. Which pairs it compares depends only on n, so the threads of a warp
// stay in step and their accesses coalesce.
template <typename Vector, typename Precedes>
__device__ void sort_by(Vector x, Count n, Precedes precedes) {
  Count top = 1;
  while (2 * top < n) top *= 2;
  for (Count bit = top; bit > 0; bit /= 2) {
    for (Count next = top, wanted = 0, gap = bit; gap > 0;
         gap = next - bit, next /= 2, wanted = bit) {
      // Visits the i with (i & bit) == wanted.
      for (Count i = wanted; i + gap < n; i = (((i | bit) + 1) & ~bit) | wanted) {
        if (precedes(x[i + gap], x[i])) exchange(x, i, i + gap);
      }
    }
  }
}

// Moves the missing values to the end, and returns how many others there are.
template <typename Vector>
__device__ Count set_missing_aside(Vector x, Count n) {
  Count present = 0;
  for (Count i = 0; i < n; ++i) {
    if (is_na(x[i])) continue;
    if (present != i) exchange(x, present, i);
    ++present;
  }
  return present;
}

struct ByValue {
  bool decreasing;

  template <typename T>
  __device__ bool operator()(T a, T b) const {
    return decreasing ? b < a : a < b;
  }
};

// Leaves the missing values at the end, and returns how many others there are.
template <typename Vector>
__device__ Count sort(Vector x, Count n, bool decreasing) {
  const Count present = set_missing_aside(x, n);
  sort_by(x, present, ByValue{decreasing});
  return present;
}

template <typename Positions, typename Vector>
__device__ void order(Positions out, Vector x, Count n, bool decreasing, bool na_first) {
  for (Count i = 0; i < n; ++i) out[i] = int(i + 1);
  sort_by(out, n, [=](int a, int b) {
    const auto key_a = sort_key(x[a - 1], decreasing, na_first);
    const auto key_b = sort_key(x[b - 1], decreasing, na_first);
    return key_a < key_b || (key_a == key_b && a < b);
  });
}

// Puts at `rank` what a sort would, with nothing larger before it and nothing smaller after.
// x has no missing values.
template <typename Vector>
__device__ void select(Vector x, Count n, Count rank) {
  // Scattered pivots keep the time linear on data that has a pattern.
  unsigned long long scatter = 0;
  for (Count low = 0, high = n - 1; low < high;) {
    scatter += 0x9e3779b97f4a7c15ULL;
    const auto pivot = x[low + Count(__umul64hi(scatter, high - low + 1))];
    Count i = low;
    Count j = high;
    while (i <= j) {
      while (x[i] < pivot) ++i;
      while (pivot < x[j]) --j;
      if (i <= j) exchange(x, i++, j--);
    }
    if (j < rank) low = i;
    if (rank < i) high = j;
  }
}

// R's default quantile. Rearranges x, which has no missing values.
template <typename Vector>
__device__ double quantile(Vector x, Count n, double p) {
  if (n == 0 || any_nan(p)) return na_double();
  const double place = 1 + double(n - 1) * fmin(fmax(p, 0.0), 1.0);
  const Count rank = Count(place) - 1;
  const double weight = place - floor(place);
  select(x, n, rank);
  if (weight == 0) return x[rank];
  auto above = x[rank + 1];
  for (Count i = rank + 2; i < n; ++i) above = x[i] < above ? x[i] : above;
  return above == x[rank] ? above : (1 - weight) * x[rank] + weight * above;
}

}  // namespace cudr::stats
