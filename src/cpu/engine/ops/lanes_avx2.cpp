#include "cpu/engine/ops/lanes_prelude.h"

#ifdef CUDR_HAS_AVX2_LANES
#include <immintrin.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define CUDR_USE_AVX2 1
#define CUDR_LANE_ENGINE kAvx2Lanes
#include "cpu/engine/ops/lanes_table.ipp"

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
