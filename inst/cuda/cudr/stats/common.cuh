// What the statistical headers share.
//
// Functions that iterate are __noinline__. A call costs little beside their work, and a derivative
// may call one in dozens of places, which would take NVRTC seconds to inline.
#pragma once

#include "../values.cuh"

namespace cudr::stats {

using Count = long long;

constexpr double kEpsilon = 0x1p-52;
constexpr double kLeastNormal = 0x1p-1022;
constexpr double kLargestDouble = 0x1.fffffffffffffp1023;
constexpr double kLogTwo = 0.69314718055994530942;
constexpr double kLogRootTwoPi = 0.91893853320467274178;

template <typename... T>
__device__ bool any_nan(T... x) {
  return (... || (x != x));
}

// A density or probability of zero, on the scale that was asked for.
template <typename T = double>
__device__ T zero(bool give_log) {
  return give_log ? -infinity<T>() : T(0);
}

// The density of a distribution that has collapsed to a point.
template <typename T = double>
__device__ T point_mass(bool at_point, bool give_log) {
  return at_point ? infinity<T>() : zero<T>(give_log);
}

template <typename T>
__device__ T from_log(T log_value, bool give_log) {
  return give_log ? log_value : exp(log_value);
}

template <typename T>
__device__ bool is_probability(T p, bool log_p) {
  return log_p ? p <= 0 : p >= 0 && p <= 1;
}

// log(1 - exp(x)), for x <= 0.
template <typename T>
__device__ T log_complement(T x) {
  return x > T(-kLogTwo) ? log(-expm1(x)) : log1p(-exp(x));
}

// The probability that was asked for, from the logarithm of that tail or of the other.
template <typename T>
__device__ T from_log_tail(T log_tail, bool is_same_tail, bool log_p) {
  if (is_same_tail) return from_log(log_tail, log_p);
  return log_p ? log_complement(log_tail) : 0 - expm1(log_tail);
}

// The inverse of from_log_tail().
template <typename T>
__device__ T to_log_tail(T p, bool is_same_tail, bool log_p) {
  if (is_same_tail) return log_p ? p : log(p);
  return log_p ? log_complement(p) : log1p(-p);
}

// A distribution function at a point that has all of the mass at or below it, or none.
template <typename T = double>
__device__ T all_or_none(bool is_all, bool lower_tail, bool log_p) {
  return is_all == lower_tail ? T(log_p ? 0 : 1) : zero<T>(log_p);
}

// Whether the quantile of p is an end of the support, and which end it is.
template <typename T>
__device__ bool is_extreme(T p, bool log_p) {
  return p == zero<T>(log_p) || p == T(log_p ? 0 : 1);
}

template <typename T>
__device__ T extreme_quantile(T p, bool lower_tail, bool log_p, T least = -infinity<T>(),
                              T most = infinity<T>()) {
  return (p == zero<T>(log_p)) == lower_tail ? least : most;
}

// R forgives counts that arithmetic has left slightly off a whole number.
__device__ inline bool is_fractional(double x) {
  return fabs(x - rint(x)) > 1e-7 * fmax(1.0, fabs(x));
}

}  // namespace cudr::stats
