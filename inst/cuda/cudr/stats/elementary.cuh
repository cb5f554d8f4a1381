// Distributions whose formulas need only elementary functions, in float or double.
#pragma once

#include "../precise.cuh"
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
__device__ T punif(T q, T low, T high, bool lower_tail, bool log_p) {
  if (any_nan(q, low, high)) return q + low + high;
  if (high < low || !is_finite(low) || !is_finite(high)) return not_a_number<T>();
  if (q <= low || q >= high) return all_or_none<T>(q >= high, lower_tail, log_p);
  const T p = (lower_tail ? q - low : high - q) / (high - low);
  return log_p ? log(p) : p;
}

template <typename T>
__device__ T qunif(T p, T low, T high, bool lower_tail, bool log_p) {
  if (any_nan(p, low, high)) return p + low + high;
  if (!is_probability(p, log_p) || high < low || !is_finite(low) || !is_finite(high))
    return not_a_number<T>();
  const T below = log_p ? from_log_tail(p, lower_tail, false) : lower_tail ? p : 1 - p;
  return low + below * (high - low);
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
__device__ T pexp(T q, T rate, bool lower_tail, bool log_p) {
  if (any_nan(q, rate)) return q + rate;
  const T scale = 1 / rate;
  if (scale < 0) return not_a_number<T>();
  if (q <= 0) return all_or_none<T>(false, lower_tail, log_p);
  return from_log_tail(-q / scale, !lower_tail, log_p);
}

template <typename T>
__device__ T qexp(T p, T rate, bool lower_tail, bool log_p) {
  if (any_nan(p, rate)) return p + rate;
  const T scale = 1 / rate;
  if (!is_probability(p, log_p) || scale < 0) return not_a_number<T>();
  const T log_upper = to_log_tail(p, !lower_tail, log_p);
  return log_upper == 0 ? 0 : -scale * log_upper;
}

// a - b, with what its rounding lost.
__device__ inline Pair difference(const Pair& a, const Pair& b) {
  const double head = a.head - b.head;
  const double lost = fabs(a.head) >= fabs(b.head) ? lost_in_sum(a.head, -b.head, head)
                                                   : lost_in_sum(-b.head, a.head, head);
  return {head, lost + (a.tail - b.tail)};
}

// shape * log(x / scale), for finite and positive numbers. In a far tail, one rounding of the
// quotient would cost the result shape * hazard of them.
__device__ inline Pair weibull_log_hazard(double x, double shape, double scale) {
  const double z = x / scale;
  const Pair logarithm = z >= kLeastNormal && z <= kLargestDouble && x > 0x1p-960
                             ? difference(precise_log(z), {fma(z, scale, -x) / x, 0})
                             : difference(precise_log(x), precise_log(scale));
  return times({shape, 0}, normalized(logarithm));
}

template <typename T>
__device__ bool suits_log_hazard(T x, T shape, T scale) {
  return sizeof(T) == sizeof(double) && x > 0 && x < infinity<T>() && scale < infinity<T>() &&
         double(shape) < 1e300;
}

__device__ inline double weibull_hazard(const Pair& logarithm) {
  return fabs(logarithm.head) < 800 ? precise_exp(logarithm) : exp(logarithm.head);
}

template <typename T>
__device__ T dweibull(T x, T shape, T scale, bool give_log) {
  if (any_nan(x, shape, scale)) return x + shape + scale;
  if (shape <= 0 || scale <= 0) return not_a_number<T>();
  if (x < 0 || x == infinity<T>()) return zero<T>(give_log);
  if (x == 0 && shape < 1) return infinity<T>();
  const T z = x / scale;
  if (shape == infinity<T>()) return point_mass<T>(z == 1, give_log);
  if (suits_log_hazard(x, shape, scale)) {
    const Pair log_hazard = weibull_log_hazard(x, shape, scale);
    const double hazard = weibull_hazard(log_hazard);
    if (hazard == infinity<double>()) return zero<T>(give_log);
    const Pair log_rate = difference(log_hazard, difference(precise_log(x), precise_log(shape)));
    return from_log(rounded(difference(log_rate, {hazard, 0})), give_log);
  }
  const T hazard = pow(z, shape);
  if (hazard == infinity<T>()) return zero<T>(give_log);
  const T log_power = shape == 1 ? 0 : (shape - 1) * log(z);
  return from_log(log(shape / scale) + log_power - hazard, give_log);
}

template <typename T>
__device__ T pweibull(T q, T shape, T scale, bool lower_tail, bool log_p) {
  if (any_nan(q, shape, scale)) return q + shape + scale;
  if (shape <= 0 || scale <= 0) return not_a_number<T>();
  if (q <= 0) return all_or_none<T>(false, lower_tail, log_p);
  const T hazard = suits_log_hazard(q, shape, scale)
                       ? T(weibull_hazard(weibull_log_hazard(q, shape, scale)))
                       : pow(q / scale, shape);
  return from_log_tail(-hazard, !lower_tail, log_p);
}

template <typename T>
__device__ T qweibull(T p, T shape, T scale, bool lower_tail, bool log_p) {
  if (any_nan(p, shape, scale)) return p + shape + scale;
  if (!is_probability(p, log_p) || shape <= 0 || scale <= 0) return not_a_number<T>();
  if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p, T(0));
  return scale * pow(-to_log_tail(p, !lower_tail, log_p), 1 / shape);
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
__device__ T pcauchy(T q, T location, T scale, bool lower_tail, bool log_p) {
  if (any_nan(q, location, scale)) return q + location + scale;
  if (scale <= 0) return not_a_number<T>();
  const T z = (lower_tail ? q - location : location - q) / scale;
  const T outer = atan2(T(1), fabs(z)) / T(kPi);
  if (z <= 0) return log_p ? log(outer) : outer;
  return log_p ? log1p(-outer) : 1 - outer;
}

template <typename T>
__device__ T qcauchy(T p, T location, T scale, bool lower_tail, bool log_p) {
  if (any_nan(p, location, scale)) return p + location + scale;
  if (!is_probability(p, log_p) || scale < 0 || !is_finite(scale)) return not_a_number<T>();
  if (scale == 0) return location;
  const bool is_smaller = p <= T(log_p ? -kLogTwo : 0.5);
  const T outer = log_p ? from_log_tail(p, is_smaller, false) : fmin(p, 1 - p);
  if (outer == T(0.5)) return location;
  const T distance = scale * (cospi(outer) / sinpi(outer));
  return is_smaller == lower_tail ? location - distance : location + distance;
}

template <typename T>
__device__ T dlogis(T x, T location, T scale, bool give_log) {
  if (any_nan(x, location, scale)) return x + location + scale;
  if (scale <= 0) return not_a_number<T>();
  const T z = fabs((x - location) / scale);
  const T odds = exp(-z);
  const T divisor = scale * (1 + odds) * (1 + odds);
  return give_log ? -(z + log(divisor)) : odds / divisor;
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
