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

// Compilers map vectors of this size to SSE2, NEON and the like.
constexpr unsigned kVectorBytes = 16;

template <typename Vector>
inline bool has_nan(Vector a) {
  if constexpr (sizeof a[0] == 8) {
    return __builtin_isunordered(a[0], a[1]);
  } else {
    return __builtin_isunordered(a[0] + a[1], a[2] + a[3]);
  }
}

#ifdef __x86_64__
// arm64 always has fused multiply-add. On x86-64 it is an extension, so the compiler would call the
// C library for each lane.
const bool kHasFusedInstruction = (__builtin_cpu_init(), __builtin_cpu_supports("fma"));
inline bool has_fused_instruction() { return kHasFusedInstruction; }

// Volatile, because it depends on the rounding mode, and may not run ahead of the test for it.
template <typename Vector>
inline Vector fuse_vectors(Vector a, Vector b, Vector c) {
  // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read the instructions.
  if constexpr (sizeof a[0] == 8) {
    asm volatile("vfmadd231pd %2, %1, %0" : "+x"(c) : "x"(a), "xm"(b));
  } else {
    asm volatile("vfmadd231ps %2, %1, %0" : "+x"(c) : "x"(a), "xm"(b));
  }
  return c;
}
#else
inline bool has_fused_instruction() { return true; }

template <typename Vector>
inline Vector fuse_vectors(Vector a, Vector b, Vector c) {
  if constexpr (sizeof a[0] == 8) {
    return Vector{std::fma(a[0], b[0], c[0]), std::fma(a[1], b[1], c[1])};
  } else {
    return Vector{std::fma(a[0], b[0], c[0]), std::fma(a[1], b[1], c[1]),
                  std::fma(a[2], b[2], c[2]), std::fma(a[3], b[3], c[3])};
  }
}
#endif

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
