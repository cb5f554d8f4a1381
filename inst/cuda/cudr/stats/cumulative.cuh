// cumsum() and its kin as associative operations, so that a thread and a whole grid can share them.
// lift() makes a state of one element, join() joins two neighbouring runs, and value() reads one.
#pragma once

#include "common.cuh"

namespace cudr::stats {

// R accumulates in extended precision. Carrying each addition's rounding error does as well.
template <typename T>
struct Cumsum {
  using Value = T;
  struct State {
    T sum, error;
  };
  static __device__ State identity() { return {0, 0}; }
  static __device__ State lift(T x) { return {x, T(-0.0)}; }
  static __device__ State join(State a, State b) {
    const T sum = a.sum + b.sum;
    const T from_b = sum - a.sum;
    return {sum, a.error + (b.error + ((a.sum - (sum - from_b)) + (b.sum - from_b)))};
  }
  static __device__ T value(State s) { return is_finite(s.sum) ? s.sum + s.error : s.sum; }
  static __device__ bool overflows(State, T) { return false; }
};

// Everything after an NA or an overflow is NA, so a run remembers its extreme partial sums.
template <>
struct Cumsum<int> {
  using Value = int;
  struct State {
    Count sum, low, high;
  };
  static __device__ State identity() { return {0, 0, 0}; }
  static __device__ State lift(int x) { return {x, x, is_na(x) ? Count{1} << 62 : x}; }
  static __device__ State join(State a, State b) {
    return {a.sum + b.sum, min(a.low, a.sum + b.low), max(a.high, a.sum + b.high)};
  }
  static __device__ bool is_valid(State s) {
    return s.low >= -kMaxInteger && s.high <= kMaxInteger;
  }
  static __device__ int value(State s) { return is_valid(s) ? int(s.sum) : kNa; }
  static __device__ bool overflows(State before, int x) {
    return is_valid(before) && !is_na(x) && !is_valid(join(before, lift(x)));
  }
};

// The exponent is kept apart, or a run could overflow where the running product does not.
template <typename T>
struct Cumprod {
  using Value = T;
  struct State {
    double fraction;
    Count exponent;
  };
  static __device__ State identity() { return {1, 0}; }
  static __device__ State lift(double x) {
    int exponent = 0;
    const double fraction = is_finite(x) ? frexp(x, &exponent) : x;
    return {fraction, exponent};
  }
  static __device__ State join(State a, State b) {
    const State product = lift(a.fraction * b.fraction);
    return {product.fraction, product.exponent + a.exponent + b.exponent};
  }
  static __device__ T value(State s) {
    return T(ldexp(s.fraction, int(max(Count{-4096}, min(s.exponent, Count{4096})))));
  }
  static __device__ bool overflows(State, T) { return false; }
};

template <typename T, bool kLargest>
struct CumulativeExtreme {
  using Value = T;
  using State = T;
  static __device__ T identity() { return kLargest ? -largest(T()) : largest(T()); }
  static __device__ T lift(T x) { return x; }
  static __device__ T join(T a, T b) {
    return is_na(a) || (!is_na(b) && (kLargest ? a > b : a < b)) ? a : b;
  }
  static __device__ T value(T extreme) { return extreme; }
  static __device__ bool overflows(T, T) { return false; }

 private:
  static __device__ T largest(int) { return kMaxInteger; }
  static __device__ T largest(double) { return infinity<T>(); }
};

template <typename T>
using Cummax = CumulativeExtreme<T, true>;
template <typename T>
using Cummin = CumulativeExtreme<T, false>;

// Scans in place, carrying on from `state`. Returns whether an integer sum overflowed.
template <typename Op, typename Vector>
__device__ bool accumulate(Vector x, Count n, typename Op::State state = Op::identity()) {
  bool overflowed = false;
  for (Count i = 0; i < n; ++i) {
    overflowed |= Op::overflows(state, x[i]);
    state = Op::join(state, Op::lift(x[i]));
    x[i] = Op::value(state);
  }
  return overflowed;
}

}  // namespace cudr::stats
