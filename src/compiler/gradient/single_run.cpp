#include "compiler/gradient/single_run.h"

#include <algorithm>

#include "compiler/ir/walk.h"

namespace cudr::compiler {

using Kind = Statement::Kind;

bool only_collects(const Statement& loop, const Places& changed) {
  if (loop.kind != Kind::kFor) return false;
  const Block& body = *loop.body;
  if (!has_loop(body) || may_fail(body) || may_warn(body) || leaves(body) ||
      has_jump(body, Kind::kBreak) || uses_in(body).read.meets(changed)) {
    return false;
  }
  return !any_statement(body, [&](const Statement& s) {
    return own_uses(s).written.meets(changed) &&
           !(s.kind == Kind::kStore && s.values[0]->operands[1]->variable == loop.variable);
  });
}

Block postpone_after(Block& forward, const Variable& counter, const Places& collected,
                     const Block& back) {
  const auto loop = std::find_if(forward.begin(), forward.end(),
                                 [&](const Statement& s) { return s.variable == &counter; });
  if (loop == forward.end()) return {};
  Block rest(std::next(loop), forward.end());
  const Uses later = uses_in(rest);
  const Uses needs = uses_in(back);
  const bool spoils_rest = std::any_of(later.read.begin(), later.read.end(), [&](const Place& x) {
    return needs.written.has(x) && !collected.has(x);
  });
  if (may_fail(rest) || leaves(rest) || spoils_rest || needs.read.meets(collected) ||
      needs.read.meets(later.declared) || needs.read.meets(later.written) ||
      needs.written.meets(later.declared) || needs.written.meets(later.written)) {
    return {};
  }
  // A loop whose results lead nowhere has no way back to store them.
  if (!std::all_of(collected.begin(), collected.end(),
                   [&](const Place& x) { return needs.written.has(x); })) {
    return {};
  }
  forward.erase(loop, forward.end());
  return rest;
}

}  // namespace cudr::compiler
