// Loops over 32 lanes, shaped so that compilers vectorise them.

// All ones in the lanes of `lanes`, and zero in the others.
template <typename T>
inline T lane_fill(LaneMask lanes, unsigned lane) {
  return (lanes & kLane<T>.bit[lane]) == 0 ? 0 : ~T{0};
}

// A shift by op->immediate, which is less than the width.
template <typename T, bool kLeft>
const Op* shift_by_immediate(Warp& warp, const Op* op, std::byte* out) {
  const T* a = warp.row<T>(op->sources[0]);
  const auto count = static_cast<unsigned>(op->immediate);
  CUDR_EACH_LANE(lane)
  reinterpret_cast<T*>(out)[lane] = kLeft ? a[lane] << count : a[lane] >> count;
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
  set_rounding(static_cast<Rounding>(op->mode));
  const Op* next = op->inner(warp, op, out);
  set_rounding(Rounding::kNearest);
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
