// R's maths functions that CUDA lacks, or defines otherwise at the edges.
#pragma once

#include "arithmetic.cuh"

namespace cudr {

__device__ inline bool is_pole(double x) { return x <= 0 && x == floor(x); }

__device__ inline double gamma(double x) {
  if (is_pole(x)) return not_a_number();
  if (x != floor(x) || x > 50) return tgamma(x);
  double factorial = 1;
  for (int k = 2; k < x; ++k) factorial *= k;
  return factorial;
}

__device__ inline double tan_pi(double x) {
  const double cosine = cospi(x);
  if (cosine == 0) return not_a_number();
  const double ratio = sinpi(x) / cosine;
  return 4 * x == floor(4 * x) ? rint(ratio) : ratio;
}

// Both polygamma functions reflect, recur up to 12 and then sum the asymptotic series.
__device__ __noinline__ inline double digamma(double x) {
  if (is_pole(x)) return not_a_number();
  double sum = x < 0 ? -kPi * cospi(x) / sinpi(x) : 0;
  for (x = x < 0 ? 1 - x : x; x < 12; x += 1) sum -= 1 / x;
  const double r = 1 / (x * x);
  const double tail = 1. / 240 - r * (1. / 132 - r * (691. / 32760 - r / 12));
  return sum + log(x) - 0.5 / x - r * (1. / 12 - r * (1. / 120 - r * (1. / 252 - r * tail)));
}

__device__ __noinline__ inline double trigamma(double x) {
  if (is_pole(x)) return infinity();
  double y = x < 0 ? 1 - x : x;
  double sum = 0;
  for (; y < 12; y += 1) sum += 1 / (y * y);
  const double r = 1 / (y * y);
  const double tail = 1. / 30 - r * (5. / 66 - r * (691. / 2730 - r * 7 / 6));
  sum += (1 + 0.5 / y + r * (1. / 6 - r * (1. / 30 - r * (1. / 42 - r * tail)))) / y;
  return x < 0 ? square(kPi / sinpi(x)) - sum : sum;
}

// 10^n for n >= 0; exact up to 10^22.
__device__ inline double power_of_ten(int n) {
  double result = 1;
  for (double factor = 10; n != 0; n /= 2, factor *= factor) result *= n % 2 == 1 ? factor : 1;
  return result;
}

// As ?round describes: of the two neighbours with that many digits, the nearer as doubles, and the
// even one if they tie.
__device__ inline double round_digits(double x, double digits) {
  if (is_na(x) || is_na(digits)) return x + digits;
  if (!is_finite(x) || x == 0 || digits > 323) return x;
  if (digits < -308) return 0;
  const int n = int(floor(digits + 0.5));
  if (n == 0) return rint(x);
  const double size = fabs(x);
  if (n + (logb(size) + 0.5) * 0.301029995663981195 > 15) return x;
  const double scale = n < 0 ? 1 / power_of_ten(-n) : power_of_ten(smaller(n, 308));
  const double extra = power_of_ten(larger(n - 308, 0));
  const double scaled = scale * size * extra;
  const double down = floor(scaled) / scale / extra;
  const double up = ceil(scaled) / scale / extra;
  const bool goes_down =
      size - down < up - size || (size - down == up - size && fmod(floor(scaled), 2.0) == 0);
  return copysign(goes_down ? down : up, x);
}

__device__ inline double significant(double x, double digits) {
  if (is_na(x) || is_na(digits)) return x + digits;
  if (!is_finite(x) || x == 0 || digits > 22) return x;
  const int shift = int(larger(round(digits), 1.0)) - 1 - int(floor(logarithm(fabs(x), 10.0)));
  if (shift < 0) return rint(x / power_of_ten(-shift)) * power_of_ten(-shift);
  const double scale = power_of_ten(smaller(shift, 300));
  const double extra = power_of_ten(larger(shift - 300, 0));
  return rint(x * scale * extra) / scale / extra;
}

__device__ inline double factorial(double x) { return gamma(x + 1); }
__device__ inline double log_factorial(double x) { return lgamma(x + 1); }

}  // namespace cudr
