// Plain loads and stores. One check covers a warp whose lanes stay in one span; the rest, and all
// faults, are left to the handlers that go lane by lane.

// Where a warp's accesses fall in the span of its first lane. A is the type of an address.
template <typename A, typename T>
class Footprint {
 public:
  Footprint(Warp& warp, const Op& op)
      : addresses_(warp.row<A>(op.sources[0])), active_(warp.active()) {
    const A lead = addresses_[first_lane(active_)];
    const uint64_t first = static_cast<A>(lead + op.immediate) + window_of(op.space);
    const Span* span = warp.block().span_for(warp, op, first);
    if (!span || ((first | span->base) & (op.alignment - 1))) return;
    host_ = span->host;
    watched_ = span->watched;
    stride_ = span->lane_stride;
    origin_ = lead - static_cast<A>(first - span->base);
    last_ = static_cast<A>(span->size - sizeof(T));
    misaligned_ = op.alignment - 1;
  }

  // These two say where a lane's access is only once a check has passed.
  A offset(unsigned lane) const { return addresses_[lane] - origin_; }
  std::byte* at(unsigned lane) const { return host_ + size_t{lane} * stride_ + offset(lane); }

  // An offset outside the span sets the sign bit of itself, or of its distance from the end.
  bool is_inside() const {
    A offsets = 0, distances = 0;
    if (active_ == kAllLanes) {
      CUDR_EACH_LANE(lane) {
        offsets |= offset(lane);
        distances |= last_ - offset(lane);
      }
    } else {
      CUDR_EACH_LANE(lane) {
        const A used = offset(lane) & lane_fill<A>(active_, lane);
        offsets |= used;
        distances |= last_ - used;
      }
    }
    return static_cast<std::make_signed_t<A>>(offsets | distances) >= 0 && !(offsets & misaligned_);
  }

  bool is_usable() const { return host_ && is_inside(); }
  const Watched* watched() const { return watched_; }
  // Whether no check needs to look lane by lane.
  bool is_admitted(Warp& warp, const Op& op) const { return !watched_ || admit(*this, warp, op); }

  template <typename F>
  void for_each_access(F f) const {
    if (active_ != kAllLanes) {
      for (unsigned lane : LanesOf{active_}) f(lane, at(lane));
    } else if (stride_ == 0) {
      CUDR_EACH_LANE(lane) f(lane, host_ + offset(lane));
    } else {
      CUDR_EACH_LANE(lane) f(lane, at(lane));
    }
  }

 private:
  [[gnu::noinline]] static bool admit(Footprint self, Warp& warp, const Op& op) {
    const uint64_t first = self.watched_->offset_of(self.host_);
    uint64_t offsets[kLanes];
    CUDR_EACH_LANE(lane) offsets[lane] = first + self.offset(lane);
    return admit_lanes(warp, op, *self.watched_, offsets);
  }

  const A* addresses_;
  LaneMask active_;
  std::byte* host_ = nullptr;
  const Watched* watched_ = nullptr;
  uint32_t stride_ = 0;
  A origin_ = 0, last_ = 0, misaligned_ = 0;
};

template <typename A, typename T>
[[gnu::noinline]] const Op* gather_words(Warp& warp, const Op* op, std::byte* out) {
  const Footprint<A, T> footprint(warp, *op);
  if (!footprint.is_usable() || !footprint.is_admitted(warp, *op)) {
    return load_by_lane(warp, op, out);
  }
  auto* results = reinterpret_cast<BitsOf<T>*>(out);
  // Stale bits in idle lanes could be subnormal numbers, on which some processors crawl.
  const LaneMask active = warp.active();
  if (active != kAllLanes) {
    CUDR_EACH_LANE(lane) results[lane] &= lane_fill<BitsOf<T>>(active, lane);
  }
  footprint.for_each_access([results](unsigned lane, const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    results[lane] = value;
  });
  return op + 1;
}

template <typename A, typename T>
[[gnu::noinline]] const Op* scatter_words(Warp& warp, const Op* op, std::byte* out) {
  const Footprint<A, T> footprint(warp, *op);
  if (!footprint.is_usable() || !footprint.is_admitted(warp, *op)) {
    return store_by_lane(warp, op, out);
  }
  if (footprint.watched() && footprint.watched()->history) return op + 1;  // it has been written
  const auto* values = warp.row<BitsOf<T>>(op->sources[1]);
  footprint.for_each_access([values](unsigned lane, std::byte* to) {
    const auto value = static_cast<T>(values[lane]);
    std::memcpy(to, &value, sizeof value);
  });
  return op + 1;
}

// A 32-bit atomic addition to shared memory, which no other host thread sees, with no result.
template <typename A>
const Op* tally(Warp& warp, const Op* op, std::byte* out) {
  const Footprint<A, uint32_t> footprint(warp, *op);
  if (!footprint.is_usable() || warp.block().is_watching()) {
    return atomic_without_result(warp, op, out);
  }
  const auto* values = warp.row<uint32_t>(op->sources[1]);
  footprint.for_each_access(
      [values](unsigned lane, std::byte* to) { *reinterpret_cast<uint32_t*>(to) += values[lane]; });
  return op + 1;
}
