// prod() of complex numbers, as a reducer that gives one part of it.
#pragma once

#include "../reduce.cuh"
#include "arithmetic.cuh"

namespace cudr {

// The exponent is kept apart, so that only the final result can overflow.
template <bool kGivesReal>
struct ComplexProduct {
  double real = 1;
  double imaginary = 0;
  double exponent = 0;

  __device__ void add(double new_real, double new_imaginary) {
    const Complex factor = rescaled({new_real, new_imaginary});
    const Complex product = rescaled(complex::plain_product({real, imaginary}, factor));
    real = product.real;
    imaginary = product.imaginary;
  }
  __device__ void merge(const ComplexProduct& other) {
    add(other.real, other.imaginary);
    exponent += other.exponent;
  }
  // R multiplies 1 by it, which turns the partner of an infinite part into NaN.
  __device__ double result(Thread&) const {
    const int shift = int(larger(-9000.0, smaller(exponent, 9000.0)));
    const Complex all =
        complex::plain_product({1, 0}, {ldexp(real, shift), ldexp(imaginary, shift)});
    return kGivesReal ? all.real : all.imaginary;
  }

 private:
  __device__ Complex rescaled(Complex z) {
    const double size = complex::largest_part(z);
    if ((size < 0x1p400 && size > 0x1p-400) || !complex::is_finite(z)) return z;
    int shift = 0;
    frexp(size, &shift);
    exponent += shift;
    return {ldexp(z.real, -shift), ldexp(z.imaginary, -shift)};
  }
};

}  // namespace cudr
