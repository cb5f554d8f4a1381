// The commonest handlers of control flow, inline so that a team's loop can take them in.
#pragma once

#include "cpu/engine/warp.h"

namespace cudr::cpu {

inline const Op* target_of(const Op* op) { return op + static_cast<int64_t>(op->immediate); }

inline const Op* jump(Warp& warp, const Op* op, std::byte*) { return warp.jump(op, target_of(op)); }

inline LaneMask lanes_taking(const Warp& warp, const Op& branch) {
  return (warp.predicate(branch.sources[0]) ^ branch.mode) & warp.active();
}

inline const Op* branch(Warp& warp, const Op* op, std::byte*) {
  const LaneMask taken = lanes_taking(warp, *op);
  if (taken == 0) return op + 1;
  if (taken == warp.active()) return warp.jump(op, target_of(op));
  return warp.split(op, target_of(op), taken);
}

// Its sources are its number, a thread count or 0, and a predicate to count.
inline const Op* barrier(Warp& warp, const Op* op, std::byte*) {
  return warp.wait(op, Group::kAtBarrier);
}
enum BarrierMode : uint8_t { kBarrierAligned = 1, kBarrierArrive = 2 };

inline const Op* exit_thread(Warp& warp, const Op*, std::byte*) { return warp.exit(); }

}  // namespace cudr::cpu
