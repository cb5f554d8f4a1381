// R's arithmetic. Logical and integer values are `int`, with the lowest for NA.
#pragma once

#include "thread.cuh"

namespace cudr {

constexpr int kNa = -2147483647 - 1;
constexpr Index kMissingIndex = 1LL << 61;
constexpr int kFloatNaBits = 0x7fc007a2;

__device__ inline double from_bits(Word bits) { return __longlong_as_double(Index(bits)); }
__device__ inline double infinity() { return from_bits(0x7ff0000000000000ULL); }
__device__ inline double not_a_number() { return from_bits(0x7ff8000000000000ULL); }
__device__ inline double na_double() { return from_bits(0x7ff80000000007a2ULL); }
__device__ inline float na_float() { return __int_as_float(kFloatNaBits); }

__device__ inline bool is_na(int x) { return x == kNa; }
__device__ inline bool is_na(float x) { return x != x; }
__device__ inline bool is_na(double x) { return x != x; }

__device__ inline bool is_nan(int) { return false; }
__device__ inline bool is_nan(float x) {
  return x != x && (__float_as_int(x) & 0x7fffffff) != kFloatNaBits;
}
__device__ inline bool is_nan(double x) { return x != x && __double2loint(x) != 1954; }

template <typename T>
__device__ bool is_true(T x) {
  return x != 0 && !is_na(x);
}

__device__ inline bool is_finite(int x) { return x != kNa; }
__device__ inline bool is_finite(double x) { return fabs(x) < infinity(); }
__device__ inline bool is_infinite(double x) { return fabs(x) == infinity(); }

// Coercion

__device__ inline double to_double(int x) { return x == kNa ? na_double() : double(x); }
__device__ inline double to_double(float x) {
  return __float_as_int(x) == kFloatNaBits ? na_double() : double(x);
}
__device__ inline float to_float(int x) { return x == kNa ? na_float() : float(x); }
__device__ inline float to_float(double x) {
  return is_na(x) && !is_nan(x) ? na_float() : float(x);
}

__device__ inline int to_logical(Index x) { return x != 0; }
template <typename T>
__device__ int to_logical(T x) {
  return is_na(x) ? kNa : int(x != 0);
}

__device__ inline int to_integer(Thread& thread, double x) {
  thread.warn(fabs(x) >= 2147483648.0, kCoercion);
  return fabs(x) < 2147483648.0 ? int(x) : kNa;
}

__device__ inline Index to_index(int x) { return x == kNa ? kMissingIndex : x; }
__device__ inline Index to_index(double x) {
  if (fabs(x) < double(kMissingIndex)) return Index(x);
  return x < 0 && x > -infinity() ? -kMissingIndex : kMissingIndex;
}

// Integers

__device__ inline int narrow(Thread& thread, Index wide, bool missing) {
  const bool overflows = Word(wide + 2147483647) > 4294967294ULL;
  thread.warn(overflows && !missing, kOverflow);
  return overflows || missing ? kNa : int(wide);
}

__device__ inline int add(Thread& thread, int a, int b) {
  return narrow(thread, Index(a) + b, a == kNa || b == kNa);
}
__device__ inline int subtract(Thread& thread, int a, int b) {
  return narrow(thread, Index(a) - b, a == kNa || b == kNa);
}
__device__ inline int multiply(Thread& thread, int a, int b) {
  return narrow(thread, Index(a) * b, a == kNa || b == kNa);
}

// NA is its own negative in two's complement.
__device__ inline int negate(int x) { return int(0U - unsigned(x)); }
__device__ inline int absolute(int x) { return x < 0 ? negate(x) : x; }

__device__ inline int modulo(int a, int b) {
  if (a == kNa || b == kNa || b == 0) return kNa;
  const int rest = a % b;
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

__device__ inline int divide(int a, int b) {
  if (a == kNa || b == kNa || b == 0) return kNa;
  return a / b - int(a % b != 0 && (a ^ b) < 0);
}

// Real numbers

// a - q * b is exact in a fused multiply-add, which stands in for R's long double.
template <typename T>
__device__ T modulo(Thread& thread, T a, T b) {
  if (b == 0) return T(not_a_number());
  if (is_infinite(b) && is_finite(a)) return a != 0 && (a < 0) != (b < 0) ? b : a;
  const T q = floor(a / b);
  const bool is_huge = is_finite(q) && fabs(q) > T(0x1p52);
  thread.warn(is_huge, kModulus);
  const T rest = is_huge ? fmod(a, b) : fma(-q, b, a);
  if (rest != 0 && (rest < 0) != (b < 0)) return rest + b == b ? T(0) : rest + b;
  return rest == b ? T(0) : rest;
}

template <typename T>
__device__ T divide(T a, T b) {
  const T q = a / b;
  if (!(fabs(q) <= T(0x1p52))) return q;
  if (fabs(q) < 1) return a != 0 && (a < 0) != (b < 0) ? T(-1) : T(0);
  const T whole = floor(q);
  return whole + floor(fma(-whole, b, a) / b);
}

template <typename T>
__device__ T square(T x) {
  return x * x;
}

template <typename T>
__device__ T power(T x, T y) {
  if (y == 2) return x * x;
  if (x == 1 || y == 0) return 1;
  if (is_na(x) || is_na(y)) return x + y;
  if (x == 0) return y > 0 ? T(0) : T(infinity());
  if (x < 0 && (is_infinite(y) || y != floor(y))) return T(not_a_number());
  if (is_infinite(x) && y < 0) return 0;
  // pow() may be an ulp or two off, which shows where the true power is a whole number.
  const T result = pow(x, y);
  if (x != floor(x) || y != floor(y) || y < 0 || y > 64 || !(fabs(result) <= T(0x1p53))) {
    return result;
  }
  T exact = 1;
  for (int k = int(y); k > 0; --k) exact *= x;
  return exact;
}

// A maths function's result. As in R, NA stays NA, and a new NaN is worth a warning.
template <typename T>
__device__ T checked(Thread& thread, T result, T x) {
  thread.warn(is_na(result) && !is_na(x), kNanProduced);
  return is_na(x) ? x : result;
}

template <typename T>
__device__ T sign(T x) {
  return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? T(0) : x;
}

template <typename T>
__device__ T logarithm(T x, T base) {
  return base == 10 ? log10(x) : base == 2 ? log2(x) : log(x) / log(base);
}

template <typename T>
__device__ T pair_max(T a, T b) {
  return is_na(b) || (b > a && !is_na(a)) ? b : a;
}

template <typename T>
__device__ T pair_min(T a, T b) {
  return is_na(b) || (b < a && !is_na(a)) ? b : a;
}

// Logic in three values

template <typename T>
__device__ int compared(bool result, T a, T b) {
  return is_na(a) || is_na(b) ? kNa : int(result);
}

__device__ inline int logical_not(int x) { return x == kNa ? kNa : int(x == 0); }
__device__ inline int logical_and(int a, int b) {
  return a == 0 || b == 0 ? 0 : a == kNa || b == kNa ? kNa : 1;
}
__device__ inline int logical_or(int a, int b) {
  return is_true(a) || is_true(b) ? 1 : a == kNa || b == kNa ? kNa : 0;
}

// Updates that other threads may be making too

template <typename T, typename Bits, typename Rule>
__device__ void update_bits(Bits* cell, T value, Rule rule) {
  for (Bits seen = atomicOr(cell, Bits{0}), old = ~seen; old != seen;) {
    old = seen;
    T current;
    memcpy(&current, &old, sizeof old);
    current = rule(current, value);
    Bits next;
    memcpy(&next, &current, sizeof next);
    if (next != old) seen = atomicCAS(cell, old, next);
  }
}

template <typename T, typename Rule>
__device__ void update(T* cell, T value, Rule rule) {
  if constexpr (sizeof(T) == sizeof(Word)) {
    update_bits(reinterpret_cast<Word*>(cell), value, rule);
  } else {
    update_bits(reinterpret_cast<unsigned*>(cell), value, rule);
  }
}

template <typename T>
__device__ void increment_real(T* cell, T value) {
#if __CUDA_ARCH__ < 600
  update(cell, value, [](T a, T b) { return a + b; });
#else
  atomicAdd(cell, value);
#endif
}

// False on an overflow, since whether R meets one depends on the order.
__device__ inline bool increment(int* cell, int value) {
  const int old = value == kNa ? kNa : atomicAdd(cell, value);
  if (old == kNa) atomicExch(cell, kNa);
  return old == kNa || Word(Index(old) + value + 2147483647) <= 4294967294ULL;
}

// A block's own totals of the increments to a short vector. All its threads call both functions.
template <typename T>
struct Tally {
  __device__ T* start(Index length) {
    for (unsigned k = thread_rank(); k < length; k += block_size()) cells[k] = 0;
    __syncthreads();
    return cells;
  }

  __device__ void add_to(T* target, Index length, const Thread& thread, int overflow) {
    __syncthreads();
    for (unsigned k = thread_rank(); k < length; k += block_size()) {
      if (cells[k] != 0) add(target + k, cells[k], thread, overflow);
    }
  }

  T cells[kTallyCells];

 private:
  static __device__ void add(int* cell, int value, const Thread& thread, int overflow) {
    if (!increment(cell, value)) thread.fail(overflow);
  }
  template <typename Real>
  static __device__ void add(Real* cell, Real value, const Thread&, int) {
    increment_real(cell, value);
  }
};

}  // namespace cudr
