// shfl, vote and bar.warp, where the whole warp is together and all of it takes part.

inline bool is_whole_warp(const Warp& warp, const Op& op) {
  const auto* members = warp.row<uint32_t>(op.sources[3]);
  LaneMask present = warp.active();
  CUDR_EACH_LANE(lane) present &= members[lane];
  return present == kAllLanes;
}

const Op* ballot_whole_warp(Warp& warp, const Op* op, std::byte* out) {
  if (!is_whole_warp(warp, *op)) return warp.exchange(op, out);
  const auto *choices = warp.row<uint32_t>(op->sources[0]),
             *yes = warp.row<uint32_t>(op->sources[1]);
  broadcast(out, lanes_where<uint32_t, equal<uint32_t>>(choices, yes));
  return op + 1;
}

const Op* synchronize_whole_warp(Warp& warp, const Op* op, std::byte* out) {
  return is_whole_warp(warp, *op) && !warp.block().races() ? op + 1 : warp.exchange(op, out);
}

template <ShuffleMode kMode>
const Op* shuffle_whole_warp(Warp& warp, const Op* op, std::byte* out) {
  const auto *a = warp.row<uint32_t>(op->sources[0]), *b = warp.row<uint32_t>(op->sources[1]);
  const auto* c = warp.row<uint32_t>(op->sources[2]);
  if (!is_whole_warp(warp, *op)) return warp.exchange(op, out);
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
