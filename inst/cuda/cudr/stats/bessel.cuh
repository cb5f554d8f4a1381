// The modified Bessel functions I and K, of any real order.
#pragma once

#include "gamma_ratios.cuh"

namespace cudr::stats {

// From this value of hypot(x, nu) on, Debye's expansions reach double precision.
constexpr double kDebyeFrom = 40;
constexpr int kDebyeTerms = 14;

// Row k has the coefficients of p^k, p^(k + 2) and so on in the polynomial U_k of DLMF 10.41.9.
struct DebyePolynomials {
  double rows[kDebyeTerms][kDebyeTerms] = {{1}};

  __device__ constexpr DebyePolynomials() {
    for (int k = 0; k + 1 < kDebyeTerms; ++k) {
      for (int j = 0; j <= k; ++j) {
        const double power = k + 2 * j;
        rows[k + 1][j] += rows[k][j] * (power / 2 + 1 / (8 * (power + 1)));
        rows[k + 1][j + 1] -= rows[k][j] * (power / 2 + 5 / (8 * (power + 3)));
      }
    }
  }
};

// DLMF 10.41.3 for a sign of 1, and 10.41.4 over pi for a sign of -1. As series in 1 / hypot(x, nu)
// they hold down to nu = 0.
__device__ __noinline__ inline double debye_expansion(double x, double nu, double sign,
                                                      bool is_scaled) {
  constexpr DebyePolynomials kPolynomials;
  const double radius = hypot(x, nu), p = nu / radius;
  double sum = 0;
#pragma unroll
  for (int k = kDebyeTerms - 1; k >= 0; --k) {
    double term = 0;
#pragma unroll
    for (int j = k; j >= 0; --j) term = fma(term, p * p, kPolynomials.rows[k][j]);
    sum = fma(sum, sign / radius, term);
  }
  const double exponent = nu * (p / (1 + x / radius) - asinh(nu / x)) + (is_scaled ? 0 : x);
  // In halves, since the power may be out of range where the result is not.
  const double root = exp(0.5 * sign * exponent);
  return root * (sum / (sqrt(2 * kPi) * sqrt(radius))) * root;
}

// K of the orders mu and mu + 1, for |mu| <= 1 / 2. Both ways to them are Temme's (1975).
struct NeighbouringK {
  double first, second;
};

// For x <= 2.
__device__ inline NeighbouringK bessel_k_by_series(double x, double mu) {
  // K is even in its order, so this changes nothing, and the limits at 0 need no code.
  if (fabs(mu) < 1e-20) mu = 1e-20;
  const double log_power = mu * (kLogTwo - log(x));
  const double log_p = log_rising(1, mu) + log_power, log_q = log_rising(1, -mu) - log_power;
  double p = 0.5 * exp(log_p), q = 0.5 * exp(log_q);
  double f = q * expm1(log_p - log_q) / mu;
  double weight = 1, first = f, second = p;
#pragma unroll 1
  for (double k = 1; k <= 14; ++k) {
    f = (k * f + p + q) / (k * k - mu * mu);
    p /= k - mu;
    q /= k + mu;
    weight *= 0.25 * x * x / k;
    first += weight * f;
    second += weight * (p - k * f);
  }
  return {first, 2 * second / x};
}

// For x > 2, and scaled by exp(x). Miller's backward recurrence gives the ratios of the functions
// U(mu + 1 / 2 + n, 2 mu + 1, 2 x), and a sum of them that is known.
__device__ inline NeighbouringK scaled_bessel_k_by_recurrence(double x, double mu) {
  const auto factor = [=](double n) { return (n - 0.5 - mu) * (n - 0.5 + mu); };
  double ratio = 0, sum = 1;
#pragma unroll 1
  for (double n = 12 + floor(170 / x); n >= 1; --n) {
    ratio = 1 / (2 * (n + x) - factor(n + 1) * ratio);
    sum = 1 + factor(n) / n * ratio * sum;
  }
  const double first = sqrt(kPi / (2 * x)) / sum;
  return {first, first * (mu + 0.5 + x - factor(1) * ratio) / x};
}

__device__ __noinline__ inline double besselK(double x, double nu, bool is_scaled) {
  if (any_nan(x, nu)) return x + nu;
  if (x < 0) return not_a_number();
  if (x == 0 || x == infinity()) return x == 0 ? infinity() : 0;
  nu = fabs(nu);
  if (hypot(x, nu) >= kDebyeFrom) return kPi * debye_expansion(x, nu, -1, is_scaled);
  const double steps = rint(nu), mu = nu - steps;
  NeighbouringK k = x <= 2 ? bessel_k_by_series(x, mu) : scaled_bessel_k_by_recurrence(x, mu);
  for (double n = 1; n <= steps; ++n) k = {k.second, k.first + 2 * (mu + n) / x * k.second};
  return is_scaled == (x > 2) ? k.first : k.first * exp(is_scaled ? x : -x);
}

// For nu >= 0 and a finite x.
__device__ inline double bessel_i_of_positive_order(double x, double nu, bool is_scaled) {
  if (x == 0) return nu == 0;
  if (hypot(x, nu) >= kDebyeFrom) return debye_expansion(x, nu, 1, is_scaled);
  // DLMF 10.25.2, whose terms are all positive.
  double term = 1, sum = 1;
#pragma unroll 1
  for (double k = 1; k <= 64 && term > 0.25 * kEpsilon * sum; ++k) {
    term *= 0.25 * x * x / (k * (k + nu));
    sum += term;
  }
  return pow(0.5 * x, nu) / tgamma(nu + 1) * sum * (is_scaled ? exp(-x) : 1);
}

__device__ __noinline__ inline double besselI(double x, double nu, bool is_scaled) {
  if (any_nan(x, nu)) return x + nu;
  if (x < 0) return not_a_number();
  if (x == infinity()) return is_scaled ? 0 : x;
  const double value = bessel_i_of_positive_order(x, fabs(nu), is_scaled);
  if (nu >= 0 || nu == floor(nu)) return value;
  // DLMF 10.27.2.
  return value - 2 / kPi * sinpi(nu) * besselK(x, nu, false) * (is_scaled ? exp(-x) : 1);
}

}  // namespace cudr::stats
