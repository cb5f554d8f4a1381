// Binomial coefficients, n (n - 1) ... (n - k + 1) / k!, for any real n.
#pragma once

#include "../report.h"
#include "saddle_point.cuh"

namespace cudr::stats {

// Up to this many factors are multiplied out.
constexpr double kMostFactors = 29;

template <typename Thread>
__device__ double as_chosen(Thread& thread, double k) {
  thread.warn(fabs(k - rint(k)) > 1e-7, kRoundedK);
  return rint(k);
}

// The logarithm of the absolute value. k is whole.
__device__ inline double lchoose(double n, double k) {
  if (any_nan(n, k)) return n + k;
  if (k < 2) return k < 0 ? -infinity() : k == 0 ? 0 : log(fabs(n));
  if (n < 0) n = k - 1 - n;
  if (!is_fractional(n)) n = rint(n);
  if (n == infinity()) return not_a_number();
  if (n < k) {
    return is_fractional(n) ? lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) : -infinity();
  }
  // Differences of lgamma() would cancel. This is a binomial density at its mode, unweighted.
  const double few = fmin(k, n - k);
  if (few == 0) return 0;
  const double p = few / n;
  return log_binomial(few, n - few, Chance::of(p)) - few * log(p) - (n - few) * log1p(-p);
}

// k is whole.
__device__ inline double choose(double n, double k) {
  if (any_nan(n, k)) return n + k;
  if (k < 0) return 0;
  const double negative_factors = n < 0 ? k : fmax(k - 1 - floor(n), 0.0);
  const bool is_whole = !is_fractional(n);
  if (is_whole && n >= 0 && n - k < k) k = rint(n - k);
  if (k < 0) return 0;
  double result = 1;
  // A negative whole n has a shorter product too.
  if (is_whole && n < 0 && k > kMostFactors && -n - 1 <= kMostFactors) {
    const double top = rint(k - n - 1);
    result = fmod(k, 2.0) == 1 ? -1 : 1;
    k = rint(-n - 1);
    n = top;
  }
  if (k <= kMostFactors) {
    for (int j = 1; j <= k; ++j) result *= (n - j + 1) / j;
  } else {
    result = exp(lchoose(n, k));
    if (fmod(negative_factors, 2.0) == 1) result = -result;
  }
  return is_whole ? rint(result) : result;
}

template <typename Thread>
__device__ double choose(Thread& thread, double n, double k) {
  return choose(n, as_chosen(thread, k));
}

template <typename Thread>
__device__ double lchoose(Thread& thread, double n, double k) {
  return lchoose(n, as_chosen(thread, k));
}

}  // namespace cudr::stats
