#include "cpu/engine/ops/lanes_prelude.h"

#define CUDR_LANE_ENGINE kPortableLanes
#include "cpu/engine/ops/lanes_table.ipp"

namespace cudr::cpu {

const LaneEngine& lane_engine() {
#ifdef CUDR_HAS_AVX2_LANES
  static const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                               !std::getenv("CUDR_CPU_PORTABLE");
  if (has_avx2) return kAvx2Lanes;
#endif
  return kPortableLanes;
}

}  // namespace cudr::cpu
