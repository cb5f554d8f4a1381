// Arithmetic on complex numbers. R follows C, for which a number is infinite if either part is,
// even where the other is NaN.
#pragma once

#include "../arithmetic.cuh"

namespace cudr::complex {

__device__ inline bool is_nan(Complex z) {
  return cudr::is_nan(z.real) || cudr::is_nan(z.imaginary);
}
__device__ inline bool is_finite(Complex z) {
  return cudr::is_finite(z.real) && cudr::is_finite(z.imaginary);
}
__device__ inline bool is_infinite(Complex z) {
  return cudr::is_infinite(z.real) || cudr::is_infinite(z.imaginary);
}

__device__ inline int equal(Complex a, Complex b) {
  return is_na(a) || is_na(b) ? kNa : int(a.real == b.real && a.imaginary == b.imaginary);
}
__device__ inline int unequal(Complex a, Complex b) { return logical_not(equal(a, b)); }

__device__ inline Complex add(Complex a, Complex b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}
__device__ inline Complex subtract(Complex a, Complex b) {
  return {a.real - b.real, a.imaginary - b.imaginary};
}
__device__ inline Complex negate(Complex z) { return {-z.real, -z.imaginary}; }
__device__ inline Complex conjugate(Complex z) { return {z.real, -z.imaginary}; }
__device__ inline Complex scaled(Complex z, double factor) {
  return {z.real * factor, z.imaginary * factor};
}

__device__ inline double largest_part(Complex z) { return fmax(fabs(z.real), fabs(z.imaginary)); }

__device__ inline Complex plain_product(Complex a, Complex b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

__device__ inline bool is_wholly_lost(Complex z) { return is_na(z.real) && is_na(z.imaginary); }

// A finite number that points where z does.
__device__ inline Complex direction(Complex z) {
  const auto part = [is_far = is_infinite(z)](double x) {
    return is_far || is_na(x) ? copysign(cudr::is_infinite(x) ? 1.0 : 0.0, x) : x;
  };
  return {part(z.real), part(z.imaginary)};
}

__device__ __noinline__ inline Complex recovered_product(Complex a, Complex b, Complex lost) {
  const bool overflows = cudr::is_infinite(largest_part(a) * largest_part(b));
  if (!is_infinite(a) && !is_infinite(b) && !overflows) return lost;
  return scaled(plain_product(direction(a), direction(b)), infinity());
}

__device__ inline Complex multiply(Complex a, Complex b) {
  const Complex product = plain_product(a, b);
  return is_wholly_lost(product) ? recovered_product(a, b, product) : product;
}

__device__ __noinline__ inline Complex recovered_quotient(Complex a, Complex b, Complex lost) {
  if (b.real == 0 && b.imaginary == 0) return scaled(a, copysign(infinity(), b.real));
  const Complex turned = plain_product(direction(a), conjugate(direction(b)));
  if (is_infinite(a) && is_finite(b)) return scaled(turned, infinity());
  return is_infinite(b) && is_finite(a) ? scaled(turned, 0) : lost;
}

// Smith's method, which squares nothing. Scaling both numbers keeps its sums in range.
__device__ inline Complex divide(Complex a, Complex b) {
  const double size = largest_part(b);
  const double scale = size > 0x1p1022                               ? 0.5
                       : size < 0x1p-52 && largest_part(a) < 0x1p970 ? 0x1p52
                                                                     : 1;
  a = scaled(a, scale);
  b = scaled(b, scale);
  const bool is_steep = fabs(b.real) < fabs(b.imaginary);
  const double small = is_steep ? b.real : b.imaginary;
  const double large = is_steep ? b.imaginary : b.real;
  const double ratio = small / large;
  const double divisor = small * ratio + large;
  // A ratio that has underflowed would take its digits with it.
  const auto share = [=](double x) {
    return fabs(ratio) > 0x1p-1022 ? x * ratio : small * (x / large);
  };
  const Complex quotient = is_steep ? Complex{(share(a.real) + a.imaginary) / divisor,
                                              (share(a.imaginary) - a.real) / divisor}
                                    : Complex{(share(a.imaginary) + a.real) / divisor,
                                              (a.imaginary - share(a.real)) / divisor};
  return is_wholly_lost(quotient) ? recovered_quotient(a, b, quotient) : quotient;
}

// By squaring, in the order that gives R's last digit.
__device__ __noinline__ inline Complex whole_power(Complex z, int exponent) {
  if (exponent == 0) return {1, 0};
  if (z.real == 0 && z.imaginary == 0) return {exponent > 0 ? 0 : infinity(), 0};
  Complex result = z;
  if (exponent != 1 && exponent != -1) {
    result = {1, 0};
    for (int rest = absolute(exponent);; rest /= 2) {
      if (rest % 2 != 0) result = multiply(result, z);
      if (rest == 1) break;
      z = multiply(z, z);
    }
  }
  return exponent < 0 ? divide({1, 0}, result) : result;
}

template <int kExponent>
__device__ Complex times_power(Complex factor, Complex z) {
  if constexpr (kExponent % 2 != 0) factor = plain_product(factor, z);
  if constexpr (kExponent > 1) factor = times_power<kExponent / 2>(factor, plain_product(z, z));
  return factor;
}

// The same with no loop and one test, for an exponent from 2 up.
template <int kExponent>
__device__ Complex small_power(Complex z) {
  const Complex result = times_power<kExponent>({1, 0}, z);
  const double size = fabs(result.real) + fabs(result.imaginary);
  return size > 0 && size < infinity() ? result : whole_power(z, kExponent);
}

// R's NA is such a NaN until arithmetic has touched it, and C lets no infinity hide one.
__device__ inline bool is_signalling(double x) {
  return is_na(x) && (__double2hiint(x) & 0x80000) == 0;
}

// Newton's step on the exact residual makes it exact wherever the true value is a double.
__device__ inline double modulus(Complex z) {
  if (!is_finite(z)) {
    const bool is_missing = is_signalling(z.real) || is_signalling(z.imaginary);
    return is_infinite(z) && !is_missing ? infinity() : z.real + z.imaginary;
  }
  const double size = largest_part(z);
  if (size == 0) return 0;
  const double scale = size > 0x1p400 ? 0x1p-600 : size < 0x1p-400 ? 0x1p600 : 1;
  const double x = size * scale;
  const double y = fmin(fabs(z.real), fabs(z.imaginary)) * scale;
  const double root = ::sqrt(fma(x, x, y * y));
  const double square = root * root;
  const double residual =
      fma(-y, y, square - x * x) + (fma(root, root, -square) - fma(x, x, -(x * x)));
  return (root - residual / (2 * root)) * (size > 0x1p400    ? 0x1p600
                                           : size < 0x1p-400 ? 0x1p-600
                                                             : 1);
}

__device__ __noinline__ inline double modulus_apart(Complex z) { return modulus(z); }

// Compares with `bound` as the modulus does. Squares decide, unless the two are very close.
__device__ inline double modulus_beside(Complex z, double bound) {
  const double limit = bound * bound;
  const double excess = fma(z.real, z.real, fma(z.imaginary, z.imaginary, -limit));
  const bool is_clear = bound > 0x1p-400 && bound < 0x1p400 && fabs(excess) > 0x1p-48 * limit;
  return is_clear ? copysign(infinity(), excess) : modulus_apart(z);
}

__device__ inline double argument(Complex z) { return atan2(z.imaginary, z.real); }

}  // namespace cudr::complex

__device__ inline cudr::Complex fma(cudr::Complex a, cudr::Complex b, cudr::Complex c) {
  return cudr::complex::add(cudr::complex::multiply(a, b), c);
}
