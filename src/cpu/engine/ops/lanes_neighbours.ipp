// Loads and stores in which a whole warp's lanes take neighbouring words, or all read one word.
// The rest go to the handlers of lanes_memory.ipp.

template <unsigned kStep, typename T>
inline bool counts_by(const T* values) {
  T strays[kLanes];
  CUDR_EACH_LANE(lane) strays[lane] = (values[lane] - values[0]) ^ (kLane<T>.index[lane] * kStep);
  return are_all_zero(strays);
}

// Addresses that source 0 holds.
template <typename A>
struct Pointers {
  using Index = A;
  static constexpr unsigned kSource = 0;
  template <typename T>
  static constexpr uint64_t kScale = 1;

  // A 32-bit address that wraps round leaves its window here, and so takes the other path.
  static uint64_t base(const Warp&, const Op& op) { return window_of(op.space); }
  template <typename T, Access kAccess>
  static const Op* access_any(Warp& warp, const Op* op, std::byte* out) {
    return (kAccess == Access::kRead ? gather_words<A, T> : scatter_words<A, T>)(warp, op, out);
  }
};

// The addresses of x[i], where source 2 is x, the same in every thread, and source 3 is i.
template <typename I>
struct Elements {
  using Index = I;
  static constexpr unsigned kSource = 3;
  template <typename T>
  static constexpr uint64_t kScale = sizeof(T);

  static uint64_t base(const Warp& warp, const Op& op) {
    return *warp.row<uint64_t>(op.sources[2]);
  }
  // Source 0 is the scratch row.
  template <typename T, Access kAccess>
  [[gnu::noinline]] static const Op* access_any(Warp& warp, const Op* op, std::byte* out) {
    auto* addresses = warp.row<uint64_t>(op->sources[0]);
    const Index* indices = warp.row<Index>(op->sources[kSource]);
    const uint64_t array = base(warp, *op);
    CUDR_EACH_LANE(lane) addresses[lane] = array + static_cast<uint64_t>(indices[lane]) * sizeof(T);
    return Pointers<uint64_t>::access_any<T, kAccess>(warp, op, out);
  }
};

// What all the warps of a block share in one such access: the span that the Op last used.
template <typename Addresses, typename T, Access kAccess>
class Neighbours {
 public:
  static const Op* run(Warp& warp, const Op* op, std::byte* out) {
    return Neighbours(warp, *op, nullptr).access(warp, out) ? op + 1 : run_slowly(warp, op, out);
  }

  static const Op* run_team(Team& team, const Op* op) {
    const uint32_t dest = op->dest;
    Warp* const* warp = team.begin();
    Block& block = (*warp)->block();
    // The first warp finds the span for the others.
    if (!block.is_watching() && !Neighbours(**warp, *op, nullptr).has_span_for(**warp)) {
      access_any(**warp, op, (*warp)->registers() + dest);
      ++warp;
    }
    const Neighbours neighbours(*team.warps[0], *op, nullptr);
    while (warp != team.end() && neighbours.access(**warp, (*warp)->registers() + dest)) ++warp;
    if (warp == team.begin() && block.is_watching() && run_watched_team(team, *op)) return op + 1;
    for (; warp != team.end(); ++warp) run_slowly(**warp, op, (*warp)->registers() + dest);
    return op + 1;
  }

 private:
  using Index = typename Addresses::Index;
  static constexpr uint64_t kScale = Addresses::template kScale<T>;
  static constexpr Index kStep = sizeof(T) / kScale;
  static constexpr auto access_any = Addresses::template access_any<T, kAccess>;

  static const Op* run_slowly(Warp& warp, const Op* op, std::byte* out) {
    return (warp.block().is_watching() ? run_watched : access_any)(warp, op, out);
  }

  [[gnu::noinline]] static const Op* run_watched(Warp& warp, const Op* op, std::byte* out) {
    const Watched* watched = warp.block().cached_span(*op).watched;
    const Neighbours neighbours(warp, *op, watched);
    const uint64_t offset = neighbours.first_offset(warp);
    if (!watched || !neighbours.takes_row(warp, offset) ||
        !admit_row(warp, *op, *watched, neighbours.host_ + offset)) {
      return access_any(warp, op, out);
    }
    if (kAccess == Access::kRead || !watched->history) neighbours.move_row(warp, offset, out);
    return op + 1;
  }

  // False if it has left the accesses to be made warp by warp.
  [[gnu::noinline]] static bool run_watched_team(Team& team, const Op& op) {
    Warp& first = *team.warps[0];
    const Watched* watched = first.block().cached_span(op).watched;
    if (!watched || watched->has_shared_races) return false;
    const Neighbours neighbours(first, op, watched);
    const uint64_t start = neighbours.first_offset(first);
    const auto offset_of = [&](unsigned i) { return start + i * kLanes * sizeof(T); };
    for (unsigned i = 0; i < team.size; ++i) {
      const Warp& warp = *team.warps[i];
      if (warp.index() != first.index() + i || neighbours.first_offset(warp) != offset_of(i) ||
          !neighbours.takes_row(warp, offset_of(i))) {
        neighbours.look_ahead(team, *watched);
        return false;
      }
    }
    return admit_rows(first, op, *watched, neighbours.host_ + start, team.size, [&] {
      for (unsigned i = 0; i < team.size; ++i) {
        neighbours.move_row(*team.warps[i], offset_of(i), team.warps[i]->registers() + op.dest);
      }
    });
  }

