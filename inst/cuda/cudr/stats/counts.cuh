// What the distributions of counts share.
#pragma once

#include "../report.h"
#include "quantile_search.cuh"

namespace cudr::stats {

// The argument of a density. As in R, only valid parameters make a fraction worth a warning.
template <typename Thread>
__device__ bool is_count(Thread& thread, double x) {
  thread.warn(is_fractional(x), kNonInteger);
  return x >= 0 && is_finite(x) && !is_fractional(x);
}

// The argument of a distribution function, which R forgives for being slightly short.
__device__ inline double count_up_to(double q) { return floor(q + 1e-7); }

// Decides whether a count is at or beyond the quantile of p. A p that came from the distribution
// function must give its count back, so a near miss is enough.
struct CountGoal {
  double p;
  bool lower_tail, log_p;

  __device__ bool is_met(Tail tail) const {
    // The first allowance is for the error of the tail, and the second is the one that R makes.
    constexpr double kError = 2e-14;
    if (tail.log_p > -kLogTwo) tail = tail.on_side(!tail.is_lower);
    if (is_finite(tail.log_p))
      tail.log_p += (tail.is_lower ? kError : -kError) * (1 - 0.25 * tail.log_p);
    const double found = tail.probability(lower_tail, log_p);
    const double allowance = (log_p ? -2 : 8) * kEpsilon * p;
    if (lower_tail) return found >= p - allowance;
    return log_p || 1 - p > 32 * kEpsilon ? found <= p + allowance : found < p;
  }
};

struct CountMoments {
  double mean, deviation, skewness;
};

// The least count up to `most` that meets the goal. It starts from Cornish and Fisher's expansion,
// takes ever longer strides until it has passed the count, and then bisects.
template <typename TailAt>
__device__ double count_quantile(const CountGoal& goal, const CountMoments& moments, double most,
                                 TailAt tail_at) {
  constexpr int kMostSteps = 128;
  const double z = normal_score(wanted_tail(goal.p, goal.lower_tail, goal.log_p));
  const double bend = fmin(fmax(moments.skewness * (z * z - 1) / 6, -fabs(z)), fabs(z));
  double k = rint(moments.mean + moments.deviation * (z + bend));
  double low = -1, high = most, stride = 1, growth = 1;
#pragma unroll 1
  for (int step = 0; step < kMostSteps; ++step) {
    k = fmin(fmax(k, 0.0), fmin(most, kLargestDouble));
    const bool is_met = k == most || goal.is_met(tail_at(k));
    (is_met ? high : low) = k;
    if (high - low <= 1 || low == kLargestDouble) break;
    stride = fmax(stride * growth, k * kEpsilon);
    growth *= 2;
    k = fmin(fmax(is_met ? k - stride : k + stride, 0.0), kLargestDouble);
    if (k > low && k < high) continue;
    k = fmax(floor(halfway(low + 1, high)), low + 1);
    if (k == low || k == high) break;
  }
  return high;
}

}  // namespace cudr::stats
