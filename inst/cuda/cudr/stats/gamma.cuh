// The gamma and chi-squared distributions.
#pragma once

#include "incomplete_gamma.cuh"
#include "quantile_search.cuh"

namespace cudr::stats {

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

__device__ __noinline__ inline double pgamma(double q, double shape, double scale, bool lower_tail,
                                             bool log_p) {
  if (any_nan(q, shape, scale)) return q + shape + scale;
  const double x = q / scale;
  if (shape < 0 || scale <= 0 || any_nan(x)) return not_a_number();
  if (x <= 0 || x == infinity() || shape == 0) return all_or_none(x > 0, lower_tail, log_p);
  if (shape == infinity()) return all_or_none(false, lower_tail, log_p);
  return gamma_tail(shape, x).probability(lower_tail, log_p);
}

__device__ inline double gamma_quantile(double shape, const Tail& wanted) {
  return positive_quantile(wanted, rough_odds(shape, infinity(), wanted),
                           [=](double x) { return gamma_tail(shape, x); });
}

__device__ __noinline__ inline double qgamma(double p, double shape, double scale, bool lower_tail,
                                             bool log_p) {
  if (any_nan(p, shape, scale)) return p + shape + scale;
  if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p, 0.0);
  if (!is_probability(p, log_p) || shape < 0 || scale <= 0) return not_a_number();
  if (shape == 0) return 0;
  if (shape == infinity()) return shape * scale;
  return scale * gamma_quantile(shape, wanted_tail(p, lower_tail, log_p));
}

__device__ inline double dchisq(double x, double df, bool give_log) {
  return dgamma(x, df / 2, 2, give_log);
}

__device__ inline double pchisq(double q, double df, bool lower_tail, bool log_p) {
  return pgamma(q, df / 2, 2, lower_tail, log_p);
}

__device__ inline double qchisq(double p, double df, bool lower_tail, bool log_p) {
  return qgamma(p, df / 2, 2, lower_tail, log_p);
}

}  // namespace cudr::stats
