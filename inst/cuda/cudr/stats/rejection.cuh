// Samplers that may take any number of draws.
#pragma once

#include "gamma_family.cuh"
#include "random.cuh"

namespace cudr::stats {

// Marsaglia and Tsang (2000), for shape >= 1: a cubed normal is close to a gamma.
__device__ inline double standard_gamma(Random& random, double shape) {
  const double centre = shape - 1.0 / 3;
  const double spread = 1 / sqrt(9 * centre);
  for (;;) {
    const double z = random.normal();
    const double u = random.uniform();
    const double t = spread * z;
    if (t <= -1) continue;
    const double growth = t * (3 + t * (3 + t));
    if (u < 1 - 0.0331 * (z * z) * (z * z) ||
        log(u) < 0.5 * z * z + centre * (3 * log1p(t) - growth)) {
      return centre * ((1 + t) * (1 + t) * (1 + t));
    }
  }
}

__device__ inline double rgamma(Random random, double shape, double scale) {
  if (any_nan(shape, scale)) return not_a_number();
  if (shape == 0 || scale == 0) return 0;
  if (shape < 0 || scale < 0) return not_a_number();
  if (shape == infinity() || scale == infinity()) return infinity();
  const double draw = scale * standard_gamma(random, shape < 1 ? shape + 1 : shape);
  return shape < 1 ? draw * exp(-random.exponential() / shape) : draw;
}

// Below this mean, counts are drawn by walking up the distribution function.
constexpr double kRejectionFrom = 10;

// ratio(k) is P(k) / P(k - 1). Rounding can leave the total short of u; that draw starts again.
template <typename Ratio>
__device__ double count_by_inversion(Random& random, double mass_at_zero, Ratio ratio) {
  for (;;) {
    double u = random.uniform();
    double mass = mass_at_zero;
    for (double k = 0; mass > 0; mass *= ratio(++k)) {
      if (u <= mass) return k;
      u -= mass;
    }
  }
}

// The hat function of Hoermann's (1993) transformed rejection with squeeze.
struct Hat {
  double a, b, centre, squeeze, height, largest;
};

template <typename LogMass>
__device__ double count_by_rejection(Random& random, const Hat& hat, LogMass log_mass) {
  for (;;) {
    const double u = random.uniform() - 0.5;
    const double v = random.uniform();
    const double edge = 0.5 - fabs(u);
    const double k = floor((2 * hat.a / edge + hat.b) * u + hat.centre);
    if (k < 0 || k > hat.largest) continue;
    if (edge >= 0.07 && v <= hat.squeeze) return k;
    if (log(v * hat.height / (hat.a / (edge * edge) + hat.b)) <= log_mass(k)) return k;
  }
}

__device__ inline double rpois(Random random, double lambda) {
  if (!is_finite(lambda) || lambda < 0) return not_a_number();
  if (lambda < kRejectionFrom) {
    return count_by_inversion(random, exp(-lambda), [=](double k) { return lambda / k; });
  }
  const double b = 0.931 + 2.53 * sqrt(lambda);
  // The published hat and squeeze are up to 0.6% too tight for some means, hence the margins.
  const double squeeze = 0.98 * (0.9277 - 3.6224 / (b - 2));
  const double height = 1.01 * (1.1239 + 1.1328 / (b - 3.4));
  const Hat hat = {-0.059 + 0.02483 * b, b, lambda + 0.43, squeeze, height, infinity()};
  return count_by_rejection(random, hat, [=](double k) { return log_poisson(k, lambda); });
}

// For p <= 1 / 2.
__device__ inline double rare_successes(Random& random, double n, double p) {
  if (n * p < kRejectionFrom) {
    const double odds = p / (1 - p);
    return count_by_inversion(random, exp(n * log1p(-p)),
                              [=](double k) { return odds * (n - k + 1) / k; });
  }
  const double sd = sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * sd;
  const double mode = floor((n + 1) * p);
  const Hat hat = {-0.0873 + 0.0248 * b + 0.01 * p, b, n * p + 0.5, 0.92 - 4.2 / b,
                   (2.83 + 5.1 / b) * sd,           n};
  return count_by_rejection(random, hat, [=](double k) {
    return log_binomial(k, n - k, p) - log_binomial(mode, n - mode, p);
  });
}

__device__ inline double rbinom(Random random, double size, double prob) {
  if (!is_finite(size) || size < 0 || size != rint(size) || !is_probability(prob, false)) {
    return not_a_number();
  }
  if (size == 1) return random.uniform() < prob;
  const double rare = rare_successes(random, size, fmin(prob, 1 - prob));
  return prob > 0.5 ? size - rare : rare;
}

}  // namespace cudr::stats
