// Loops over 32 lanes, shaped so that compilers vectorise them.

// A row may be both source and result, but each lane reads only itself.
#ifdef __clang__
#define CUDR_EACH_LANE(lane) for (unsigned lane = 0; lane < kLanes; ++lane)
#else
#define CUDR_EACH_LANE(lane) \
  _Pragma("GCC ivdep") _Pragma("GCC unroll 8") for (unsigned lane = 0; lane < kLanes; ++lane)
#endif

template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
struct LaneTable {
  T bit[kLanes] = {}, index[kLanes] = {};

  constexpr LaneTable() {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      bit[lane] = T{1} << lane;
      index[lane] = lane;
    }
  }
};
template <typename T>
alignas(64) constexpr LaneTable<BitsOf<T>> kLane;

// All ones in the lanes of `lanes`, and zero in the others.
template <typename T>
inline T lane_fill(LaneMask lanes, unsigned lane) {
  return (lanes & kLane<T>.bit[lane]) == 0 ? 0 : ~T{0};
}

template <typename Function, Function f>
struct Map;

template <typename Result, typename... Arguments, Result (*f)(Arguments...)>
struct Map<Result (*)(Arguments...), f> {
  static void apply(Result* results, const Arguments*... arguments) {
#ifdef __clang__
    Result staged[kLanes];
    CUDR_EACH_LANE(lane) staged[lane] = f(arguments[lane]...);
    std::memcpy(results, staged, sizeof staged);
#else
    CUDR_EACH_LANE(lane) results[lane] = f(arguments[lane]...);
#endif
  }

  template <size_t... kIndex>
  static void apply(const Warp& warp, const Op* op, std::byte* out,
                    std::index_sequence<kIndex...>) {
    apply(reinterpret_cast<Result*>(out), warp.row<Arguments>(op->sources[kIndex])...);
  }

  static const Op* run(Warp& warp, const Op* op, std::byte* out) {
    apply(warp, op, out, std::index_sequence_for<Arguments...>());
    return op + 1;
  }
};

// The handler that applies a scalar function to every lane, idle or not.
template <auto f>
constexpr Handler each = Map<decltype(f), f>::run;

// The same for a shift by op->immediate, which is less than the width.
template <typename T, bool kLeft>
const Op* shift_by_immediate(Warp& warp, const Op* op, std::byte* out) {
  const T* a = warp.row<T>(op->sources[0]);
  const auto count = static_cast<unsigned>(op->immediate);
  CUDR_EACH_LANE(lane)
  reinterpret_cast<T*>(out)[lane] = kLeft ? a[lane] << count : a[lane] >> count;
  return op + 1;
}

// op->mode is all ones to invert the result.
template <typename T, bool (*holds)(T, T)>
const Op* compare(Warp& warp, const Op* op, std::byte* out) {
  const T *a = warp.row<T>(op->sources[0]), *b = warp.row<T>(op->sources[1]);
  BitsOf<T> result = 0;
  CUDR_EACH_LANE(lane) result |= kLane<T>.bit[lane] & (0 - BitsOf<T>{holds(a[lane], b[lane])});
  *reinterpret_cast<LaneMask*>(out) = static_cast<LaneMask>(result) ^ op->mode;
  return op + 1;
}

template <typename T>
inline void blend(T* results, const T* a, const T* b, LaneMask lanes) {
  CUDR_EACH_LANE(lane) {
    const T if_set = a[lane], if_clear = b[lane];
    results[lane] = (lanes & kLane<T>.bit[lane]) == 0 ? if_clear : if_set;
  }
}

template <typename T>
const Op* select(Warp& warp, const Op* op, std::byte* out) {
  blend(reinterpret_cast<T*>(out), warp.row<T>(op->sources[0]), warp.row<T>(op->sources[1]),
        warp.predicate(op->sources[2]));
  return op + 1;
}

template <LaneMask (*f)(LaneMask, LaneMask)>
const Op* combine_predicates(Warp& warp, const Op* op, std::byte* out) {
  *reinterpret_cast<LaneMask*>(out) =
      f(warp.predicate(op->sources[0]), warp.predicate(op->sources[1]));
  return op + 1;
}

