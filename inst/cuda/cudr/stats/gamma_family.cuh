// Densities that involve the gamma function. With large parameters the textbook formulas subtract
// huge logarithms, so all of these go through one saddle-point form of the Poisson density.
#pragma once

#include "../report.h"
#include "common.cuh"

namespace cudr::stats {

// Above this, five terms of Stirling's series reach double precision.
constexpr double kStirlingFrom = 15;

// lgamma(n + 1) less Stirling's approximation to it.
__device__ inline double stirling_remainder(double n) {
  const double r = 1 / (n * n);
  return (1. / 12 - r * (1. / 360 - r * (1. / 1260 - r * (1. / 1680 - r * (1. / 1188))))) / n;
}

// x log(x / mean) + mean - x, which cancels where x is near the mean.
__device__ inline double half_deviance(double x, double mean) {
  const double v = (0.5 * x - 0.5 * mean) / (0.5 * x + 0.5 * mean);
  if (fabs(v) >= 0.125) {
    const double ratio = x / mean;
    return x * (is_finite(ratio) ? log(ratio) : log(x) - log(mean)) + (mean - x);
  }
  // log(x / mean) is 2 atanh(v); this sums the terms of its series after the first.
  double series = 0;
#pragma unroll
  for (int k = 19; k >= 3; k -= 2) series = (series + 1.0 / k) * (v * v);
  return (x - mean) * v + x * (2 * v * series);
}

// log(mean^x exp(-mean) / gamma(x + 1)) for finite x >= 0, whole or not.
__device__ inline double log_poisson(double x, double mean) {
  if (x == 0) return -mean;
  if (mean == 0 || mean == infinity()) return -infinity();
  if (x <= kStirlingFrom) return x * log(mean) - mean - lgamma(x + 1);
  return -(stirling_remainder(x) + half_deviance(x, mean) + kLogRootTwoPi + 0.5 * log(x));
}

// Successes and failures are independent Poisson counts, given their total.
__device__ inline double log_binomial(double successes, double failures, double p) {
  if (successes == 0) return failures == 0 ? 0 : failures * log1p(-p);
  if (failures == 0) return successes * log(p);
  const double n = successes + failures;
  return log_poisson(successes, n * p) + log_poisson(failures, n * (1 - p)) - log_poisson(n, n);
}

template <typename Thread>
__device__ double as_count(Thread& thread, double x) {
  thread.warn(is_fractional(x), kNonInteger);
  return x;
}

__device__ inline double dpois(double x, double lambda, bool give_log) {
  if (any_nan(x, lambda)) return x + lambda;
  if (lambda < 0) return not_a_number();
  if (x < 0 || !is_finite(x) || is_fractional(x)) return zero(give_log);
  return from_log(log_poisson(rint(x), lambda), give_log);
}

__device__ inline double dbinom(double x, double size, double prob, bool give_log) {
  if (any_nan(x, size, prob)) return x + size + prob;
  if (prob < 0 || prob > 1 || size < 0 || is_fractional(size)) return not_a_number();
  if (x < 0 || !is_finite(x) || is_fractional(x) || rint(x) > rint(size)) return zero(give_log);
  if (prob == 0 || prob == 1) {
    return rint(x) == (prob == 0 ? 0 : rint(size)) ? from_log(0.0, give_log) : zero(give_log);
  }
  if (!is_finite(size)) return zero(give_log);
  return from_log(log_binomial(rint(x), rint(size) - rint(x), prob), give_log);
}

__device__ inline double dgamma(double x, double shape, double scale, bool give_log) {
  if (any_nan(x, shape, scale)) return x + shape + scale;
  if (shape < 0 || scale <= 0) return not_a_number();
  if (x < 0) return zero(give_log);
  if (shape == 0) return point_mass(x == 0, give_log);
  if (x == 0) return shape == 1 ? from_log(-log(scale), give_log) : point_mass(shape < 1, give_log);
  if (!is_finite(x) || !is_finite(shape) || !is_finite(scale)) return zero(give_log);
  if (shape > kStirlingFrom) {
    return from_log(log_poisson(shape - 1, x / scale) - log(scale), give_log);
  }
  const double log_scale = log(scale);
  return from_log((shape - 1) * (log(x) - log_scale) - x / scale - lgamma(shape) - log_scale,
                  give_log);
}

// Whether a beta distribution with a zero or infinite shape has mass at x.
__device__ inline bool is_beta_atom(double x, double a, double b) {
  if (a == 0 && b == 0) return x == 0 || x == 1;
  if (a == infinity() && b == infinity()) return x == 0.5;
  return x == (a < b ? 0 : 1);
}

__device__ inline double dbeta(double x, double a, double b, bool give_log) {
  if (any_nan(x, a, b)) return x + a + b;
  if (a < 0 || b < 0) return not_a_number();
  if (x < 0 || x > 1) return zero(give_log);
  if (a == 0 || b == 0 || !is_finite(a) || !is_finite(b)) {
    return point_mass(is_beta_atom(x, a, b), give_log);
  }
  if (x == 0 || x == 1) {
    const double near = x == 0 ? a : b;
    const double far = x == 0 ? b : a;
    return near == 1 ? from_log(log(far), give_log) : point_mass(near < 1, give_log);
  }
  if (a + b <= 2 * kStirlingFrom) {
    const double log_beta = lgamma(a) + lgamma(b) - lgamma(a + b);
    return from_log((a - 1) * log(x) + (b - 1) * log1p(-x) - log_beta, give_log);
  }
  const double log_factor = log(fmin(a, b)) - log1p(fmin(a, b) / fmax(a, b));
  return from_log(log_binomial(a, b, x) + log_factor - log(x) - log1p(-x), give_log);
}

// The log density of Student's t at zero.
__device__ inline double log_t_peak(double df) {
  const double h = 0.5 * df;
  if (h <= kStirlingFrom) return lgamma(h + 0.5) - lgamma(h) - 0.5 * log(df * kPi);
  return (h * log1p(1 / df) - 0.5) + (stirling_remainder(h + 0.5) - stirling_remainder(h)) -
         kLogRootTwoPi;
}

__device__ inline double dt(double x, double df, bool give_log) {
  if (any_nan(x, df)) return x + df;
  if (df <= 0) return not_a_number();
  if (df == infinity()) return from_log(-(kLogRootTwoPi + 0.5 * x * x), give_log);
  const double ratio = x * x / df;
  const double log_kernel = is_finite(ratio) ? log1p(ratio) : 2 * log(fabs(x)) - log(df);
  return from_log(log_t_peak(df) - 0.5 * (df + 1) * log_kernel, give_log);
}

}  // namespace cudr::stats
