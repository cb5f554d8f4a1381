// Reductions. A reducer has add(), merge() and result(), and takes every type as a double.
// Lanes, warps and blocks merge in a fixed order, so a run repeats to the last bit.
#pragma once

#include "arithmetic.cuh"

namespace cudr {

// A loop's s <- s + x.
struct Total {
  double sum = 0;

  __device__ void add(double x) { sum += x; }
  __device__ void merge(const Total& other) { sum += other.sum; }
  __device__ double result(Thread&) const { return sum; }
};

// The same in integers. The result is infinite if overflow would depend on the order.
struct IntegerTotal {
  double gains = 0;
  double losses = 0;
  double missing = 0;

  __device__ void add(double x) {
    gains += x > 0 ? x : 0;
    losses += x < 0 ? x : 0;
    missing += is_na(x) ? 1 : 0;
  }
  __device__ void merge(const IntegerTotal& other) {
    gains += other.gains;
    losses += other.losses;
    missing += other.missing;
  }
  __device__ double result(Thread& thread) const {
    const double sum = gains + losses;
    if (larger(gains, -losses) <= 2147483647) return missing != 0 ? na_double() : sum;
    const bool overflows = missing == 0 && fabs(sum) > 2147483647;
    thread.warn(overflows, kOverflow);
    return overflows ? na_double() : infinity();
  }
};

// sum(). R adds in long double, so this keeps the rounding errors. A rough total on a smaller scale
// serves where a term is not finite or the sum overflows on the way.
struct Sum {
  double sum = 0;
  double error = 0;
  double scaled = 0;

  __device__ void add(double x) {
    add_exactly(x);
    scaled = fma(x, 0x1p-64, scaled);
  }
  __device__ void merge(const Sum& other) {
    add_exactly(other.sum);
    error += other.error;
    scaled += other.scaled;
  }
  __device__ double over(double count) const {
    if (!is_finite(sum + error)) return scaled / count * 0x1p64;
    // Rounding only once makes the mean of a constant that constant.
    const double rough = sum / count;
    return rough + (fma(-rough, count, sum) + error) / count;
  }
  __device__ double result(Thread&) const {
    return is_finite(sum + error) ? sum + error : scaled * 0x1p64;
  }

 private:
  __device__ void add_exactly(double x) {
    const double next = sum + x;
    const double added = next - sum;
    error += (sum - (next - added)) + (x - added);
    sum = next;
  }
};

struct Mean {
  Sum sum;
  double count = 0;

  __device__ void add(double x) {
    sum.add(x);
    count += 1;
  }
  __device__ void merge(const Mean& other) {
    sum.merge(other.sum);
    count += other.count;
  }
  __device__ double result(Thread&) const { return sum.over(count); }
};

// The exponent is kept apart, so that only the final result can overflow.
struct Product {
  double fraction = 1;
  double exponent = 0;

  __device__ void add(double x) {
    rescale(x);
    fraction *= x;
    rescale(fraction);
  }
  __device__ void merge(const Product& other) {
    add(other.fraction);
    exponent += other.exponent;
  }
  __device__ double result(Thread&) const {
    return ldexp(fraction, int(larger(-9000.0, smaller(exponent, 9000.0))));
  }

 private:
  __device__ void rescale(double& x) {
    if ((fabs(x) < 0x1p500 && fabs(x) > 0x1p-500) || !is_finite(x)) return;
    int shift = 0;
    x = frexp(x, &shift);
    exponent += shift;
  }
};

// A loop's p <- p * x in integers. The result is infinite if overflow would depend on the order.
struct IntegerProduct {
  double product = 1;
  double absorbing = 1;  // the product of the zeros and NAs

  __device__ void add(double x) {
    const bool absorbs = x == 0 || is_na(x);
    absorbing *= absorbs ? x : 1;
    product *= absorbs ? 1 : x;
  }
  __device__ void merge(const IntegerProduct& other) {
    product *= other.product;
    absorbing *= other.absorbing;
  }
  __device__ double result(Thread& thread) const {
    if (fabs(product) <= 2147483647) return product * absorbing;
    thread.warn(absorbing == 1, kOverflow);
    return absorbing == 1 ? na_double() : infinity();
  }
};

// max() for kSign 1, min() for -1. NA wins over NaN, and NaN over any number.
template <int kSign>
struct Extreme {
  double value = -kSign * infinity();
  Index seen = 0;

