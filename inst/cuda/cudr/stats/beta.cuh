// The beta distribution.
#pragma once

#include "incomplete_beta.cuh"
#include "quantile_search.cuh"

namespace cudr::stats {

// With two shapes of zero, half of the mass is at each end. Otherwise it is all at beta_atom().
__device__ inline bool is_beta_degenerate(double a, double b) {
  return a == 0 || b == 0 || a == infinity() || b == infinity();
}

__device__ inline double beta_atom(double a, double b) { return a == b ? 0.5 : a < b ? 0 : 1; }

__device__ inline double dbeta(double x, double a, double b, bool give_log) {
  if (any_nan(x, a, b)) return x + a + b;
  if (a < 0 || b < 0) return not_a_number();
  if (x < 0 || x > 1) return zero(give_log);
  if (is_beta_degenerate(a, b)) {
    return point_mass(a + b == 0 ? x == 0 || x == 1 : x == beta_atom(a, b), give_log);
  }
  if (x == 0 || x == 1) {
    const double near = x == 0 ? a : b;
    const double far = x == 0 ? b : a;
    return near == 1 ? from_log(log(far), give_log) : point_mass(near < 1, give_log);
  }
  if (fmax(a, b) <= kStirlingFrom) {
    return from_log((a - 1) * log(x) + (b - 1) * log1p(-x) - lbeta(a, b), give_log);
  }
  return from_log(log_beta_kernel(a, b, Chance::of(x)) - log(x) - log1p(-x), give_log);
}

__device__ __noinline__ inline double pbeta(double q, double a, double b, bool lower_tail,
                                            bool log_p) {
  if (any_nan(q, a, b)) return q + a + b;
  if (a < 0 || b < 0) return not_a_number();
  if (q <= 0 || q >= 1) return all_or_none(q >= 1, lower_tail, log_p);
  if (a + b == 0 || (a == b && q == 0.5 && is_finite(a))) return log_p ? -kLogTwo : 0.5;
  if (is_beta_degenerate(a, b)) return all_or_none(q >= beta_atom(a, b), lower_tail, log_p);
  return beta_tail(a, b, Chance::of(q)).probability(lower_tail, log_p);
}

__device__ __noinline__ inline double qbeta(double p, double a, double b, bool lower_tail,
                                            bool log_p) {
  if (any_nan(p, a, b)) return p + a + b;
  if (!is_probability(p, log_p) || a < 0 || b < 0) return not_a_number();
  if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p, 0.0, 1.0);
  const double half = log_p ? -kLogTwo : 0.5;
  if (a == b && p == half) return 0.5;
  // R takes no notice of the tail here.
  if (a + b == 0) return p > half;
  if (is_beta_degenerate(a, b)) return beta_atom(a, b);
  const Tail wanted = wanted_tail(p, lower_tail, log_p);
  const double odds = positive_quantile(wanted, rough_odds(a, b, wanted), [=](double odds) {
    return beta_tail(a, b, Chance::of_odds(odds, 1, 0, [=] { return log(odds); }));
  });
  return odds <= 1 ? odds / (1 + odds) : 1 - 1 / (1 + odds);
}

}  // namespace cudr::stats
