// Distributions whose formulas need only exp() and log(), in float or double.
#pragma once

#include "common.cuh"

namespace cudr::stats {

template <typename T>
__device__ T dunif(T x, T low, T high, bool give_log) {
  if (any_nan(x, low, high)) return x + low + high;
  if (high <= low) return not_a_number<T>();
  if (x < low || x > high) return zero<T>(give_log);
  return give_log ? -log(high - low) : 1 / (high - low);
}

template <typename T>
__device__ T dexp(T x, T rate, bool give_log) {
  if (any_nan(x, rate)) return x + rate;
  const T scale = 1 / rate;
  if (scale <= 0) return not_a_number<T>();
  if (x < 0) return zero<T>(give_log);
  return give_log ? -x / scale - log(scale) : exp(-x / scale) / scale;
}

template <typename T>
__device__ T dcauchy(T x, T location, T scale, bool give_log) {
  if (any_nan(x, location, scale)) return x + location + scale;
  if (scale <= 0) return not_a_number<T>();
  const T z = (x - location) / scale;
  const T reciprocal = T(kPi) * scale * (1 + z * z);
  return give_log ? -log(reciprocal) : 1 / reciprocal;
}

template <typename T>
__device__ T plogis(T q, T location, T scale, bool lower_tail, bool log_p) {
  if (any_nan(q, location, scale)) return q + location + scale;
  if (scale <= 0) return not_a_number<T>();
  const T z = (lower_tail ? q - location : location - q) / scale;
  return log_p ? fmin(z, T(0)) - log1p(exp(-fabs(z))) : 1 / (1 + exp(-z));
}

template <typename T>
__device__ T qlogis(T p, T location, T scale, bool lower_tail, bool log_p) {
  if (any_nan(p, location, scale)) return p + location + scale;
  if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p);
  if (!is_probability(p, log_p) || scale < 0) return not_a_number<T>();
  if (scale == 0) return location;
  const T log_odds = log_p ? p - log(-expm1(p)) : log(p / (1 - p));
  return location + scale * (lower_tail ? log_odds : -log_odds);
}

}  // namespace cudr::stats
