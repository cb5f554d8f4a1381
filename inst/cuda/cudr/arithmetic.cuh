// R's arithmetic. Logical and integer values are `int`, with the lowest for NA.
#pragma once

#include "complex/number.cuh"
#include "precise.cuh"
#include "thread.cuh"
#include "values.cuh"

namespace cudr {

constexpr Index kMissingIndex = 1LL << 61;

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

// The last element of from:to. R forgives an end that falls short by a rounding error.
__device__ inline Index range_end(double from, double to) {
  return to_index(from <= to ? floor(to + 0x1p-23) : ceil(to - 0x1p-23));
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

// R's long double has 64 bits on x86, and 113 on Linux for arm64.
#ifdef CUDR_QUAD_LONG_DOUBLE
constexpr bool kLongDoubleIsQuad = true;
#else
constexpr bool kLongDoubleIsQuad = false;
#endif

// Up to here, R works out quotients in long double.
constexpr double kLongDoubleWholes = kLongDoubleIsQuad ? 0x1p112 : 0x1p63;

// What a long double keeps of the error `lost` in the double `head`. That rounding decides such
// cases as 819.7 %/% 0.1 in R.
__device__ inline double kept_in_long_double(double head, double lost) {
  // Just below a power of two, its bits reach one place lower.
  const double inside = (lost < 0) != (head < 0) ? head * (1 - 0x1p-53) : head;
  const double power = __hiloint2double(__double2hiint(inside) & 0x7ff00000, 0);
  if constexpr (kLongDoubleIsQuad) return fabs(lost) > power * 0x1p-113 ? lost : 0;
  const double rounder = power * 0x1.8p-11;
  return (lost + rounder) - rounder;
}

// a - q * b
__device__ inline double remainder_after(double a, double q, double b) {
  const double product = q * b;
  if (!is_finite(product)) return fma(-q, b, a);
  return (a - product) - kept_in_long_double(product, fma(q, b, -product));
}
__device__ inline float remainder_after(float a, float q, float b) { return fma(-q, b, a); }

template <typename T>
__device__ bool have_opposite_signs(T a, T b) {
  return a != 0 && (a < 0) != (b < 0);
}

template <typename T>
__device__ T modulo(Thread& thread, T a, T b) {
  if (b == 0) return T(not_a_number());
  if (fabs(a) < fabs(b)) {
    if (!have_opposite_signs(a, b)) return a;
    if (fabs(b) > T(kLongDoubleWholes)) return a + b;
    if constexpr (sizeof(T) < sizeof(double)) return a + b;
    const double kept = kept_in_long_double(a + b, lost_in_sum(b, a, a + b));
    return a + b == b && kept == 0 ? T(0) : T((a + b) + kept);
  }
  const T q = floor(a / b);
  const bool is_huge = is_finite(q) && fabs(q) > T(kLongDoubleWholes);
  thread.warn(is_huge, kModulus);
  T rest = remainder_after(a, q, b);
  if (fabs(rest) >= fabs(b)) {
    rest = sizeof(T) < sizeof(double) || kLongDoubleIsQuad
               ? fmod(a, b)
               : remainder_after(rest, floor(rest / b), b);
  }
  return have_opposite_signs(rest, b) ? rest + b : rest;
}

template <typename T>
__device__ T divide(T a, T b) {
  const T q = a / b;
  if (!(fabs(q) <= T(kLongDoubleWholes))) return q;
  if (fabs(q) < 1) return have_opposite_signs(a, b) ? T(-1) : T(0);
  const T whole = floor(q);
  return whole + floor(remainder_after(a, whole, b) / b);
}

template <typename T>
__device__ T square(T x) {
  return x * x;
}

// Each product's error is carried along, so the power is rounded only once.
template <typename T>
__device__ T small_power(T x, int exponent) {
  T head = x * x, tail = fma(x, x, -head);
#pragma unroll
  for (int k = 2; k < exponent; ++k) {
    const T product = head * x;
    tail = fma(tail, x, fma(head, x, -product));
    head = product;
  }
  return is_finite(head) ? head + tail : head;
}

// Whether it fits in 12 bits or is whole.
__device__ inline bool is_round(float x) {
  return (__float_as_int(x) & 0xfff) == 0 || x == floor(x);
}

// `x` is positive and finite. Doubles are slow on most GPUs, so floats use them only for round
// numbers, whose power may be a float.
__device__ inline double power_of_positive(double x, double y) { return precise_power(x, y); }
__device__ inline float power_of_positive(float x, float y) {
  return is_round(x) && is_round(y) ? float(precise_power(x, y)) : pow(x, y);
}

// The tests of `y` cost nothing where it is a constant.
template <typename T>
__device__ T power(T x, T y) {
  if (y == 2) return x * x;
  if (y == 1) return x;
  if (y == -1) return 1 / (x + 0);
  if (y == T(0.5)) return sqrt(x + 0);
  if (x == 1 || y == 0) return 1;
  if (is_na(x) || is_na(y)) return x + y;
  if (x < 0 && (is_infinite(y) || y != floor(y))) return T(not_a_number());
  const T size = fabs(x);
  const T extreme = (size == 0) == (y > 0) ? T(0) : infinity<T>();
  const T result = size == 0 || size == infinity<T>() ? extreme : power_of_positive(size, y);
  return x < 0 && y / 2 != floor(y / 2) ? -result : result;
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

// `usual` is the logarithm of a positive and finite x.
__device__ inline double with_log_limits(double x, double usual) {
  const double unusual = x == 0 ? -infinity() : x < 0 ? not_a_number() : x;
  return x > 0 && x < infinity() ? usual : unusual;
}

__device__ inline float logarithm(float x) { return log(x); }
__device__ inline double logarithm(double x) {
  return with_log_limits(x, rounded(log_in_parts(reduce_for_log(x))));
}

__device__ inline double scaled_logarithm(double x, const Pair& scale) {
  return with_log_limits(x, rounded(times(log_in_parts(reduce_for_log(x)), scale)));
}

// As in R, bases other than 2 and 10 take the ratio of two rounded logarithms.
__device__ inline double logarithm(double x, double base) {
  if (base == 2) return scaled_logarithm(x, {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56});
  if (base == 10) return scaled_logarithm(x, {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57});
  return with_log_limits(x, rounded(precise_log(x))) /
         with_log_limits(base, rounded(precise_log(base)));
}

// Only a result that is nearly whole is worth working out again in doubles.
__device__ inline float logarithm(float x, float base) {
  const float rough = base == 10 ? log10(x) : base == 2 ? log2(x) : log(x) / log(base);
  const bool is_nearly_whole = fabs(rough - rint(rough)) < 0x1p-20F * fabs(rough);
  return is_nearly_whole ? float(logarithm(double(x), double(base))) : rough;
}

template <int kBase, typename T>
__device__ T logarithm_in(T x) {
  return logarithm(x, T(kBase));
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

// Atomics on one cell queue up, so neighbouring lanes with the same cell add their values first.
// True for the lanes that are left with something to add.
template <typename T>
__device__ bool gather_runs(const T* cell, T& value) {
  constexpr unsigned kAll = 0xffffffffU;
  constexpr int kMostRuns = 24;
  if (__activemask() != kAll) return true;
  const auto mine = reinterpret_cast<Word>(cell);
  const unsigned starts = __ballot_sync(kAll, __shfl_up_sync(kAll, mine, 1) != mine) | 1U;
  if (__popc(starts) > kMostRuns) return true;
  const unsigned lane = thread_rank() % 32;
  const int followers = __ffs(int((starts >> 1 | 1U << 31) >> lane)) - 1;
  for (int distance = 1; __any_sync(kAll, distance <= followers); distance *= 2) {
    const T other = __shfl_down_sync(kAll, value, distance);
    if (distance <= followers) value += other;
  }
  return (starts >> lane & 1U) != 0;
}

template <typename T>
__device__ void add_atomically(T* cell, T value) {
#if __CUDA_ARCH__ < 600
  update(cell, value, [](T a, T b) { return a + b; });
#else
  atomicAdd(cell, value);
#endif
}

template <typename T>
__device__ void increment_real(T* cell, T value) {
  if (gather_runs(cell, value)) add_atomically(cell, value);
}

__device__ inline void increment_real(Complex* cell, Complex value) {
  increment_real(&cell->real, value.real);
  increment_real(&cell->imaginary, value.imaginary);
}

__device__ inline bool sum_fits(int a, int b) {
  return Word(Index(a) + b + 2147483647) <= 4294967294ULL;
}

// False on an overflow, since whether R meets one depends on the order. Adding to a cell that has
// just turned NA spoils it for a moment, which others could take for an overflow. So where a value
// may be NA, `marks` has a bit for each cell, which is set before the cell turns.
__device__ inline bool increment(int* cells, Index k, int value, Word* marks) {
  // This read is meant to race. In global memory, saying so would bypass the cache.
  if ((__isShared(cells) ? *static_cast<volatile int*>(cells + k) : cells[k]) == kNa) return true;
  const Word bit = Word{1} << k % 64;
  if (marks != nullptr && value == kNa) {
    atomicOr(marks + k / 64, bit);
    __threadfence();
  }
  const int old = value == kNa ? kNa : atomicAdd(cells + k, value);
  if (old == kNa) atomicExch(cells + k, kNa);
  if (old == kNa || sum_fits(old, value)) return true;
  __threadfence();
  return marks != nullptr && (atomicOr(marks + k / 64, Word{0}) & bit) != 0;
}

// The same, more slowly, for cells that may be assigned afresh and so would outlive their marks.
__device__ inline bool increment(int* cells, Index k, int value) {
  bool fits = true;
  update(cells + k, value, [&fits](int a, int b) {
    const bool is_missing = a == kNa || b == kNa;
    fits = is_missing || sum_fits(a, b);
    return is_missing ? kNa : fits ? a + b : a;
  });
  return fits;
}

// A block's own totals of the increments to a short vector. All its threads call both functions.
template <typename T>
struct Tally {
  __device__ T* start(Index length) {
    for (unsigned k = thread_rank(); k < length; k += block_size()) cells[k] = 0;
    __syncthreads();
    return cells;
  }

  __device__ void add_to(T* target, Index length, Word* marks, const Thread& thread, int overflow) {
    __syncthreads();
    for (unsigned k = thread_rank(); k < length; k += block_size()) {
      if (cells[k] != 0 && !add(target, k, cells[k], marks)) thread.fail(overflow);
    }
  }

  T cells[kTallyCells];

 private:
  static __device__ bool add(int* target, Index k, int value, Word* marks) {
    return increment(target, k, value, marks);
  }
  template <typename Real>
  static __device__ bool add(Real* target, Index k, Real value, Word*) {
    increment_real(target + k, value);
    return true;
  }
};

}  // namespace cudr