  __device__ void add(double x) {
    seen = 1;
    const bool beats = kSign > 0 ? x > value : x < value;
    const bool is_r_na = __double2loint(x) == 1954;
    value = beats | (is_na(x) & (is_r_na | !is_na(value))) ? x : value;
  }
  __device__ void merge(const Extreme& other) {
    if (other.seen != 0) add(other.value);
  }
  __device__ double result(Thread& thread) const {
    thread.warn(seen == 0, kSign > 0 ? kEmptyMax : kEmptyMin);
    return value;
  }
};
using Max = Extreme<1>;
using Min = Extreme<-1>;

// any() for true, all() for false.
template <bool kDecisive>
struct Logic {
  double value = !kDecisive;

  __device__ void add(double x) {
    if (value != kDecisive && (is_na(x) || (x != 0) == kDecisive)) value = is_na(x) ? x : kDecisive;
  }
  __device__ void merge(const Logic& other) { add(other.value); }
  __device__ double result(Thread&) const { return value; }
};
using Any = Logic<true>;
using All = Logic<false>;

// The value that came with the largest key. Of equal keys the first in R's order wins, or the last.
template <bool kLastWins>
struct Best {
  double key = 0;
  double value = na_double();
  Index order = -1;

  __device__ void add(double new_key, Index new_order, double new_value) {
    if (is_na(new_key)) return;
    const bool wins_tie = kLastWins ? new_order >= order : new_order < order;
    if (order < 0 || new_key > key || (new_key == key && wins_tie)) {
      key = new_key;
      value = new_value;
      order = new_order;
    }
  }
  __device__ void merge(const Best& other) {
    if (other.order >= 0) add(other.key, other.order, other.value);
  }
  __device__ double result(Thread&) const { return value; }
};
using FirstBest = Best<false>;
using LastBest = Best<true>;

// A reducer as words, to pass between lanes and blocks.
template <typename Reducer>
struct Words {
  static constexpr int kCount = sizeof(Reducer) / sizeof(Word);
  Word word[kCount];

  __device__ static Words of(const Reducer& reducer) {
    Words words;
    memcpy(words.word, &reducer, sizeof reducer);
    return words;
  }
  __device__ Reducer reducer() const {
    Reducer reducer;
    memcpy(&reducer, word, sizeof reducer);
    return reducer;
  }
};

template <typename Reducer>
__device__ void reduce_warp(Reducer& reducer) {
#pragma unroll 1
  for (int distance = 1; distance < 32; distance *= 2) {
    auto words = Words<Reducer>::of(reducer);
    for (Word& word : words.word) word = __shfl_down_sync(0xffffffffU, word, distance);
    reducer.merge(words.reducer());
  }
}

// Leaves the block's result in thread 0. Blocks are made of whole warps.
template <typename Reducer>
__device__ void reduce_block(Reducer& reducer) {
  __shared__ Words<Reducer> of_warp[32];
  const unsigned rank = thread_rank();
  reduce_warp(reducer);
  __syncthreads();
  if (rank % 32 == 0) of_warp[rank / 32] = Words<Reducer>::of(reducer);
  __syncthreads();
  if (rank >= 32) return;
  reducer = rank < block_size() / 32 ? of_warp[rank].reducer() : Reducer();
  reduce_warp(reducer);
}

__device__ inline Word* partial(Word* partials, int result, unsigned block) {
  return partials + (Index(result) * block_count() + block) * (kPartialBytes / sizeof(Word));
}

template <typename Reducer>
__device__ void publish(Reducer& reducer, Word* partials, int result) {
  static_assert(sizeof(Reducer) <= kPartialBytes);
  reduce_block(reducer);
  if (thread_rank() != 0) return;
  Word* place = partial(partials, result, block_rank());
  for (const Word word : Words<Reducer>::of(reducer).word) *place++ = word;
}

// True in the one block that finds every other block's parts published.
__device__ inline bool is_last_block(Report* report) {
  bool last = false;
  if (thread_rank() == 0) {
    __threadfence();
    last = atomicInc(&report->blocks_done, block_count() - 1) == block_count() - 1;
    __threadfence();
  }
  return __syncthreads_or(int(last)) != 0;
}

template <typename Reducer>
__device__ void conclude(Thread& thread, Word* partials, int result) {
  Reducer reducer;
#pragma unroll 1
  for (unsigned block = thread_rank(); block < block_count(); block += block_size()) {
    const volatile Word* place = partial(partials, result, block);
    Words<Reducer> words;
    for (Word& word : words.word) word = *place++;
    reducer.merge(words.reducer());
  }
  reduce_block(reducer);
  if (thread_rank() == 0) thread.report()->results[result].value = reducer.result(thread);
}

}  // namespace cudr