  // Prefetches for the whole team, so that the cache misses of scattered accesses overlap.
  void look_ahead(const Team& team, const Watched& watched) const {
    const Index* lead = team.warps[0]->template row<Index>(indices_);
    const auto gap = [&](unsigned lane) {
      return static_cast<uint64_t>(lead[lane + 1]) - lead[lane];
    };
    if (gap(0) == gap(1) || word_starts_ == 0 ||
        !is_worth_fetching(*team.warps[0], watched, first_offset(*team.warps[0]))) {
      return;
    }
    for (const Warp* warp : team) {
      const Index* indices = warp->row<Index>(indices_);
      uint64_t offsets[kLanes];
      CUDR_EACH_LANE(lane) {
        offsets[lane] =
            std::min(origin_ + static_cast<uint64_t>(indices[lane]) * kScale, watched.size - 1);
      }
      fetch_ahead(watched, offsets);
    }
  }

  // Uses the Op's cached span only if its `watched` is the one given. Otherwise no access fits.
  Neighbours(Warp& warp, const Op& op, const Watched* watched)
      : indices_(op.sources[Addresses::kSource]), values_(op.sources[1]) {
    const Span& span = warp.block().cached_span(op);
    host_ = span.host;
    origin_ = Addresses::base(warp, op) + op.immediate - span.base;
    if (op.alignment == sizeof(T) && (span.rights & Span::right(op.space, kAccess)) &&
        (span.base | origin_) % sizeof(T) == 0 && span.watched == watched) {
      word_starts_ = starts(span.size, sizeof(T));
      row_starts_ = starts(span.size, kLanes * sizeof(T));
    }
  }

  // How many offsets in a span leave room for that many bytes.
  static uint64_t starts(uint64_t size, uint64_t bytes) {
    return size < bytes ? 0 : size - bytes + 1;
  }

  [[gnu::always_inline]] uint64_t first_offset(const Warp& warp) const {
    return origin_ + static_cast<uint64_t>(*warp.row<Index>(indices_)) * kScale;
  }

  [[gnu::always_inline]] bool has_span_for(const Warp& warp) const {
    return first_offset(warp) < word_starts_;
  }

  [[gnu::always_inline]] bool is_whole_and_aligned(const Warp& warp) const {
    return warp.active() == kAllLanes && (kStep == 1 || *warp.row<Index>(indices_) % kStep == 0);
  }

  [[gnu::always_inline]] bool takes_row(const Warp& warp, uint64_t offset) const {
    constexpr Index kLargestFirst = std::numeric_limits<Index>::max() - (kLanes - 1) * kStep;
    return is_whole_and_aligned(warp) && offset < row_starts_ &&
           *warp.row<Index>(indices_) <= kLargestFirst &&
           counts_by<kStep>(warp.row<BitsOf<Index>>(indices_));
  }

  [[gnu::always_inline]] void move_row(const Warp& warp, uint64_t offset, std::byte* out) const {
    T* words = reinterpret_cast<T*>(host_ + offset);
    if constexpr (kAccess == Access::kRead) {
      CUDR_EACH_LANE(lane) reinterpret_cast<BitsOf<T>*>(out)[lane] = words[lane];
    } else {
      const auto* values = warp.row<BitsOf<T>>(values_);
      CUDR_EACH_LANE(lane) words[lane] = static_cast<T>(values[lane]);
    }
  }

  [[gnu::always_inline]] bool access(const Warp& warp, std::byte* out) const {
    const uint64_t offset = first_offset(warp);
    if (takes_row(warp, offset)) {
      move_row(warp, offset, out);
      return true;
    }
    if (kAccess != Access::kRead || !is_whole_and_aligned(warp) || offset >= word_starts_ ||
        !counts_by<0>(warp.row<BitsOf<Index>>(indices_))) {
      return false;
    }
    broadcast<BitsOf<T>>(out, *reinterpret_cast<const T*>(host_ + offset));
    return true;
  }

  Slot indices_, values_;
  std::byte* host_;
  uint64_t origin_;  // where in the span index 0 lies
  uint64_t word_starts_ = 0, row_starts_ = 0;
};

template <typename Access>
constexpr Handlers handlers_of{Access::run, {Access::run_team}};
template <typename Addresses, typename T>
constexpr Handlers load = handlers_of<Neighbours<Addresses, T, Access::kRead>>;
template <typename Addresses, typename T>
constexpr Handlers store = handlers_of<Neighbours<Addresses, T, Access::kWrite>>;
