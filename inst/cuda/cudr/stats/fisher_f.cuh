// The F distribution. With one df infinite, F or its reciprocal has a gamma distribution.
#pragma once

#include "gamma.cuh"
#include "incomplete_beta.cuh"

namespace cudr::stats {

__device__ inline Chance f_as_beta(double x, double df1, double df2) {
  const auto log_odds = [=] { return log(x) + (log(df1) - log(df2)); };
  const double ratio = df2 / df1;
  if (!is_normal(ratio)) return Chance::of_odds(exp(log_odds()), 1, 0, log_odds);
  return Chance::of_odds(x, ratio, fma(ratio, df1, -df2) / df2, log_odds);
}

// For a positive and finite x, and at most one infinite df.
__device__ inline Tail f_tail(double x, double df1, double df2) {
  if (df2 == infinity()) return gamma_tail(df1 / 2, df1 / 2 * x);
  if (df1 == infinity()) return gamma_tail(df2 / 2, df2 / 2 / x).mirrored();
  return beta_tail(df1 / 2, df2 / 2, f_as_beta(x, df1, df2));
}

__device__ inline double df(double x, double df1, double df2, bool give_log) {
  if (any_nan(x, df1, df2)) return x + df1 + df2;
  if (df1 <= 0 || df2 <= 0) return not_a_number();
  if (x < 0 || x == infinity()) return zero(give_log);
  if (x == 0) return df1 == 2 ? from_log(0.0, give_log) : point_mass(df1 < 2, give_log);
  const double a = fmin(df1, df2) / 2;
  if (a == infinity()) return point_mass(x == 1, give_log);
  const double log_kernel = is_finite(df1) && is_finite(df2)
                                ? log_beta_kernel(df1 / 2, df2 / 2, f_as_beta(x, df1, df2))
                                : log_poisson(a, df1 < df2 ? a * x : a / x) + log(a);
  return from_log(log_kernel - log(x), give_log);
}

__device__ __noinline__ inline double pf(double q, double df1, double df2, bool lower_tail,
                                         bool log_p) {
  if (any_nan(q, df1, df2)) return q + df1 + df2;
  if (df1 <= 0 || df2 <= 0) return not_a_number();
  if (q == 1 && df1 == df2) return log_p ? -kLogTwo : 0.5;
  if (q <= 0 || q == infinity() || fmin(df1, df2) == infinity()) {
    return all_or_none(q > 1, lower_tail, log_p);
  }
  return f_tail(q, df1, df2).probability(lower_tail, log_p);
}

__device__ __noinline__ inline double qf(double p, double df1, double df2, bool lower_tail,
                                         bool log_p) {
  if (any_nan(p, df1, df2)) return p + df1 + df2;
  if (!is_probability(p, log_p) || df1 <= 0 || df2 <= 0) return not_a_number();
  if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p, 0.0);
  if (fmin(df1, df2) == infinity()) return 1;
  const Tail wanted = wanted_tail(p, lower_tail, log_p);
  const double a = fmin(df1, 1e100) / 2, b = fmin(df2, 1e100) / 2;
  return positive_quantile(wanted, rough_odds(a, b, wanted) * b / a,
                           [=](double x) { return f_tail(x, df1, df2); });
}

}  // namespace cudr::stats
