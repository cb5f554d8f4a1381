// A team of threads for one iteration. They deal out the turns of its long loops, and all run the
// rest alike, so each knows every scalar. One of them stores for all.

#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/team_plan.h"
#include "compiler/passes/weight.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;
using Space = Storage::Space;

// The time of a barrier, in the units of weight.h.
constexpr double kWaitOfWarp = 5;
constexpr double kWaitOfBlock = 20;
constexpr double kWaitOfGrid = 1000;

// See cudr/team.cuh.
constexpr Operation kTeam = symbol("team");
constexpr Operation kSync = method("sync");
constexpr Operation kSplit = method("split");
constexpr Operation kOffer = method("offer");
constexpr Operation kMerge = method("merge");
constexpr Operation kTell = method("tell").of_complex();
constexpr Operation kHear = method("hear").of_complex();
constexpr Operation kAddParts = method("add_parts");

Statement of_team(const Operation& op, Exprs operands = {}) {
  operands.insert(operands.begin(), operation(Type::kBool, kTeam, {}));
  return {Kind::kRun, nullptr, {operation(Type::kBool, op, std::move(operands))}};
}

Expr element(Storage& vector, const Expr& k) {
  return operation(vector.type, op::kLoad, {address(vector), k});
}

void for_each_increase(Block& block, const Storage& vector, FunctionRef<void(Statement&)> change) {
  for (Statement& s : block) {
    if (target_of(s) == &vector) change(s);
    if (s.body != nullptr) for_each_increase(*s.body, vector, change);
    if (s.otherwise != nullptr) for_each_increase(*s.otherwise, vector, change);
  }
}

class Sharer {
 public:
  Sharer(Builder& builder, TeamPlanner& planner, const TeamPlan& plan)
      : builder_(builder), kernel_(builder.kernel()), planner_(planner), plan_(plan) {}

  // No thread is still busy with one run of the block when another starts the next.
  Block rewritten(const Block& block) {
    Block out;
    for (const Statement& s : block) {
      if (const auto shared = plan_.shared.find(&s); shared != plan_.shared.end()) {
        share(s, *shared->second, out);
      } else if (plan_.led.count(&s) != 0) {
        lead(s, out);
      } else {
        run_alike(s, out);
      }
    }
    if (has_open_accesses()) sync(out);
    return out;
  }

 private:
  // The accesses to memory since the last barrier.
  struct Accesses {
    Places read;
    Places written;

    bool conflict_with(const Accesses& others) const {
      return written.meets(others.read) || written.meets(others.written) ||
             read.meets(others.written);
    }
  };

  bool has_open_accesses() const {
    return by_all_.read.size() + by_all_.written.size() + by_leader_.read.size() +
               by_leader_.written.size() !=
           0;
  }

  void sync(Block& out) {
    out.push_back(of_team(kSync));
    by_all_ = by_leader_ = {};
  }

  // Waits if the statement would race with one before it.
  void enter(const Statement& s, bool is_led, Block& out) {
    const Uses uses = uses_in({s});
    Accesses now;
    for (const auto& [from, to] :
         {std::pair(&uses.read, &now.read), {&uses.written, &now.written}}) {
      for (const Place& place : *from) {
        if (place.storage != nullptr && place.storage->space != Space::kRegisters &&
            changing_.has(place))
          to->add(place);
      }
    }
    if (now.conflict_with(by_all_) || (!is_led && now.conflict_with(by_leader_))) sync(out);
    Accesses& open = is_led ? by_leader_ : by_all_;
    open.read.add(now.read);
    open.written.add(now.written);
  }

  // Emits a loop whose turns are dealt out. The threads wait after one that may fail.
  void deal(Statement loop, Block& out) {
    loop.kind = Kind::kShare;
    if (may_fail(*loop.body)) by_all_ = by_leader_ = {};
    out.push_back(std::move(loop));
  }

  void pass_on(const Places& places, const Operation& give, const Operation& take, Block& out) {
    if (places.size() == 0) return;
    int words = 0;
    for (const Place& place : places) {
      out.push_back(of_team(give, {whole(place)}));
      words += place.storage != nullptr ? 2 * place.storage->registers : kObjectWords;
    }
    kernel_.program.team_words = std::max(kernel_.program.team_words, words);
    sync(out);
    for (const Place& place : places) out.push_back(of_team(take, {whole(place)}));
  }

  static Expr whole(const Place& place) {
    return place.storage != nullptr ? address(*place.storage) : read(*place.variable);
  }

  Statement over(const Storage& vector, FunctionRef<Statement(const Expr&)> step) {
    const Variable& counter = builder_.new_counter(vector.capacity);
    const Expr count = vector.capacity->is_constant()
                           ? vector.capacity
                           : parameter(kernel_, "length", without_variables(vector.capacity));
    return {Kind::kFor, &counter, {count}, std::make_shared<Block>(Block{step(read(counter))})};
  }

