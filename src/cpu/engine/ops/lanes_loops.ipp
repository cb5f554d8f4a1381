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

template <typename T, bool (*holds)(T, T)>
inline LaneMask lanes_where(const T* a, const T* b) {
  BitsOf<T> flags[kLanes], result = 0;
  CUDR_EACH_LANE(lane) flags[lane] = 0 - BitsOf<T>{holds(a[lane], b[lane])};
#ifdef CUDR_USE_AVX2
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kLanes; lane += 32 / sizeof(T)) {
    const __m256i part = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(flags + lane));
    const LaneMask signs = sizeof(T) == 8 ? _mm256_movemask_pd(_mm256_castsi256_pd(part))
                                          : _mm256_movemask_ps(_mm256_castsi256_ps(part));
    result |= signs << lane;
  }
#else
  CUDR_EACH_LANE(lane) result |= kLane<T>.bit[lane] & flags[lane];
#endif
  return static_cast<LaneMask>(result);
}

// op->mode is all ones to invert the result.
template <typename T, bool (*holds)(T, T)>
const Op* compare(Warp& warp, const Op* op, std::byte* out) {
  *reinterpret_cast<LaneMask*>(out) =
      op->mode ^ lanes_where<T, holds>(warp.row<T>(op->sources[0]), warp.row<T>(op->sources[1]));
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
