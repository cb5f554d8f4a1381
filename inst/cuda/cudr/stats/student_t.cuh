// Student's t distribution.
#pragma once

#include "incomplete_beta.cuh"
#include "quantile_search.cuh"

namespace cudr::stats {

// The log density of Student's t at zero.
__device__ inline double log_t_peak(double df) {
  const double h = 0.5 * df;
  if (h <= kStirlingFrom) return lgamma(h + 0.5) - lgamma(h) - 0.5 * log(df * kPi);
  return (h * log1p(1 / df) - 0.5) + (stirling_remainder(h + 0.5) - stirling_remainder(h)) -
         kLogRootTwoPi;
}

__device__ inline double dt(double x, double df, bool give_log) {
  if (any_nan(x, df)) return x + df;
  if (df <= 0) return not_a_number();
  if (df == infinity()) return from_log(-(kLogRootTwoPi + 0.5 * x * x), give_log);
  const double ratio = x * x / df;
  const double log_kernel = is_finite(ratio) ? log1p(ratio) : 2 * log(fabs(x)) - log(df);
  return from_log(log_t_peak(df) - 0.5 * (df + 1) * log_kernel, give_log);
}

// The tails of |T|, at t > 0.
__device__ inline Tail absolute_t_tail(double t, double df) {
  // More degrees of freedom would change nothing, and the odds could underflow.
  df = fmin(df, 1e100 * fmax(t * t, 1.0));
  const auto log_odds = [=] { return 2 * log(t) - log(df); };
  Tail tail = beta_tail(0.5, 0.5 * df, Chance::of_odds(t, df / t, 0, log_odds));
  tail.slope *= 2;
  return tail;
}

__device__ __noinline__ inline double pt(double q, double df, bool lower_tail, bool log_p) {
  if (any_nan(q, df)) return q + df;
  if (df <= 0) return not_a_number();
  if (df == infinity() || q == 0 || !is_finite(q)) return pnorm(q, 0.0, 1.0, lower_tail, log_p);
  const Tail tail = absolute_t_tail(fabs(q), df);
  const bool is_outer = (q < 0) == lower_tail;
  if (is_outer && log_p) return tail.probability(false, true) - kLogTwo;
  const double outer = 0.5 * tail.probability(false, false);
  return is_outer ? outer : log_p ? log1p(-outer) : 1 - outer;
}

__device__ __noinline__ inline double qt(double p, double df, bool lower_tail, bool log_p) {
  if (any_nan(p, df)) return p + df;
  if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p);
  if (!is_probability(p, log_p) || df <= 0) return not_a_number();
  if (df == infinity()) return qnorm(p, 0.0, 1.0, lower_tail, log_p);
  const Tail one_sided = wanted_tail(p, lower_tail, log_p);
  // Doubling p itself is exact, which keeps the digits of quantiles near 0.
  const double log_both = log_p ? one_sided.log_p + kLogTwo : log(2 * fmin(p, 1 - p));
  if (log_both >= 0) return 0;
  const double z = fabs(normal_score(one_sided));
  const double t = positive_quantile(wanted_tail(log_both, false, true),
                                     z * (1 + (z * z + 1) / (4 * fmax(df, 1.0))),
                                     [=](double t) { return absolute_t_tail(t, df); });
  return one_sided.is_lower ? -t : t;
}

}  // namespace cudr::stats
