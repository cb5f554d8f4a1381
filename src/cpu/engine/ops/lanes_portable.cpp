// The lane handlers for any processor. What compilers do not vectorise by themselves comes first,
// and the files for other instruction sets define the same.
#include "cpu/engine/ops/lanes_prelude.h"

namespace cudr::cpu {
namespace {

// Of flags that are all ones or zero.
template <typename T>
inline LaneMask lanes_flagged(const T* flags) {
  T lanes = 0;
  CUDR_EACH_LANE(lane) lanes |= kLane<T>.bit[lane] & flags[lane];
  return static_cast<LaneMask>(lanes);
}

template <typename T>
inline bool are_all_zero(const T* values) {
  T bits = 0;
  CUDR_EACH_LANE(lane) bits |= values[lane];
  return bits == 0;
}

inline void permute_lanes(uint32_t* results, const uint32_t* values, const uint32_t* sources) {
  CUDR_EACH_LANE(lane) results[lane] = values[sources[lane]];
}

template <typename T>
inline void square_roots(T* results, const T* a) {
  CUDR_EACH_LANE(lane) results[lane] = std::sqrt(a[lane]);
}

template <Rounding kHow, typename T>
inline void round_to_whole(T* results, const T* a) {
  CUDR_EACH_LANE(lane) {
    results[lane] = kHow == Rounding::kZero   ? std::trunc(a[lane])
                    : kHow == Rounding::kDown ? std::floor(a[lane])
                    : kHow == Rounding::kUp   ? std::ceil(a[lane])
                                              : std::rint(a[lane]);
  }
}

inline void set_rounding(Rounding how) {
  constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kModes[static_cast<int>(how)]);
}

}  // namespace
}  // namespace cudr::cpu

#define CUDR_LANE_ENGINE kPortableLanes
#include "cpu/engine/ops/lanes_table.ipp"
