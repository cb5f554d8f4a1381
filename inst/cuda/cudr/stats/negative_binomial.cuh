// The negative binomial distribution, given the chance of a success or the mean.
#pragma once

#include "incomplete_beta.cuh"
#include "poisson.cuh"

namespace cudr::stats {

// The failures before `size` successes, for valid parameters.
struct NegativeBinomial {
  double size;
  Chance chance;

  static __device__ NegativeBinomial with_mean(double size, double mu) {
    if (size == 0) return {0, Chance::of(1)};
    return {size, Chance::of_odds(size, mu, 0, [=] { return log(size) - log(mu); })};
  }

  __device__ bool is_always_zero() const {
    return size == 0 || chance.opposite().log_p() == -infinity();
  }

  __device__ double density(double k, bool give_log) const {
    if (is_always_zero()) return k == 0 ? from_log(0.0, give_log) : zero(give_log);
    if (size == infinity() || chance.log_smaller == -infinity()) return zero(give_log);
    if (k == 0) return from_log(size * chance.log_p(), give_log);
    return from_log(log_beta_kernel(size, k, chance) - log(k), give_log);
  }

  __device__ double probability(double q, bool lower_tail, bool log_p) const {
    if (q < 0 || q == infinity() || size == 0) return all_or_none(q >= 0, lower_tail, log_p);
    return beta_tail(size, count_up_to(q) + 1, chance).probability(lower_tail, log_p);
  }

  __device__ double quantile(double p, bool lower_tail, bool log_p) const {
    if (is_always_zero()) return 0;
    if (!is_probability(p, log_p)) return not_a_number();
    if (is_extreme(p, log_p)) return extreme_quantile(p, lower_tail, log_p, 0.0);
    if (size == infinity()) return infinity();
    const double root = sqrt(size * chance.q);
    const CountMoments moments = {size * chance.q / chance.p, root / chance.p,
                                  (1 + chance.q) / root};
    return count_quantile({p, lower_tail, log_p}, moments, infinity(),
                          [this](double k) { return beta_tail(size, k + 1, chance); });
  }
};

template <typename Thread>
__device__ double dnbinom(Thread& thread, double x, double size, double prob, bool give_log) {
  if (any_nan(x, size, prob)) return x + size + prob;
  if (prob <= 0 || prob > 1 || size < 0) return not_a_number();
  if (!is_count(thread, x)) return zero(give_log);
  return NegativeBinomial{size, Chance::of(prob)}.density(rint(x), give_log);
}

__device__ __noinline__ inline double pnbinom(double q, double size, double prob, bool lower_tail,
                                              bool log_p) {
  if (any_nan(q, size, prob)) return q + size + prob;
  if (prob <= 0 || prob > 1 || size < 0 || size == infinity()) return not_a_number();
  return NegativeBinomial{size, Chance::of(prob)}.probability(q, lower_tail, log_p);
}

__device__ __noinline__ inline double qnbinom(double p, double size, double prob, bool lower_tail,
                                              bool log_p) {
  if (any_nan(p, size, prob)) return p + size + prob;
  if (prob == 0 && size == 0) return 0;
  if (prob <= 0 || prob > 1 || size < 0) return not_a_number();
  return NegativeBinomial{size, Chance::of(prob)}.quantile(p, lower_tail, log_p);
}

template <typename Thread>
__device__ double dnbinom_mu(Thread& thread, double x, double size, double mu, bool give_log) {
  if (any_nan(x, size, mu)) return x + size + mu;
  if (mu < 0 || size < 0) return not_a_number();
  if (size == infinity()) return dpois(thread, x, mu, give_log);
  if (!is_count(thread, x)) return zero(give_log);
  return NegativeBinomial::with_mean(size, mu).density(rint(x), give_log);
}

__device__ __noinline__ inline double pnbinom_mu(double q, double size, double mu, bool lower_tail,
                                                 bool log_p) {
  if (any_nan(q, size, mu)) return q + size + mu;
  if (mu < 0 || mu == infinity() || size < 0) return not_a_number();
  if (size == infinity()) return ppois(q, mu, lower_tail, log_p);
  return NegativeBinomial::with_mean(size, mu).probability(q, lower_tail, log_p);
}

__device__ __noinline__ inline double qnbinom_mu(double p, double size, double mu, bool lower_tail,
                                                 bool log_p) {
  if (any_nan(p, size, mu)) return p + size + mu;
  if (size == infinity()) return qpois(p, mu, lower_tail, log_p);
  if (mu == 0 || size == 0) return 0;
  if (mu < 0 || size < 0) return not_a_number();
  return NegativeBinomial::with_mean(size, mu).quantile(p, lower_tail, log_p);
}

}  // namespace cudr::stats
