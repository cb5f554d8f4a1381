// A team of threads for one iteration. They deal out the turns of its long loops, and all run the
// rest alike, so each knows every scalar. One of them stores for all.

#include <cudr/text.h>

#include <map>
#include <set>

#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/weight.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;
using Space = Storage::Space;

constexpr int kTeamSizes[] = {32, 256};
constexpr double kFewestTurns = 64;
// In turns of the loop's body, what dealing it out and gathering its results costs.
constexpr double kTurnsToGather = 8;

constexpr Operation kTeam = symbol("team");
constexpr Operation kIsLeader = method("is_leader");
constexpr Operation kSync = method("sync");
constexpr Operation kSplit = method("split");
constexpr Operation kMerge = method("merge");

Expr number(double x) { return constant(Type::kDouble, x); }

Expr of_team(const Operation& op, Exprs operands = {}) {
  operands.insert(operands.begin(), operation(Type::kBool, kTeam, {}));
  return operation(Type::kBool, op, std::move(operands));
}

Statement running(const Expr& x) { return {Kind::kRun, nullptr, {x}}; }

const Storage* target_of(const Statement& s) {
  const bool writes = s.kind == Kind::kStore || s.kind == Kind::kUpdate;
  return writes ? s.values[0]->operands[0]->storage : nullptr;
}

// The reduction of the whole kernel that the statement adds to, or null.
const Reduction* reduction_in(const Kernel& kernel, const Statement& s) {
  if (s.kind != Kind::kRun || !s.values[0]->is(op::kAccumulate)) return nullptr;
  for (const Reduction& reduction : kernel.reductions) {
    if (reduction.variable == s.values[0]->operands[0]->variable) return &reduction;
  }
  return nullptr;
}

// Whether the turns of one loop can run in any order.
class Independence {
 public:
  Independence(Builder& builder, const Statement& loop) : builder_(builder), loop_(loop) {
    any_statement(*loop.body, [&](const Statement& s) {
      (s.kind == Kind::kAssign ? assigned_ : inner_).insert(s.variable);
      if (!is_loop(s) && s.variable != nullptr && !s.values.empty())
        values_.emplace(s.variable, s.values[0]);
      if (const Storage* target = target_of(s)) cells_.emplace(target, s.values[0]->operands[1]);
      return false;
    });
    any_term(*loop.body, [&](const Term& x) { return ++reads_[x.variable], false; });
  }

  bool holds() {
    const auto is_shared_cell = [&](const Term& x) {
      const auto cell = x.is(op::kLoad) ? cells_.find(x.operands[0]->storage) : cells_.end();
      return cell != cells_.end() && !same(cell->second, x.operands[1]);
    };
    const auto has_own_cells = [&](const auto& cell) {
      return cell.first->space != Space::kRegisters && differs_each_turn(cell.second);
    };
    return !leaves(*loop_.body) && !has_jump(*loop_.body, Kind::kBreak) &&
           !any_term(*loop_.body, is_shared_cell) &&
           !any_statement(*loop_.body, [&](const Statement& s) { return !allows(s); }) &&
           std::all_of(cells_.begin(), cells_.end(), has_own_cells);
  }

  // The totals and reducers that each thread keeps a part of.
  std::vector<const Variable*> totals;

 private:
  bool is_inner(const Variable* variable) const { return inner_.count(variable) != 0; }

  bool allows(const Statement& s) {
    if (s.kind == Kind::kAssign && !is_inner(s.variable)) {
      if (std::count(totals.begin(), totals.end(), s.variable) != 0)
        return !acts_outside(s.values[0]);
      totals.push_back(s.variable);
      return is_sum(*s.variable) && !acts_outside(s.values[0]);
    }
    if (s.kind == Kind::kRun && s.values[0]->is(op::kAccumulate)) {
      // Of equal keys within an iteration, the order of the turns would decide.
      if (const Reduction* whole = reduction_in(builder_.kernel(), s))
        return !ends_with(whole->reducer, "Best");
      const Variable* reducer = s.values[0]->operands[0]->variable;
      if (is_inner(reducer)) return true;
      totals.push_back(reducer);
      return reads_[reducer] == 1;
    }
    return std::none_of(s.values.begin(), s.values.end(),
                        [&](const Expr& x) { return acts_outside(x); });
  }

  bool acts_outside(const Expr& value) const {
    return any_term(value, [&](const Term& x) {
      if (x.op == nullptr || !x.op->acts || x.is(op::kWarn) || x.is(op::kFlag)) return false;
      const Variable* object =
          x.op->form == Operation::Form::kMethod ? x.operands[0]->variable : nullptr;
      return object == nullptr || !is_inner(object);
    });
  }

  using Reads = std::map<const Variable*, int>;

  // Whether the loop only adds to the variable, and nothing else reads the steps on the way.
  bool is_sum(const Variable& total) {
    Reads steps;
    return is_real(total.type) && all_add_to(&total, &total, steps) &&
           std::all_of(steps.begin(), steps.end(),
                       [&](const auto& step) { return step.second == reads_[step.first]; });
  }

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
        // Each variable is tried once, which also ends any circle.
        if (!is_inner(variable) || !tried_.emplace(total, variable).second) return false;
        Reads attempt = steps;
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

  bool is_invariant(const Expr& value) const {
    return !any_term(value, [&](const Term& x) {
      if (x.storage != nullptr) return cells_.count(x.storage) != 0;
      const Variable* variable = x.variable;
      if (variable == nullptr) return false;
      if (is_inner(variable))
        return variable->definition == nullptr || !is_invariant(variable->definition);
      return variable == loop_.variable || assigned_.count(variable) != 0;
    });
  }

