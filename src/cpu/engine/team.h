// Warps of one block that take each Op together, and so share the cost of interpreting it.
#pragma once

#include "cpu/engine/warp.h"

namespace cudr::cpu {

struct Team {
  static constexpr unsigned kLargest = 16;

  Warp* warps[kLargest];
  unsigned size = 0;

  Warp* const* begin() const { return warps; }
  Warp* const* end() const { return warps + size; }
};

// How many of a kernel's warps fit in the processor's own caches.
unsigned best_team_size(const Function& kernel);

// Runs the warps for as long as two of them can go on. Warp::run() then takes each from there.
void run_as_team(const Function& kernel, const Team& members);

}  // namespace cudr::cpu
