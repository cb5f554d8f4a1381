// The binomial distribution.
#pragma once

#include "counts.cuh"
#include "incomplete_beta.cuh"

namespace cudr::stats {

template <typename Thread>
__device__ double dbinom(Thread& thread, double x, double size, double prob, bool give_log) {
  if (any_nan(x, size, prob)) return x + size + prob;
  if (prob < 0 || prob > 1 || size < 0 || is_fractional(size)) return not_a_number();
  if (!is_count(thread, x) || rint(x) > rint(size)) return zero(give_log);
  if (prob == 0 || prob == 1) {
    return rint(x) == (prob == 0 ? 0 : rint(size)) ? from_log(0.0, give_log) : zero(give_log);
  }
  if (!is_finite(size)) return zero(give_log);
  return from_log(log_binomial(rint(x), rint(size) - rint(x), Chance::of(prob)), give_log);
}

// For k < size.
__device__ inline Tail binomial_tail(double k, double size, const Chance& chance) {
  return beta_tail(k + 1, size - k, chance).mirrored();
}

__device__ __noinline__ inline double pbinom(double q, double size, double prob, bool lower_tail,
                                             bool log_p) {
  if (any_nan(q, size, prob)) return q + size + prob;
  if (prob < 0 || prob > 1 || !is_finite(size) || is_fractional(size) || rint(size) < 0) {
    return not_a_number();
  }
  const double k = count_up_to(q);
  if (q < 0 || k >= rint(size)) return all_or_none(q >= 0, lower_tail, log_p);
  return binomial_tail(k, rint(size), Chance::of(prob)).probability(lower_tail, log_p);
}

__device__ __noinline__ inline double qbinom(double p, double size, double prob, bool lower_tail,
                                             bool log_p) {
  if (any_nan(p, size, prob)) return p + size + prob;
  if (!is_probability(p, log_p) || prob < 0 || prob > 1 || size < 0 || size == infinity()) {
    return not_a_number();
  }
  size = rint(size);
  if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p, 0.0, size);
  if (prob == 0 || prob == 1 || size == 0) return prob * size;
  const double deviation = sqrt(size * prob * (1 - prob));
  const Chance chance = Chance::of(prob);
  return count_quantile({p, lower_tail, log_p},
                        {size * prob, deviation, (1 - 2 * prob) / deviation}, size,
                        [=](double k) { return binomial_tail(k, size, chance); });
}

}  // namespace cudr::stats
