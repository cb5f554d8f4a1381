// Maths functions of complex numbers, with the values that the C standard gives them at zeros,
// infinities and NaN.
#pragma once

#include "arithmetic.cuh"

namespace cudr::complex {

// Beyond this, exp() overflows although its product with a sine may not.
constexpr double kLargestExponent = 709;

__device__ inline Complex swapped(Complex z) { return {z.imaginary, z.real}; }

// The point at that angle on the unit circle.
__device__ inline Complex turn(double angle) {
  Complex point;
  sincos(angle, &point.imaginary, &point.real);
  return point;
}

__device__ inline Complex times_exp(Complex z, double x) {
  if (x <= kLargestExponent) return scaled(z, ::exp(x));
  const double half = ::exp(x / 2);
  return scaled(scaled(z, half), half);
}

__device__ inline Complex exp(Complex z) {
  if (z.imaginary == 0) return {::exp(z.real), z.imaginary};
  if (cudr::is_infinite(z.real) && !cudr::is_finite(z.imaginary))
    return z.real < 0 ? Complex{0, 0} : Complex{z.real, not_a_number()};
  return times_exp(turn(z.imaginary), z.real);
}

__device__ inline double log_of_modulus(Complex z) {
  const double x = largest_part(z);
  const double y = fmin(fabs(z.real), fabs(z.imaginary));
  if (!(x > 0.5 && x < 2) || is_na(z)) {
    // The modulus itself might overflow, or lose digits.
    const int twos = x > 0x1p1000 ? 2 : x < 0x1p-1000 ? -100 : 0;
    return logarithm(modulus(scaled(z, twos > 0   ? 0.25
                                       : twos < 0 ? 0x1p100
                                                  : 1))) +
           twos * 0x1.62e42fefa39efp-1;
  }
  // Near the unit circle, only the squares' rounding errors may be left of x^2 + y^2 - 1.
  const double errors = fma(x, x, -(x * x)) + fma(y, y, -(y * y));
  const double less_one = x * x - 1;
  return log1p((less_one + y * y) + (errors + (x * x - (less_one + 1)))) / 2;
}

__device__ inline Complex log(Complex z) { return {log_of_modulus(z), argument(z)}; }

__device__ inline Complex log_in_base(Complex z, Complex base) { return divide(log(z), log(base)); }

__device__ inline Complex sqrt(Complex z) {
  const auto [x, y] = z;
  if (cudr::is_infinite(y)) return {infinity(), y};
  if (x == 0 && y == 0) return {0, y};
  const double size = largest_part(z);
  const double root_of_scale = size > 0x1p1000 ? 0.25 : size < 0x1p-900 ? 0x1p100 : 1;
  const Complex w = scaled(z, root_of_scale * root_of_scale);
  const double large = ::sqrt((modulus(w) + fabs(w.real)) / 2) / root_of_scale;
  const double small = fabs(y) / (2 * large);
  return x < 0 ? Complex{small, copysign(large, y)} : Complex{large, copysign(small, y)};
}

__device__ inline Complex sinh(Complex z) {
  const auto [x, y] = z;
  if (y == 0) return {::sinh(x), y};
  if (!cudr::is_finite(y))
    return {x == 0 ? x : cudr::is_infinite(x) ? infinity() : not_a_number(), not_a_number()};
  const auto [cosine, sine] = turn(y);
  if (fabs(x) > kLargestExponent) return times_exp({cosine * copysign(0.5, x), sine / 2}, fabs(x));
  return {::sinh(x) * cosine, ::cosh(x) * sine};
}

__device__ inline Complex cosh(Complex z) {
  const auto [x, y] = z;
  if (y == 0) return {::cosh(x), y * copysign(1.0, x)};
  if (!cudr::is_finite(y))
    return {cudr::is_infinite(x) ? infinity() : not_a_number(), x == 0 ? 0 : not_a_number()};
  const auto [cosine, sine] = turn(y);
  if (fabs(x) > kLargestExponent) return times_exp({cosine / 2, sine * copysign(0.5, x)}, fabs(x));
  return {::cosh(x) * cosine, ::sinh(x) * sine};
}

__device__ inline Complex tanh(Complex z) {
  const auto [x, y] = z;
  if (y == 0) return {::tanh(x), y};
  if (!cudr::is_finite(y)) {
    if (cudr::is_infinite(x)) return {copysign(1.0, x), copysign(0.0, y)};
    return {x == 0 ? x : not_a_number(), not_a_number()};
  }
  const auto [cosine, sine] = turn(y);
  if (fabs(x) > 25) return {copysign(1.0, x), 4 * sine * cosine * ::exp(-2 * fabs(x))};
  const double odd = ::sinh(x);
  const double divisor = odd * odd + cosine * cosine;
  return {odd * ::cosh(x) / divisor, sine * cosine / divisor};
}

__device__ inline Complex sin(Complex z) { return swapped(sinh(swapped(z))); }
__device__ inline Complex cos(Complex z) { return cosh({-z.imaginary, z.real}); }
__device__ inline Complex tan(Complex z) { return swapped(tanh(swapped(z))); }

__device__ inline Complex power(Complex z, Complex exponent) {
  const double x = exponent.real;
  const bool is_real = exponent.imaginary == 0;
  if (is_real && fabs(x) <= kLargestWholeExponent && x == floor(x)) return whole_power(z, int(x));
  if (z.real != 0 || z.imaginary != 0) return exp(multiply(exponent, log(z)));
  return is_real ? Complex{cudr::power(0.0, x), 0} : Complex{not_a_number(), not_a_number()};
}

// A maths function's result. As in R, NA stays NA, and a new NaN is worth a warning.
__device__ inline Complex checked(Thread& thread, Complex result, Complex z, Warning warning) {
  thread.warn(is_na(result) && !is_na(z), warning);
  return result;
}

__device__ inline Complex unless_missing(Complex result, Complex z) {
  const auto is_missing = [](double x) { return is_na(x) && !cudr::is_nan(x); };
  return is_missing(z.real) || is_missing(z.imaginary) ? Complex{na_double(), na_double()} : result;
}

}  // namespace cudr::complex
