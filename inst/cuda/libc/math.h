// Stands in for the host's header, which NVRTC lacks.
#pragma once

// The functions are built in, for float and for double.
#define INFINITY __INFINITY__
#define NAN __NAN__
#define HUGE_VAL ((double)__INFINITY__)
#define HUGE_VALF __INFINITY__

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

// Integer and mixed arguments compute in double, as in standard C++. These templates are variadic
// so that any other overload is preferred to them.
namespace cudr_libc {
template <class T>
struct Arithmetic {};
#define CUDR_ARITHMETIC(T)   \
  template <>                \
  struct Arithmetic<T> {     \
    typedef double Promoted; \
  };
CUDR_ARITHMETIC(bool)
CUDR_ARITHMETIC(char)
CUDR_ARITHMETIC(signed char)
CUDR_ARITHMETIC(unsigned char)
CUDR_ARITHMETIC(short)
CUDR_ARITHMETIC(unsigned short)
CUDR_ARITHMETIC(int)
CUDR_ARITHMETIC(unsigned int)
CUDR_ARITHMETIC(long)
CUDR_ARITHMETIC(unsigned long)
CUDR_ARITHMETIC(long long)
CUDR_ARITHMETIC(unsigned long long)
CUDR_ARITHMETIC(float)
CUDR_ARITHMETIC(double)
#undef CUDR_ARITHMETIC
}  // namespace cudr_libc

#define CUDR_PROMOTE(f)                                    \
  template <class... T>                                    \
  __device__ inline auto f(T... x)->decltype(f(            \
      typename cudr_libc::Arithmetic<T>::Promoted()...)) { \
    return f(static_cast<double>(x)...);                   \
  }
CUDR_PROMOTE(acos)
CUDR_PROMOTE(acosh)
CUDR_PROMOTE(asin)
CUDR_PROMOTE(asinh)
CUDR_PROMOTE(atan)
CUDR_PROMOTE(atanh)
CUDR_PROMOTE(cbrt)
CUDR_PROMOTE(ceil)
CUDR_PROMOTE(cos)
CUDR_PROMOTE(cosh)
CUDR_PROMOTE(erf)
CUDR_PROMOTE(erfc)
CUDR_PROMOTE(exp)
CUDR_PROMOTE(exp2)
CUDR_PROMOTE(expm1)
CUDR_PROMOTE(fabs)
CUDR_PROMOTE(floor)
CUDR_PROMOTE(lgamma)
CUDR_PROMOTE(log)
CUDR_PROMOTE(log10)
CUDR_PROMOTE(log1p)
CUDR_PROMOTE(log2)
CUDR_PROMOTE(logb)
CUDR_PROMOTE(nearbyint)
CUDR_PROMOTE(rint)
CUDR_PROMOTE(round)
CUDR_PROMOTE(sin)
CUDR_PROMOTE(sinh)
CUDR_PROMOTE(sqrt)
CUDR_PROMOTE(tan)
CUDR_PROMOTE(tanh)
CUDR_PROMOTE(tgamma)
CUDR_PROMOTE(trunc)
CUDR_PROMOTE(atan2)
CUDR_PROMOTE(copysign)
CUDR_PROMOTE(fdim)
CUDR_PROMOTE(fmax)
CUDR_PROMOTE(fmin)
CUDR_PROMOTE(fmod)
CUDR_PROMOTE(hypot)
CUDR_PROMOTE(nextafter)
CUDR_PROMOTE(pow)
CUDR_PROMOTE(remainder)
CUDR_PROMOTE(fma)
#undef CUDR_PROMOTE
