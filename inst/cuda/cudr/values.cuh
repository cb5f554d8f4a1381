// R's missing and infinite values, and the tests for them. NVRTC has no <math.h> to supply any.
#pragma once

namespace cudr {

constexpr int kMaxInteger = 0x7fffffff;
constexpr int kNa = -kMaxInteger - 1;
constexpr int kFloatNaBits = 0x7fc007a2;
constexpr double kPi = 3.14159265358979323846;

template <typename T = double>
__device__ T infinity() {
  return T(__longlong_as_double(0x7ff0000000000000LL));
}

template <typename T = double>
__device__ T not_a_number() {
  return T(__longlong_as_double(0x7ff8000000000000LL));
}

__device__ inline double na_double() { return __longlong_as_double(0x7ff80000000007a2LL); }
__device__ inline float na_float() { return __int_as_float(kFloatNaBits); }

__device__ inline bool is_na(int x) { return x == kNa; }
__device__ inline bool is_na(float x) { return x != x; }
__device__ inline bool is_na(double x) { return x != x; }

__device__ inline bool is_nan(int) { return false; }
__device__ inline bool is_nan(float x) {
  return x != x && (__float_as_int(x) & 0x7fffffff) != kFloatNaBits;
}
__device__ inline bool is_nan(double x) { return x != x && __double2loint(x) != 1954; }

template <typename T>
__device__ bool is_true(T x) {
  return x != 0 && !is_na(x);
}

__device__ inline bool is_finite(int x) { return x != kNa; }
template <typename T>
__device__ bool is_finite(T x) {
  return fabs(x) < infinity<T>();
}

__device__ inline bool is_infinite(double x) { return fabs(x) == infinity(); }

}  // namespace cudr
