// Unsigned keys whose order is R's order of the values: the two zeros tie, and so do NA and NaN.
#pragma once

#include "common.cuh"

namespace cudr::stats {

__device__ inline unsigned ascending_key(int x) { return unsigned(x) + 0x7fffffffU; }

__device__ inline unsigned ascending_key(float x) {
  const unsigned bits = x == 0 ? 0 : __float_as_uint(x);
  return x < 0 ? ~bits : bits | 0x80000000U;
}

__device__ inline unsigned long long ascending_key(double x) {
  const unsigned long long bits = x == 0 ? 0 : __double_as_longlong(x);
  return x < 0 ? ~bits : bits | 0x8000000000000000ULL;
}

// No value has the largest key, in either direction, which leaves it for the missing ones.
template <typename T>
__device__ auto sort_key(T x, bool decreasing, bool na_first) {
  using Key = decltype(ascending_key(x));
  const Key key = decreasing ? ~ascending_key(x) - 1 : ascending_key(x);
  return Key((is_na(x) ? ~Key{0} : key) + na_first);
}

}  // namespace cudr::stats
