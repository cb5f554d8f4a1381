// Counter-based random numbers. A draw depends only on the seed, the stream and the draws that the
// stream has already made, never on which thread makes it or on what else the kernel does.
#pragma once

#include "../branchless.cuh"
#include "common.cuh"

namespace cudr::stats {

using Bits = unsigned long long;

struct PhiloxBlock {
  unsigned word[4];
};

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
__device__ inline PhiloxBlock philox(PhiloxBlock counter, unsigned key0, unsigned key1) {
  constexpr unsigned kFirst = 0xD2511F53U;
  constexpr unsigned kSecond = 0xCD9E8D57U;
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    counter = {
        {__umulhi(kSecond, counter.word[2]) ^ counter.word[1] ^ key0, kSecond * counter.word[2],
         __umulhi(kFirst, counter.word[0]) ^ counter.word[3] ^ key1, kFirst * counter.word[0]}};
    key0 += 0x9E3779B9U;
    key1 += 0xBB67AE85U;
  }
  return counter;
}

// The stream of one element of a random vector.
class Random {
 public:
  __device__ Random(Bits seed, Bits stream) : seed_(seed), stream_(stream) {}

  __device__ Bits bits() {
    const Bits block = drawn_ / 2;
    if (drawn_++ % 2 == 1) return spare_;
    // Most streams need only block 0, and a constant key leaves no round keys to compute.
    const PhiloxBlock counter = {
        {unsigned(seed_), unsigned(seed_ >> 32), unsigned(stream_), unsigned(stream_ >> 32)}};
    const PhiloxBlock out = philox(counter, unsigned(block), unsigned(block >> 32));
    spare_ = Bits{out.word[3]} << 32 | out.word[2];
    return Bits{out.word[1]} << 32 | out.word[0];
  }

  // Never 0 or 1.
  __device__ double uniform() { return (double(bits() >> 12) + 0.5) * 0x1p-52; }

  __device__ double exponential() { return -log_of_positive(uniform()); }

  // Box and Muller's method. The radius takes 64 bits, which reach 9.49 deviations, and the scale
  // keeps rounding from giving 1.
  __device__ double normal() {
    const double tail = (double(bits()) + 0.5) * 0x1.fffffffffffffp-65;
    return root_of_positive(-2 * log_of_positive(tail)) * sine_of_small((uniform() - 0.5) * kPi);
  }

  // The same three draws in floats.
  __device__ float single_uniform() { return (float(unsigned(bits() >> 41)) + 0.5F) * 0x1p-23F; }
  __device__ float single_exponential() { return -logf(single_tail()); }
  __device__ float single_normal() {
    const float radius = sqrtf(2 * single_exponential());
    return radius * sinpif(single_uniform() - 0.5F);
  }

  // One of 0 to n - 1, with a bias below n / 2^64.
  __device__ Count below(Count n) { return Count(__umul64hi(bits(), Bits(n))); }

 private:
  __device__ float single_tail() { return (float(bits()) + 0.5F) * 0x1.fffffep-65F; }

  Bits seed_;
  Bits stream_;
  Bits drawn_ = 0;
  Bits spare_ = 0;
};

// As in R, each sampler gives NaN for invalid parameters.

__device__ inline double runif(Random random, double low, double high) {
  if (!is_finite(low) || !is_finite(high) || high < low) return not_a_number();
  return low + (high - low) * random.uniform();
}

__device__ inline double rnorm(Random random, double mean, double sd) {
  if (any_nan(mean) || !is_finite(sd) || sd < 0) return not_a_number();
  return is_finite(mean) ? mean + sd * random.normal() : mean;
}

__device__ inline double rexp(Random random, double rate) {
  const double scale = 1 / rate;
  if (!is_finite(scale) || scale < 0) return not_a_number();
  return scale * random.exponential();
}

__device__ inline float runif_in_single(Random random, float low, float high) {
  if (!is_finite(low) || !is_finite(high) || high < low) return float(not_a_number());
  return low + (high - low) * random.single_uniform();
}

__device__ inline float rnorm_in_single(Random random, float mean, float sd) {
  if (any_nan(mean) || !is_finite(sd) || sd < 0) return float(not_a_number());
  return mean + sd * random.single_normal();
}

__device__ inline float rexp_in_single(Random random, float rate) {
  const float scale = 1 / rate;
  if (!is_finite(scale) || scale < 0) return float(not_a_number());
  return scale * random.single_exponential();
}

__device__ inline double rlnorm(Random random, double meanlog, double sdlog) {
  return exp(rnorm(random, meanlog, sdlog));
}

__device__ inline double rweibull(Random random, double shape, double scale) {
  if (scale == 0) return 0;
  if (!is_finite(shape) || !is_finite(scale) || shape <= 0 || scale < 0) return not_a_number();
  return scale * pow(random.exponential(), 1 / shape);
}

// As in R, the scale may be negative.
__device__ inline double rlogis(Random random, double location, double scale) {
  if (any_nan(location) || !is_finite(scale)) return not_a_number();
  const double u = random.uniform();
  return location + scale * log(u / (1 - u));
}

__device__ inline double rcauchy(Random random, double location, double scale) {
  if (any_nan(location) || !is_finite(scale) || scale < 0) return not_a_number();
  const double u = random.uniform();
  return location + scale * (cospi(u) / sinpi(u));
}

__device__ inline double rgeom(Random random, double prob) {
  if (!(prob > 0 && prob <= 1)) return not_a_number();
  return floor(random.exponential() / -log1p(-prob));
}

}  // namespace cudr::stats
