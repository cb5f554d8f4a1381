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
    stride_ = span->lane_stride;
    origin_ = lead - static_cast<A>(first - span->base);
    last_ = static_cast<A>(span->size - sizeof(T));
    misaligned_ = op.alignment - 1;
  }

  // These two say where a lane's access is only once a check has passed.
  A offset(unsigned lane) const { return addresses_[lane] - origin_; }
  std::byte* at(unsigned lane) const { return host_ + size_t{lane} * stride_ + offset(lane); }

  // Whether all lanes are active, and each is `kStep` bytes past the one before.
  template <A kStep>
  bool advances_by() const {
    if (active_ != kAllLanes || stride_ != 0 || (kStep & misaligned_) ||
        addresses_[kLanes - 1] - addresses_[0] != (kLanes - 1) * kStep) {
      return false;
    }
    A strays = 0;
    CUDR_EACH_LANE(lane)
    strays |= (addresses_[lane] - addresses_[0]) ^ (kLane<A>.index[lane] * kStep);
    return strays == 0 && offset(kLanes - 1) <= last_;
  }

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

  // Whether there is a span, and the race detector has no need to look lane by lane.
  bool is_usable(Warp& warp, const Op& op) const {
    if (!host_) return false;
    return !warp.block().races() || !warp.block().shared_offset(host_) || admit(*this, warp, op);
  }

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
    if (!self.is_inside()) return false;
    const uint32_t first = *warp.block().shared_offset(self.host_);
    uint32_t offsets[kLanes];
    CUDR_EACH_LANE(lane) offsets[lane] = first + static_cast<uint32_t>(self.offset(lane));
    return warp.block().races()->admit(warp, op, offsets);
  }

  const A* addresses_;
  LaneMask active_;
  std::byte* host_ = nullptr;
  uint32_t stride_ = 0;
  A origin_ = 0, last_ = 0, misaligned_ = 0;
};

template <typename A, typename T>
const Op* load(Warp& warp, const Op* op, std::byte* out) {
  const Footprint<A, T> footprint(warp, *op);
  if (!footprint.is_usable(warp, *op)) return load_by_lane(warp, op, out);
  auto* results = reinterpret_cast<BitsOf<T>*>(out);
  const auto read = [results](unsigned lane, const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    results[lane] = value;
  };
  if (footprint.template advances_by<sizeof(T)>()) {
    const std::byte* first = footprint.at(0);
    CUDR_EACH_LANE(lane) read(lane, first + lane * sizeof(T));
  } else if (footprint.template advances_by<0>()) {
    read(0, footprint.at(0));
    broadcast(out, results[0]);
  } else if (footprint.is_inside()) {
    // Stale bits in idle lanes could be subnormal numbers, on which some processors crawl.
    const LaneMask active = warp.active();
    if (active != kAllLanes)
      CUDR_EACH_LANE(lane) results[lane] &= lane_fill<BitsOf<T>>(active, lane);
    footprint.for_each_access(read);
  } else {
    return load_by_lane(warp, op, out);
  }
  return op + 1;
}

template <typename A, typename T>
const Op* store(Warp& warp, const Op* op, std::byte* out) {
  const Footprint<A, T> footprint(warp, *op);
  if (!footprint.is_usable(warp, *op)) return store_by_lane(warp, op, out);
  const auto* values = warp.row<BitsOf<T>>(op->sources[1]);
  const auto write = [values](unsigned lane, std::byte* to) {
    const auto value = static_cast<T>(values[lane]);
    std::memcpy(to, &value, sizeof value);
  };
  if (footprint.template advances_by<sizeof(T)>()) {
    std::byte* first = footprint.at(0);
    CUDR_EACH_LANE(lane) write(lane, first + lane * sizeof(T));
  } else if (footprint.is_inside()) {
    footprint.for_each_access(write);
  } else {
    return store_by_lane(warp, op, out);
  }
  return op + 1;
}

// x[i], where source 2 is x, the same in every lane, and source 3 is i. Source 0 is the scratch
// row, which gets the addresses only if the elements are not neighbours.
template <typename Index, typename T, Access kAccess>
const Op* access_element(Warp& warp, const Op* op, std::byte* out) {
  const Index* indices = warp.row<Index>(op->sources[3]);
  const uint64_t base = *warp.row<uint64_t>(op->sources[2]);
  const auto address = [=](unsigned lane) {
    return base + static_cast<uint64_t>(indices[lane]) * sizeof(T);
  };
  constexpr uint64_t kLast = (kLanes - 1) * sizeof(T);
  if (warp.active() == kAllLanes && address(kLanes - 1) - address(0) == kLast) {
    const auto* bits = reinterpret_cast<const BitsOf<Index>*>(indices);
    BitsOf<Index> strays = 0;
    CUDR_EACH_LANE(lane) strays |= (bits[lane] - bits[0]) ^ kLane<Index>.index[lane];
    const uint64_t first = address(0) + op->immediate;
    const Span* span = warp.block().span_for(warp, *op, first);
    if (strays == 0 && span && first % sizeof(T) == 0 && span->allows(*op, first + kLast)) {
      std::byte* host = span->host + (first - span->base);
      auto* to = reinterpret_cast<T*>(kAccess == Access::kRead ? out : host);
      const T* from =
          kAccess == Access::kRead ? reinterpret_cast<T*>(host) : warp.row<T>(op->sources[1]);
      CUDR_EACH_LANE(lane) to[lane] = from[lane];
      return op + 1;
    }
  }
  auto* addresses = warp.row<uint64_t>(op->sources[0]);
  CUDR_EACH_LANE(lane) addresses[lane] = address(lane);
  return (kAccess == Access::kRead ? load<uint64_t, T> : store<uint64_t, T>)(warp, op, out);
}
