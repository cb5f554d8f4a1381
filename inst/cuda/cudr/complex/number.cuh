// R's complex numbers. No conversion leads from one to a real number.
#pragma once

#include "../values.cuh"

namespace cudr {

struct alignas(16) Complex {
  double real;
  double imaginary;
};

__device__ inline bool is_na(Complex z) { return is_na(z.real) || is_na(z.imaginary); }

__device__ inline void operator+=(Complex& total, Complex z) {
  total = {total.real + z.real, total.imaginary + z.imaginary};
}

namespace complex {

__device__ inline Complex of(double real, double imaginary) { return {real, imaginary}; }
__device__ inline double real_part(Complex z) { return z.real; }
__device__ inline double imaginary_part(Complex z) { return z.imaginary; }

}  // namespace complex
}  // namespace cudr
