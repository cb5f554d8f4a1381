// Plain loads and stores. One check covers a warp whose lanes stay in one span; the rest, and all
// faults, are left to the handlers that go lane by lane.

// Where a warp's accesses fall in the span of its first lane. A is the type of an address.
template <typename A, typename T>
class Footprint {
 public:
  Footprint(Warp& warp, const Op& op)
      : addresses_(warp.row<A>(op.sources[0])), active_(warp.active()), lead_(first_lane(active_)) {
    const uint64_t first = static_cast<A>(addresses_[lead_] + op.immediate) + window_of(op.space);
    const Span* span = warp.block().span_for(warp, op, first);
    if (!span || (first & (op.alignment - 1))) return;
    host_ = span->host;
    stride_ = span->lane_stride;
    origin_ = addresses_[lead_] - static_cast<A>(first - span->base);
    last_ = static_cast<A>(span->size - sizeof(T));
    misaligned_ = op.alignment - 1;
  }

  bool found() const { return host_ != nullptr; }
  A offset(unsigned lane) const { return addresses_[lane] - origin_; }
  std::byte* at(unsigned lane) const { return host_ + size_t{lane} * stride_ + offset(lane); }

  bool is_contiguous() const {
    if (active_ != kAllLanes || stride_ != 0 || misaligned_ >= sizeof(T) ||
        addresses_[1] - addresses_[0] != sizeof(T)) {
      return false;
    }
    A strays = 0;
    CUDR_EACH_LANE(lane) {
      strays |= (addresses_[lane] - addresses_[0]) ^ (kLane<A>.index[lane] * A{sizeof(T)});
    }
    return strays == 0 && offset(kLanes - 1) <= last_;
  }

  bool is_uniform() const {
    if (stride_ != 0 || addresses_[lead_] != addresses_[kLanes - 1 - __builtin_clz(active_)]) {
      return false;
    }
    A strays = 0;
    CUDR_EACH_LANE(lane) {
      strays |= (addresses_[lane] ^ addresses_[lead_]) & lane_fill<A>(active_, lane);
    }
    return strays == 0;
  }

  // Also gives each lane's offset, with zero for idle lanes.
  bool is_inside(A* offsets) const {
    constexpr A kSign = A{1} << (8 * sizeof(A) - 1);
    A strays = 0;
    CUDR_EACH_LANE(lane) {
      const A at = offset(lane), used = lane_fill<A>(active_, lane);
      offsets[lane] = at & used;
      strays |= (((at | (last_ - at)) & kSign) | ((at - offset(lead_)) & misaligned_)) & used;
    }
    return strays == 0;
  }

  std::byte* host() const { return host_; }
  uint32_t stride() const { return stride_; }
  unsigned lead() const { return lead_; }

 private:
  const A* addresses_;
  LaneMask active_;
  unsigned lead_;
  std::byte* host_ = nullptr;
  uint32_t stride_ = 0;
  A origin_ = 0, last_ = 0, misaligned_ = 0;
};

template <typename T>
inline T read_as(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename A, typename T>
inline bool report_reads(Warp& warp, const Op& op, const Footprint<A, T>& footprint) {
  const auto first = warp.block().shared_offset(footprint.host());
  if (!first) return true;
  A offsets[kLanes];
  if (!footprint.is_inside(offsets)) return false;
  uint32_t narrowed[kLanes];
  CUDR_EACH_LANE(lane) narrowed[lane] = static_cast<uint32_t>(offsets[lane]);
  warp.block().races()->read(warp, op, *first, narrowed);
  return true;
}

template <typename A, typename T>
const Op* load(Warp& warp, const Op* op, std::byte* out) {
  const Footprint<A, T> footprint(warp, *op);
  if (!footprint.found() || (warp.block().races() && !report_reads(warp, *op, footprint))) {
    return load_by_lane(warp, op, out);
  }
  auto* results = reinterpret_cast<BitsOf<T>*>(out);
  const std::byte* first = footprint.at(footprint.lead());
  if (footprint.is_contiguous()) {
    CUDR_EACH_LANE(lane) results[lane] = read_as<T>(first + lane * sizeof(T));
    return op + 1;
  }
  if (footprint.is_uniform()) {
    const T value = read_as<T>(first);
    CUDR_EACH_LANE(lane) results[lane] = value;
    return op + 1;
  }
  A offsets[kLanes];
  if (!footprint.is_inside(offsets)) return load_by_lane(warp, op, out);
  const std::byte* host = footprint.host();
  if (warp.active() == kAllLanes && footprint.stride() == 0) {
    CUDR_EACH_LANE(lane) results[lane] = read_as<T>(host + offsets[lane]);
    return op + 1;
  }
  // Stale bits in idle lanes could be subnormal numbers, on which some processors crawl.
  CUDR_EACH_LANE(lane) results[lane] = 0;
  for (unsigned lane : LanesOf{warp.active()}) {
    results[lane] = read_as<T>(host + size_t{lane} * footprint.stride() + offsets[lane]);
  }
  return op + 1;
}

template <typename A, typename T>
const Op* store(Warp& warp, const Op* op, std::byte* out) {
  const Footprint<A, T> footprint(warp, *op);
  if (!footprint.found() ||
      (warp.block().races() && warp.block().shared_offset(footprint.host()))) {
    return store_by_lane(warp, op, out);
  }
  const auto* values = warp.row<BitsOf<T>>(op->sources[1]);
  const auto write = [values](std::byte* to, unsigned lane) {
    const auto value = static_cast<T>(values[lane]);
    std::memcpy(to, &value, sizeof value);
  };
  if (footprint.is_contiguous()) {
    std::byte* first = footprint.at(0);
    CUDR_EACH_LANE(lane) write(first + lane * sizeof(T), lane);
    return op + 1;
  }
  A offsets[kLanes];
  if (!footprint.is_inside(offsets)) return store_by_lane(warp, op, out);
  for (unsigned lane : LanesOf{warp.active()}) {
    write(footprint.host() + size_t{lane} * footprint.stride() + offsets[lane], lane);
  }
  return op + 1;
}
