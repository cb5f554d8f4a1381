// Unsigned keys whose order is R's order of the values: the two zeros tie, and so do NA and NaN.
#pragma once

#include "common.cuh"

namespace cudr::stats {

// NA is the one integer that negating leaves alone, and its key is the largest or the least.
__device__ inline unsigned sort_key(int x, bool decreasing, bool na_first) {
  return unsigned(x) * (decreasing ? ~0U : 1U) + (0x7fffffffU + na_first);
}

// The largest key and the least have the bits of a NaN, so no number takes them.
template <typename T, typename Key>
__device__ Key key_from_bits(T x, Key bits, bool decreasing, bool na_first) {
  const Key sign = ~(~Key{0} >> 1);
  const Key flip = decreasing ? ~Key{0} : 0;
  const Key key = bits ^ (x < 0 ? ~flip : flip ^ sign);
  return is_na(x) ? (na_first ? 0 : ~Key{0}) : key;
}

// Adding zero makes -0 into 0.
__device__ inline unsigned sort_key(float x, bool decreasing, bool na_first) {
  return key_from_bits(x, __float_as_uint(__fadd_rn(x, 0)), decreasing, na_first);
}

__device__ inline unsigned long long sort_key(double x, bool decreasing, bool na_first) {
  const unsigned long long bits = __double_as_longlong(__dadd_rn(x, 0));
  return key_from_bits(x, bits, decreasing, na_first);
}

}  // namespace cudr::stats
