// The loops that stamp a warp's scattered accesses. Most lanes find only their own stamps, or none,
// and need no more than these. Each loop is compiled for one size of word and one kind of access.
#pragma once

#include <cudr/function_ref.h>

#include "cpu/engine/history.h"
#include "cpu/engine/warp.h"

namespace cudr::cpu {

// Both loops make the writes of the lanes that they stamp.
class LaneAccesses {
 public:
  // `offsets` are in the buffer, and `first` is the stamp of lane 0 without its address.
  LaneAccesses(const Warp& warp, const Op& op, History& history, const uint64_t* offsets,
               Stamp first)
      : first(first),
        op_(op),
        history_(history),
        offsets_(offsets),
        values_(op.access == Access::kWrite ? warp.row<std::byte>(op.sources[1]) : nullptr) {}

  // For accesses of whole words. Returns the lanes that found no Owner, or another thread's.
  LaneMask own(const History::Owners& owners, LaneMask lanes) const;
  // For accesses within one word. A lane that finds another thread's stamp goes to `contested`.
  void stamp(LaneMask lanes, FunctionRef<void(unsigned lane)> contested) const;

  const Stamp first;

 private:
  template <typename Word, bool kWrites, typename Lanes>
  LaneMask own_each(History::Owners owners, Lanes lanes) const;
  template <typename Word, bool kWrites, typename Lanes>
  void stamp_each(Lanes lanes, FunctionRef<void(unsigned lane)> contested) const;

  const Op& op_;
  History& history_;
  const uint64_t* offsets_;
  const std::byte* values_;
};

}  // namespace cudr::cpu
