// Handlers for teams, each made from the handler for one warp.

template <Handler run>
[[gnu::flatten]] const Op* run_for_each(Team& team, const Op* __restrict op) {
  for (Warp* warp : team) run(*warp, op, warp->registers() + op->dest);
  return op + 1;
}

// A warp that parks, or goes another way than the first, leaves the team.
template <Handler run>
const Op* follow_first(Team& team, const Op* op) {
  const Op* common = nullptr;
  unsigned kept = 0;
  for (Warp* warp : team) {
    const Op* next = run(*warp, op, warp->registers() + op->dest);
    if (!next) continue;
    if (!common) common = next;
    if (next == common) {
      team.warps[kept++] = warp;
    } else {
      warp->wait(next, Group::kReady);
    }
  }
  team.size = kept;
  return common;
}

// For a handler that always goes on to the next Op, and for one that may not.
template <Handler run>
constexpr Handlers straight{run, {run_for_each<run>}};
template <Handler run>
constexpr Handlers forking{run, {follow_first<run>}};

inline const Op* dispatch(Warp& warp, const Op* op, std::byte* out) {
  return op->run(warp, op, out);
}

// Most branches take all the threads of a team one way.
const Op* branch_team(Team& team, const Op* op) {
  LaneMask taken = 0;
  for (const Warp* warp : team) taken |= lanes_taking(*warp, *op);
  return taken == 0 ? op + 1 : follow_first<branch>(team, op);
}

// Setting up each block's warps would take as long as a short kernel does.
const Op* exit_team(Team& team, const Op* op) {
  Warp& first = *team.warps[0];
  bool as_new = true;
  for (const Warp* warp : team) as_new &= warp->is_as_new();
  if (as_new && first.block().hand_on(team.size)) return first.frame().function->ops.data();
  return follow_first<exit_thread>(team, op);
}