  // A thread that adds to each element several times does so in a copy of its own.
  void gather(const Statement& loop, Storage& vector, Block& before, Block& after) {
    const double each = planner_.increases({loop}, vector) / plan_.lanes;
    if (each < builder_.roughly(vector.capacity))
      return for_each_increase(*loop.body, vector, [](Statement& s) { s.is_atomic = true; });
    Storage& part = builder_.new_like(vector, "part_of_" + vector.name);
    part.is_per_thread = true;
    for_each_increase(*loop.body, vector,
                      [&](Statement& s) { s.values[0] = element(part, s.values[0]->operands[1]); });
    before.push_back(over(part, [&](const Expr& k) {
      return Statement{Kind::kStore, nullptr, {element(part, k), constant(part.type, 0)}};
    }));
    after.push_back(over(part, [&](const Expr& k) {
      return of_team(kAddParts, {element(vector, k), element(part, k)});
    }));
  }

  void share(const Statement& loop, const Sharing& sharing, Block& out) {
    if (loop.values[0]->uniform) kernel_.program.shared_counts.push_back(loop.values[0]);
    for (const Place& place : sharing.privates) place.storage->is_per_thread = true;
    enter(loop, false, out);
    const Accesses own = by_all_;
    Block after;
    for (const Place& place : sharing.gathered) gather(loop, *place.storage, out, after);
    for (const Place& place : sharing.totals) out.push_back(of_team(kSplit, {whole(place)}));
    deal(loop, out);
    if (!after.empty()) by_all_ = own;
    out.insert(out.end(), after.begin(), after.end());
    pass_on(sharing.totals, kOffer, kMerge, out);
  }

  // One thread runs the statement, as a shared loop of one turn, and tells the others what changed.
  void lead(Statement s, Block& out) {
    enter(s, true, out);
    if (s.kind == Kind::kDeclare) {
      out.push_back({Kind::kDeclare, s.variable, {constant(s.variable->type, 0)}});
      s.kind = Kind::kAssign;
    }
    const Uses uses = uses_in({s});
    Places changed;
    for (const Place& place : uses.written) {
      const auto is_it = [&](const Reduction& each) { return each.variable == place.variable; };
      const bool is_known_to_all =
          place.storage != nullptr
              ? place.storage->space == Space::kRegisters && !planner_.is_private(*place.storage, s)
              : !uses.declared.has(place) &&
                    std::none_of(kernel_.reductions.begin(), kernel_.reductions.end(), is_it);
      if (is_known_to_all) changed.add(place);
    }
    deal({Kind::kFor,
          &builder_.new_counter(index(1), "leader"),
          {index(1)},
          std::make_shared<Block>(Block{std::move(s)})},
         out);
    pass_on(changed, kTell, kHear, out);
  }

  bool is_planned(const Statement& whole) const {
    const auto is_it = [&](const Statement& s) {
      return plan_.shared.count(&s) + plan_.led.count(&s) != 0;
    };
    return (whole.body != nullptr && any_statement(*whole.body, is_it)) ||
           (whole.otherwise != nullptr && any_statement(*whole.otherwise, is_it));
  }

  void run_alike(const Statement& s, Block& out) {
    const bool jumps = jumps_out(s);
    Statement copy = s;
    const bool has_parts = is_planned(s) || (jumps && s.body != nullptr);
    if (has_parts) copy.body = copy.otherwise = nullptr;
    enter(copy, false, out);
    // Waiting before paths part means that no access is pending where they meet again.
    if ((has_parts || jumps) && has_open_accesses()) sync(out);
    if (has_parts) copy.body = std::make_shared<Block>(rewritten(*s.body));
    if (has_parts && s.otherwise != nullptr)
      copy.otherwise = std::make_shared<Block>(rewritten(*s.otherwise));
    out.push_back(std::move(copy));
  }

  Builder& builder_;
  Kernel& kernel_;
  TeamPlanner& planner_;
  const TeamPlan& plan_;
  const Places changing_ = uses_in(kernel_.program.body).written;
  Accesses by_all_;
  Accesses by_leader_;
};

// An overflow would end one thread and leave the others waiting.
bool can_run_alike(const Kernel& kernel) {
  return !kernel.by_blocks && kernel.side_result == nullptr &&
         !any_statement(kernel.program.body, [](const Statement& s) { return may_overflow(s); });
}

}  // namespace

void share_iterations(Builder& builder, double resident_threads) {
  Kernel& kernel = builder.kernel();
  Program& program = kernel.program;
  if (!has_loop(program.body) || !can_run_alike(kernel) ||
      !builder.assume(less(iterations_in(kernel), constant(Type::kDouble, resident_threads / 8)))) {
    return;
  }
  // A quarter of the resident threads keep the device busy.
  const double busy = resident_threads / 4;
  TeamPlanner planner(builder);
  TeamPlan best = planner.plan(1, 0);
  for (const auto& [lanes, wait] : {std::pair(32, kWaitOfWarp),
                                    {kTeamBlock, kWaitOfBlock},
                                    {static_cast<int>(busy), kWaitOfGrid}}) {
    TeamPlan plan = planner.plan(lanes, wait);
    if (plan.shared.empty()) continue;
    const double iterations =
        builder.assume(equal(iterations_in(kernel), constant(Type::kDouble, 1)))
            ? 1
            : builder.roughly(iterations_in(kernel));
    plan.time *= std::max(1.0, iterations * lanes / busy);
    if (1.5 * plan.time < best.time) best = std::move(plan);
  }
  program.lanes = best.lanes;
  if (program.lanes == 1) return;
  program.body = Sharer(builder, planner, best).rewritten(program.body);
  builder.include("cudr/team.cuh");
}

}  // namespace cudr::compiler