  bool differs_each_turn(const Expr& x) {
    if (x->type != Type::kIndex && x->type != Type::kInteger) return false;
    if (const Variable* variable = x->variable) {
      return variable == loop_.variable || (is_inner(variable) && variable->definition != nullptr &&
                                            differs_each_turn(variable->definition));
    }
    const Exprs& e = x->operands;
    if (is_conversion(*x)) return e[0]->never_na && differs_each_turn(e[0]);
    const bool scales = x->is(op::kMultiply);
    if (!scales && !x->is(op::kAdd) && !x->is(op::kSubtract)) return false;
    const int fixed = is_invariant(e[0]) ? 0 : 1;
    return is_invariant(e[fixed]) && differs_each_turn(e[1 - fixed]) &&
           (!scales || builder_.assume(negation(equal(e[fixed], constant(x->type, 0)))));
  }

  Builder& builder_;
  const Statement& loop_;
  std::set<const Variable*> inner_;
  std::set<const Variable*> assigned_;
  Reads reads_;
  std::multimap<const Variable*, Expr> values_;
  std::set<std::pair<const Variable*, const Variable*>> tried_;
  // Where a turn writes each vector.
  std::map<const Storage*, Expr> cells_;
};

class Sharer {
 public:
  explicit Sharer(Builder& builder) : builder_(builder), kernel_(builder.kernel()) {}

  // Finds the outermost loops that are long, and whose turns are independent.
  bool find_loops(const Block& block) {
    for (const Statement& s : block) {
      const bool is_long =
          s.kind == Kind::kFor && !builder_.assume(less(s.values[0], index(kFewestTurns)));
      if (is_long) {
        Independence independence(builder_, s);
        if (independence.holds()) {
          totals_[s.variable] = independence.totals;
          continue;
        }
      }
      if (s.body != nullptr) find_loops(*s.body);
      if (s.otherwise != nullptr) find_loops(*s.otherwise);
    }
    return !totals_.empty();
  }

  // About how long the kernel takes. A quarter of the resident threads keep the device busy.
  Expr duration(int lanes, double resident_threads) const {
    const Expr weight = running_weight(kernel_.program.body, [&](const Statement& loop) {
      Expr turns = likely_turns(loop);
      if (lanes == 1 || totals_.count(loop.variable) == 0) return turns;
      return plus(times(turns, number(1.0 / lanes)), number(kTurnsToGather));
    });
    return times(weight, larger(number(1), times(iterations_in(kernel_),
                                                 number(4 * lanes / resident_threads))));
  }

  void rewrite(Block& block) const {
    Block out;
    const auto sync = [&] {
      if (out.empty() || out.back().kind != Kind::kRun || !out.back().values[0]->is(kSync))
        out.push_back(running(of_team(kSync)));
    };
    for (Statement& s : block) {
      const Storage* target = target_of(s);
      const bool appends = s.kind == Kind::kRun && s.values[0]->is(op::kAppend);
      if (const auto shared = totals_.find(s.variable); shared != totals_.end()) {
        for (const Variable* total : shared->second)
          out.push_back(running(of_team(kSplit, {read(*total)})));
        s.kind = Kind::kShare;
        sync();
        out.push_back(std::move(s));
        sync();
        for (const Variable* total : shared->second)
          out.push_back(running(of_team(kMerge, {read(*total)})));
      } else if ((target != nullptr && target->space != Space::kRegisters) || appends ||
                 reduction_in(kernel_, s) != nullptr) {
        sync();
        out.push_back({Kind::kIf,
                       nullptr,
                       {of_team(kIsLeader)},
                       std::make_shared<Block>(Block{std::move(s)})});
        sync();
      } else {
        if (s.body != nullptr) rewrite(*s.body);
        if (s.otherwise != nullptr) rewrite(*s.otherwise);
        out.push_back(std::move(s));
      }
    }
    block = std::move(out);
  }

 private:
  Builder& builder_;
  const Kernel& kernel_;
  // By the counter of each loop to share.
  std::map<const Variable*, std::vector<const Variable*>> totals_;
};

// All of a team must take the same path, and only stores and updates can be left to one of them.
bool can_run_alike(const Kernel& kernel) {
  const auto works_in_memory = [](const Term& x) {
    const auto is_memory = [](const Expr& operand) {
      return operand->storage != nullptr && operand->storage->space != Space::kRegisters;
    };
    return x.op != nullptr && x.op->acts && !x.is(op::kAppend) &&
           std::any_of(x.operands.begin(), x.operands.end(), is_memory);
  };
  const auto may_overflow = [](const Statement& s) {
    return s.kind == Kind::kUpdate && s.values.size() > 2;
  };
  return !kernel.by_blocks && !any_term(kernel.program.body, works_in_memory) &&
         !any_statement(kernel.program.body, may_overflow);
}

}  // namespace

void share_iterations(Builder& builder, double resident_threads) {
  Kernel& kernel = builder.kernel();
  if (!has_loop(kernel.program.body) || !can_run_alike(kernel) ||
      !builder.assume(less(iterations_in(kernel), number(resident_threads / 8)))) {
    return;
  }
  Sharer sharer(builder);
  if (!sharer.find_loops(kernel.program.body)) return;
  int& lanes = kernel.program.lanes;
  for (const int size : kTeamSizes) {
    const Expr with_team = times(sharer.duration(size, resident_threads), number(2));
    if (builder.assume(less(with_team, sharer.duration(lanes, resident_threads)))) lanes = size;
  }
  if (lanes == 1) return;
  sharer.rewrite(kernel.program.body);
  builder.include("cudr/team.cuh");
}

}  // namespace cudr::compiler
