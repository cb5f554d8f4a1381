// As with the lanes of a warp, the warps that are furthest behind run first, until they reach the
// next. A warp whose lanes have split runs by itself until they meet again.
#include "cpu/engine/team.h"

#include <algorithm>

#include "cpu/engine/block.h"

namespace cudr::cpu {
namespace {

constexpr size_t kCachedRegisterBytes = size_t{512} * 1024;

// Gathers the warps that can be made whole, and returns the earliest of their places.
inline const Op* regroup(const Team& warps, Team& whole, const Op* end) {
  const Op* earliest = end;
  unsigned kept = 0;
  for (Warp* warp : warps) {
    if (!warp->regroup()) continue;
    whole.warps[kept++] = warp;
    earliest = std::min(earliest, warp->place());
  }
  whole.size = kept;
  return earliest;
}

}  // namespace

unsigned best_team_size(const Function& kernel) {
  return std::clamp<size_t>(kCachedRegisterBytes / (kernel.register_rows * sizeof(Row)), 1,
                            Team::kLargest);
}

void run_as_team(const Function& kernel, const Team& members) {
  const Op *first = kernel.ops.data(), *end = first + kernel.ops.size();
  const TeamHandler* handlers = kernel.team_handlers.data();
  Team warps;
  for (const Op* op = regroup(members, warps, end); warps.size > 1;
       op = regroup(warps, warps, end)) {
    Team team;
    const Op* limit = end;
    for (Warp* warp : warps) {
      if (warp->place() == op) {
        warp->resume();
        team.warps[team.size++] = warp;
      } else {
        limit = std::min(limit, warp->place());
      }
    }
    const unsigned size = team.size;
    do {
      op = handlers[op - first](team, op);
    } while (team.size == size && op < limit);
    for (Warp* warp : team) warp->wait(op, Group::kReady);
  }
}

}  // namespace cudr::cpu
