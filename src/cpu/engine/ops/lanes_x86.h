// What the lane handlers for AVX2 and AVX-512 share.
#pragma once

#include <immintrin.h>

#include "cpu/engine/code.h"

#define CUDR_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define CUDR_BEGIN_TARGET(features) \
  CUDR_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define CUDR_END_TARGET CUDR_PRAGMA(clang attribute pop)
#else
#define CUDR_BEGIN_TARGET(features) CUDR_PRAGMA(GCC push_options) CUDR_PRAGMA(GCC target(features))
#define CUDR_END_TARGET CUDR_PRAGMA(GCC pop_options)
#endif

namespace cudr::cpu {

template <Rounding kHow>
constexpr int kRoundingFlags = _MM_FROUND_NO_EXC |
                               (kHow == Rounding::kZero   ? _MM_FROUND_TO_ZERO
                                : kHow == Rounding::kDown ? _MM_FROUND_TO_NEG_INF
                                : kHow == Rounding::kUp   ? _MM_FROUND_TO_POS_INF
                                                          : _MM_FROUND_TO_NEAREST_INT);

inline void set_rounding(Rounding how) {
  constexpr unsigned kModes[] = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN,
                                 _MM_ROUND_UP};
  _MM_SET_ROUNDING_MODE(kModes[static_cast<int>(how)]);
}

}  // namespace cudr::cpu
