#include "compiler/passes/team_plan.h"

#include "compiler/ir/walk.h"
#include "compiler/passes/weight.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

constexpr double kFewestTurns = 4;
// What merging one total costs, in barriers and apart from them.
constexpr double kWaitsToMerge = 0.5;
constexpr double kWorkToMerge = 100;
// A thread cannot pause while the others wait for it, so it leads only what ends within a second.
constexpr double kLongestLed = 1e8;
// Work without stores is led once it costs this many barriers, to leave the other threads idle.
constexpr double kWaitsWorthLeading = 50;

bool can_be_led(const Statement& s) {
  const Block block = {s};
  const auto is_open_ended = [](const Statement& each) {
    return each.kind == Kind::kForever && each.number == 0;
  };
  return !jumps_out(s) && !any_statement(block, is_open_ended) &&
         !any_term(block, [](const Term& x) { return moves_stream(x); });
}

}  // namespace

TeamPlanner::TeamPlanner(Builder& builder) : builder_(builder) {
  any_term(builder.kernel().program.body,
           [&](const Term& x) { return ++mentions_[x.storage], false; });
}

bool TeamPlanner::is_private(const Storage& vector, const Statement& s) const {
  int within = 0;
  any_term({s}, [&](const Term& x) { return within += x.storage == &vector ? 1 : 0, false; });
  return within == mentions_.at(&vector);
}

double TeamPlanner::turns(const Statement& loop) {
  if (loop.kind == Kind::kForever || loop.number != 0) return likely_turns(loop)->value;
  if (loop.values[0]->uniform) return builder_.roughly(loop.values[0]);
  if (const Expr most = builder_.bound(loop.values[0])) return most->value / 4;
  // A length that depends on the data is most often that of a part of some vector.
  double longest = 0;
  for (const Place& place : uses_in(*loop.body).read) {
    if (place.storage != nullptr && place.storage->is_local())
      longest = std::max(longest, builder_.roughly(place.storage->capacity) / 2);
  }
  return longest > 0 ? longest : likely_turns(loop)->value;
}

double TeamPlanner::increases(const Block& block, const Storage& vector) {
  double count = 0;
  for (const Statement& s : block) {
    if (target_of(s) == &vector) ++count;
    if (s.body != nullptr) count += (is_loop(s) ? turns(s) : 1) * increases(*s.body, vector);
    if (s.otherwise != nullptr) count += increases(*s.otherwise, vector);
  }
  return count;
}

double TeamPlanner::time_alone(const Statement& s) {
  if (const auto known = times_alone_.find(&s); known != times_alone_.end()) return known->second;
  double time = 1;
  for (const auto& part : {s.body, s.otherwise}) {
    for (std::size_t k = 0; part != nullptr && k < part->size(); ++k)
      time += time_alone((*part)[k]);
  }
  return times_alone_[&s] = own_weight(s) + (is_loop(s) ? turns(s) * time : time);
}

const Sharing* TeamPlanner::sharing(const Statement& loop) {
  const auto [entry, is_new] = sharings_.try_emplace(&loop);
  if (is_new && turns(loop) >= kFewestTurns) {
    entry->second =
        sharing_of(builder_, loop, [&](const Storage& vector) { return is_private(vector, loop); });
  }
  return entry->second ? &*entry->second : nullptr;
}

bool TeamPlanner::writes_for_all(const Statement& whole) const {
  return any_statement({whole}, [&](const Statement& s) {
    const Places written = own_uses(s).written;
    const auto is_memory = [](const Place& place) {
      return place.storage != nullptr && place.storage->space != Storage::Space::kRegisters;
    };
    return std::any_of(written.begin(), written.end(), is_memory) ||
           (s.kind == Kind::kRun && s.values[0]->is(op::kAppend)) ||
           reduction_in(builder_.kernel(), s) != nullptr;
  });
}

double TeamPlanner::time_of(const Statement& s, double wait, TeamPlan& plan) {
  const double alone = time_alone(s);
  const bool writes = writes_for_all(s);
  if (s.body == nullptr) {
    if (writes) plan.led.insert(&s);
    return writes ? alone + wait / 2 : alone;
  }
  double best = writes ? wait : 1;
  for (const auto& part : {s.body, s.otherwise}) {
    for (std::size_t k = 0; part != nullptr && k < part->size(); ++k)
      best += time_of((*part)[k], wait, plan);
  }
  best = own_weight(s) + (is_loop(s) ? turns(s) * best : best);
  if (const Sharing* shared = is_loop(s) ? sharing(s) : nullptr) {
    const auto totals = static_cast<double>(shared->totals.size());
    const double time = std::ceil(turns(s) / plan.lanes) / turns(s) * alone + wait +
                        totals * (kWaitsToMerge * wait + kWorkToMerge);
    if (time < std::min(best, alone + wait)) {
      plan.shared[&s] = shared;
      return time;
    }
  }
  const bool is_quicker =
      writes ? alone + wait <= best : alone <= best && alone > kWaitsWorthLeading * wait;
  if (!is_quicker || alone > kLongestLed || !can_be_led(s)) return best;
  plan.led.insert(&s);
  return alone + wait;
}

TeamPlan TeamPlanner::plan(int lanes, double wait) {
  TeamPlan plan;
  plan.lanes = lanes;
  for (const Statement& s : builder_.kernel().program.body)
    plan.time += lanes == 1 ? time_alone(s) : time_of(s, wait, plan);
  return plan;
}

}  // namespace cudr::compiler
