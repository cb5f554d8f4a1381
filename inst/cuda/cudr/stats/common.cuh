// What the statistical headers share. NVRTC has no <math.h> to supply it.
#pragma once

namespace cudr::stats {

using Count = long long;

constexpr int kMaxInteger = 0x7fffffff;
constexpr int kMissingInteger = -kMaxInteger - 1;

constexpr double kPi = 3.14159265358979323846;
constexpr double kLogTwo = 0.69314718055994530942;
constexpr double kLogRootTwoPi = 0.91893853320467274178;

template <typename T = double>
__device__ T infinity() {
  return T(__longlong_as_double(0x7ff0000000000000LL));
}

template <typename T = double>
__device__ T not_a_number() {
  return T(__longlong_as_double(0x7ff8000000000000LL));
}

__device__ inline double missing_double() { return __longlong_as_double(0x7ff80000000007a2LL); }

template <typename... T>
__device__ bool any_nan(T... x) {
  return (... || (x != x));
}

__device__ inline bool is_missing(int x) { return x == kMissingInteger; }
__device__ inline bool is_missing(float x) { return x != x; }
__device__ inline bool is_missing(double x) { return x != x; }

template <typename T>
__device__ bool is_finite(T x) {
  return fabs(x) < infinity<T>();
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
