#include "compiler/passes/independence.h"

#include <cudr/text.h>

#include <map>

#include "compiler/ir/turns.h"
#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

// Finds the variables to which a loop only adds.
class Sums {
 public:
  Sums(const Block& body, const Places& inner) : inner_(inner) {
    any_statement(body, [&](const Statement& s) {
      if (!is_loop(s) && s.variable != nullptr && !s.values.empty())
        values_.emplace(s.variable, s.values[0]);
      return false;
    });
    any_term(body, [&](const Term& x) { return ++reads_[x.variable], false; });
  }

  // Whether the loop only adds to the variable, and nothing else reads the steps on the way.
  bool is_sum(const Variable& total) {
    Reads steps;
    return is_real(total.type) && all_add_to(&total, &total, steps) &&
           std::all_of(steps.begin(), steps.end(),
                       [&](const auto& step) { return step.second == reads_[step.first]; });
  }

 private:
  using Reads = std::map<const Variable*, int>;

  bool all_add_to(const Variable* step, const Variable* total, Reads& steps) {
    const auto [first, end] = values_.equal_range(step);
    return first != end && std::all_of(first, end, [&](const auto& value) {
             return adds_to(value.second, total, steps);
           });
  }

  // Whether x is the total plus other terms. If so, its reads on the way are added to `steps`.
  bool adds_to(const Expr& x, const Variable* total, Reads& steps) {
    if (const Variable* variable = x->variable) {
      if (variable != total && steps.count(variable) == 0) {
        // Each variable is tried once. An inner loop may lead back to it, which then counts as a
        // step.
        if (!inner_.has(variable) || !tried_.emplace(total, variable).second) return false;
        Reads attempt = steps;
        attempt[variable] = 0;
        if (!all_add_to(variable, total, attempt)) return false;
        steps = std::move(attempt);
      }
      ++steps[variable];
      return true;
    }
    const auto through = [&](int k) { return adds_to(x->operands[k], total, steps); };
    return (x->is(op::kAdd) && (through(0) || through(1))) ||
           (x->is(op::kSubtract) && through(0)) || (x->is(op::kMultiplyAdd) && through(2));
  }

  const Places& inner_;
  Reads reads_;
  std::multimap<const Variable*, Expr> values_;
  std::set<std::pair<const Variable*, const Variable*>> tried_;
};

bool is_only_increased(const Block& body, const Uses& uses, Storage& vector) {
  return !uses.read.has(&vector) && !any_statement(body, [&](const Statement& s) {
    return target_of(s) == &vector && s.kind != Kind::kIncrease;
  });
}

// Whether the result depends on the order in which the turns run.
bool needs_order(const Kernel& kernel, const Statement& loop) {
  const Block& body = *loop.body;
  const auto keeps_best = [&](const Statement& s) {
    const Reduction* whole = reduction_in(kernel, s);
    return whole != nullptr && ends_with(whole->reducer, "Best");
  };
  return leaves(body) || has_jump(body, Kind::kBreak) || any_statement(body, keeps_best) ||
         any_term(body, [](const Term& x) {
           return moves_stream(x) || x.is(op::kAppend) || x.is(op::kDetail);
         });
}

}  // namespace

const Reduction* reduction_in(const Kernel& kernel, const Statement& s) {
  if (s.kind != Kind::kRun || !s.values[0]->is(op::kAccumulate)) return nullptr;
  for (const Reduction& reduction : kernel.reductions) {
    if (reduction.variable == s.values[0]->operands[0]->variable) return &reduction;
  }
  return nullptr;
}

bool moves_stream(const Term& x) {
  return x.is(op::kNewSeed) || x.is(op::kReseed) || x.is(op::kSetDraws);
}

std::optional<Sharing> sharing_of(Builder& builder, const Statement& loop,
                                  FunctionRef<bool(const Storage&)> is_private) {
  if (loop.kind != Kind::kFor || needs_order(builder.kernel(), loop)) return std::nullopt;
  const Block& body = *loop.body;
  Turns turns(builder, loop);
  const Uses& uses = turns.uses();
  Sums sums(body, uses.declared);
  Sharing sharing;
  for (const Place& place : uses.written) {
    if (uses.declared.has(place)) continue;
    if (const Variable* variable = place.variable) {
      const auto adds_to_it = [&](const Statement& s) {
        return s.kind == Kind::kRun && own_uses(s).written.has(place);
      };
      const auto is_of_kernel = [&](const Reduction& whole) { return whole.variable == variable; };
      const auto& reductions = builder.kernel().reductions;
      if (std::any_of(reductions.begin(), reductions.end(), is_of_kernel)) continue;
      if (any_statement(body, adds_to_it) ? uses.read.has(place) : !sums.is_sum(*variable))
        return std::nullopt;
      sharing.totals.add(place);
      continue;
    }
    Storage& vector = *place.storage;
    const bool is_short = vector.space == Storage::Space::kRegisters;
    if (vector.is_local() && is_private(vector)) {
      sharing.privates.add(place);
    } else if (is_short || !(loop.has_own_cells || turns.have_own_cells(vector))) {
      if (!is_only_increased(body, uses, vector)) return std::nullopt;
      (is_short ? sharing.totals : sharing.gathered).add(place);
    }
  }
  return sharing;
}

}  // namespace cudr::compiler