template <typename T>
inline void merge_as(std::byte* to, const std::byte* from, LaneMask lanes) {
  blend(reinterpret_cast<T*>(to), reinterpret_cast<const T*>(from), reinterpret_cast<T*>(to),
        lanes);
}

void merge(Width width, std::byte* to, const std::byte* from, LaneMask lanes) {
  if (width == Width::k64) return merge_as<uint64_t>(to, from, lanes);
  if (width == Width::k32) return merge_as<uint32_t>(to, from, lanes);
  auto& predicate = *reinterpret_cast<LaneMask*>(to);
  predicate = (predicate & ~lanes) | (*reinterpret_cast<const LaneMask*>(from) & lanes);
}

// Runs op->inner under the Rounding in op->mode.
const Op* with_rounding(Warp& warp, const Op* op, std::byte* out) {
#ifdef CUDR_USE_AVX2
  constexpr unsigned kModes[] = {_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN,
                                 _MM_ROUND_UP};
  const unsigned state = _mm_getcsr();
  _mm_setcsr(state | kModes[op->mode]);
  const Op* next = op->inner(warp, op, out);
  _mm_setcsr(state);
#else
  constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kModes[op->mode]);
  const Op* next = op->inner(warp, op, out);
  std::fesetround(FE_TONEAREST);
#endif
  return next;
}

inline void permute_lanes(uint32_t* results, const uint32_t* values, const uint32_t* sources) {
#ifdef CUDR_USE_AVX2
  const auto* quarters = reinterpret_cast<const float*>(values);
  for (unsigned lane = 0; lane < kLanes; lane += 8) {
    const __m256i index = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(sources + lane));
    __m256 from[4];
    for (size_t i = 0; i < 4; ++i)
      from[i] = _mm256_permutevar8x32_ps(_mm256_loadu_ps(quarters + 8 * i), index);
    const __m256 odd = _mm256_castsi256_ps(_mm256_slli_epi32(index, 28));
    const __m256 upper = _mm256_castsi256_ps(_mm256_slli_epi32(index, 27));
    _mm256_storeu_ps(reinterpret_cast<float*>(results + lane),
                     _mm256_blendv_ps(_mm256_blendv_ps(from[0], from[1], odd),
                                      _mm256_blendv_ps(from[2], from[3], odd), upper));
  }
#else
  CUDR_EACH_LANE(lane) results[lane] = values[sources[lane]];
#endif
}

// shfl, where the whole warp is together and all of it takes part.
template <ShuffleMode kMode>
const Op* shuffle_whole_warp(Warp& warp, const Op* op, std::byte* out) {
  const auto *a = warp.row<uint32_t>(op->sources[0]), *b = warp.row<uint32_t>(op->sources[1]);
  const auto *c = warp.row<uint32_t>(op->sources[2]), *members = warp.row<uint32_t>(op->sources[3]);
  LaneMask present = warp.active();
  CUDR_EACH_LANE(lane) present &= members[lane];
  if (present != kAllLanes) return warp.exchange(op, out);
  uint32_t sources[kLanes], values[kLanes];
  CUDR_EACH_LANE(lane) {
    const auto self = static_cast<int>(kLane<uint32_t>.index[lane]);
    const int found = shuffle_source(kMode, self, b[lane], c[lane]);
    sources[lane] = found < 0 ? self : found;
    values[lane] = a[lane];
  }
  permute_lanes(reinterpret_cast<uint32_t*>(out), values, sources);
  return op + 1;
}

const Op* run_together(Warp& warp, const Op* op, const Op* limit) {
  std::byte* registers = warp.frame().at(0);
  do {
    op = op->run(warp, op, registers + op->dest);
  } while (op && op < limit);
  return op;
}

const Op* run_apart(Warp& warp, const Op* op, const Op* limit) {
  std::byte* registers = warp.frame().at(0);
  Row staged;
  do {
    if (op->merge == Width::kNone) {
      op = op->run(warp, op, registers + op->dest);
    } else {
      const Op* next = op->run(warp, op, staged.bytes);
      if (next) merge(op->merge, registers + op->dest, staged.bytes, warp.active());
      op = next;
    }
  } while (op && op < limit);
  return op;
}
