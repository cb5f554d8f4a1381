// The Poisson distribution.
#pragma once

#include "counts.cuh"
#include "incomplete_gamma.cuh"

namespace cudr::stats {

template <typename Thread>
__device__ double dpois(Thread& thread, double x, double lambda, bool give_log) {
  if (any_nan(x, lambda)) return x + lambda;
  if (lambda < 0) return not_a_number();
  if (!is_count(thread, x)) return zero(give_log);
  return from_log(log_poisson(rint(x), lambda), give_log);
}

// There are at most k events if the next comes after lambda.
__device__ inline Tail poisson_tail(double k, double lambda) {
  return gamma_tail(k + 1, lambda).mirrored();
}

__device__ __noinline__ inline double ppois(double q, double lambda, bool lower_tail, bool log_p) {
  if (any_nan(q, lambda)) return q + lambda;
  if (lambda < 0) return not_a_number();
  if (q < 0 || q == infinity()) return all_or_none(q > 0, lower_tail, log_p);
  return poisson_tail(count_up_to(q), lambda).probability(lower_tail, log_p);
}

__device__ __noinline__ inline double qpois(double p, double lambda, bool lower_tail, bool log_p) {
  if (any_nan(p, lambda)) return p + lambda;
  if (!is_probability(p, log_p) || lambda < 0 || lambda == infinity()) return not_a_number();
  if (lambda == 0) return 0;
  if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p, 0.0);
  return count_quantile({p, lower_tail, log_p}, {lambda, sqrt(lambda), 1 / sqrt(lambda)},
                        infinity(), [=](double k) { return poisson_tail(k, lambda); });
}

}  // namespace cudr::stats
