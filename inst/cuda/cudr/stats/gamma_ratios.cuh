// Ratios of gamma functions, where differences of lgamma() would cancel.
#pragma once

#include "saddle_point.cuh"

namespace cudr::stats {

// lgamma(a + d) - lgamma(a) for |d| <= 1, with an error in proportion to d.
__device__ __noinline__ inline double log_rising(double a, double d) {
  if (a < kEpsilon * d) return lgamma(a + d) - lgamma(a);
  // One less than the product of the factors that take a up to Stirling's series.
  double growth = 0;
  for (; a < kStirlingFrom; a += 1) growth += d / a * (1 + growth);
  // Horner's rule gives the series at a + d together with its divided difference.
  const double u = 1 / a, w = 1 / (a + d);
  double series = 0, difference = 0;
  each_stirling_coefficient([&](double c) {
    difference = fma(difference, u * u, series);
    series = fma(series, w * w, c);
  });
  const double remainders = -d * u * w * (series + u * (u + w) * difference);
  return d * log(a + d) - log1p(growth) +
         (remainders - half_deviance_nearby(a, -d) - 0.5 * log1p(d * u));
}

__device__ inline double lbeta(double a, double b) {
  if (any_nan(a, b)) return a + b;
  const double low = fmin(a, b), high = fmax(a, b);
  if (low <= 0) return low < 0 ? not_a_number() : infinity();
  if (high == infinity()) return -infinity();
  if (high <= kStirlingFrom) return lgamma(low) + (lgamma(high) - lgamma(low + high));
  if (low <= 1) return lgamma(low) - log_rising(high, low);
  const double peaks =
      log_poisson_peak(low + high) - log_poisson_peak(high) - log_poisson_peak(low);
  return peaks - log(low) - low * log1p(high / low) - (high - 1) * log1p(low / high);
}

__device__ inline double beta(double a, double b) { return exp(lbeta(a, b)); }

}  // namespace cudr::stats
