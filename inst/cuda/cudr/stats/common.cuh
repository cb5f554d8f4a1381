// What the statistical headers share.
#pragma once

#include "../values.cuh"

namespace cudr::stats {

using Count = long long;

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

// Whether the quantile of p is infinite, and which infinity it is.
template <typename T>
__device__ bool is_extreme(T p, bool log_p) {
  return p == zero<T>(log_p) || p == T(log_p ? 0 : 1);
}

template <typename T>
__device__ T extreme_quantile(T p, bool lower_tail, bool log_p) {
  return (p == zero<T>(log_p)) == lower_tail ? -infinity<T>() : infinity<T>();
}

// R forgives counts that arithmetic has left slightly off a whole number.
__device__ inline bool is_fractional(double x) {
  return fabs(x - rint(x)) > 1e-7 * fmax(1.0, fabs(x));
}

}  // namespace cudr::stats
