// A long kernel runs in slices. A thread that has spent its share of work keeps its variables in
// memory and stops, and the next launch skips to that point. Each thread does the same work in the
// same order wherever it pauses, so no result depends on that.

#include <map>
#include <utility>

#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/weight.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

// Weights that take well under a second: for one thread, and for each of those that fill a device.
constexpr double kMostForOne = 1e7;
constexpr double kMostForEach = 2e5;
// Without loops, most of the weight hides behind the waits for memory.
constexpr double kMostForEachWithoutLoops = 4e6;
// A loop that is lighter is never broken off, if it lies in another that can be.
constexpr double kHeaviestUnbroken = 1e5;
// A loop whose count varies between iterations is light if that stays within this.
constexpr double kFewTurns = 256;

// See cudr::Slice.
constexpr Operation kSlice = symbol("slice");
constexpr Operation kThread = symbol("thread");
constexpr Operation kPoint = method("point");
constexpr Operation kSpend = method("spend");
constexpr Operation kKeep = method("keep").of_complex();
constexpr Operation kRestore = method("restore").of_complex();
constexpr Operation kResume = method("resume");
constexpr Operation kPause = method("pause");

Expr number(double x) { return constant(Type::kDouble, x); }
Expr integer(int x) { return constant(Type::kInteger, x); }

Expr of_slice(Type type, const Operation& op, Exprs operands = {}) {
  operands.insert(operands.begin(), operation(Type::kBool, kSlice, {}));
  return known_present(operation(type, op, std::move(operands)));
}

Statement running(const Operation& op, Exprs operands = {}) {
  return {Kind::kRun, nullptr, {of_slice(Type::kBool, op, std::move(operands))}};
}

Statement when(const Expr& condition, Block body) {
  return {Kind::kIf, nullptr, {condition}, std::make_shared<Block>(std::move(body))};
}

class Planner {
 public:
  explicit Planner(Builder& builder) : builder_(builder), lanes_(builder.kernel().program.lanes) {}

  // Whether the launch's inputs do not show it to be short.
  bool is_open_ended(const Statement& loop) const {
    if (loop.kind == Kind::kForever) return loop.number == 0;
    if (!is_loop(loop) || loop.values[0]->uniform) return false;
    const Expr& count = loop.values[0];
    return builder_.has_range(count) &&
           !builder_.assume_within(count, index(-kLargestInteger), index(kFewTurns));
  }

  Expr weight(const Block& block) const {
    return running_weight(block, [&](const Statement& loop) {
      if (loop.cost != nullptr) return number(0);
      return loop.kind == Kind::kShare
                 ? larger(times(likely_turns(loop), number(1.0 / lanes_)), number(1))
                 : likely_turns(loop);
    });
  }

  Expr cost(const Block& block) const {
    Expr whole = known_present(convert(smaller(weight(block), number(0x1p29)), Type::kInteger));
    return whole->is_constant() ? whole : parameter(builder_.kernel(), "cost", whole);
  }

  // The threads of a team must spend alike, so they count nothing within a loop that they share.
  void plan(Block& block, bool is_in_loop) const {
    for (Statement& s : block) {
      if (s.kind == Kind::kShare || s.body == nullptr) continue;
      const bool is_open = is_open_ended(s);
      const bool pauses =
          is_loop(s) && ((is_open && !is_in_loop) ||
                         builder_.prefers(less(number(kHeaviestUnbroken), weight({s}))));
      plan(*s.body, is_in_loop || pauses);
      if (s.otherwise != nullptr) plan(*s.otherwise, is_in_loop);
      s.pauses = pauses;
      if (pauses || is_open) s.cost = cost(*s.body);
    }
  }

 private:
  Builder& builder_;
  int lanes_;
};

bool has_pause(const Statement& s) {
  return any_statement({s}, [](const Statement& each) { return each.pauses; });
}

class Writer {
 public:
  explicit Writer(Kernel& kernel) : kernel_(kernel), program_(kernel.program) {}

  void run() {
    note_uses(program_.body);
    place_ = 0;
    Block body;
    add_pause(program_.cost, {}, number(0), body, body);
    block(program_.body, body);
    declarations_.insert(declarations_.end(), body.begin(), body.end());
    program_.body = std::move(declarations_);
  }

 private:
  struct Span {
    int first;
    int last;
  };

  static Expr point() { return of_slice(Type::kInteger, kPoint); }
  static Expr is_running() { return equal(point(), integer(0)); }

  // Numbers the statements in order, and notes which use each variable and each vector.
  void note_uses(const Block& block) {
    any_statement(block, [&](const Statement& s) {
      const auto note = [&](const void* thing) {
        uses_.try_emplace(thing, Span{place_, 0}).first->second.last = place_;
      };
      note(s.variable);
      for (const Expr& value : s.values)
        any_term(value, [&](const Term& x) { return note(x.variable), note(x.storage), false; });
      ++place_;
      return false;
    });
  }

  static int size_of(const Statement& s) {
    int size = 0;
    any_statement({s}, [&](const Statement&) { return ++size, false; });
    return size;
  }

  // What a thread must keep if it pauses in the loop, each with its size in words.
  std::vector<std::pair<Expr, int>> live(const Statement& loop, int end) const {
    std::vector<std::pair<Expr, int>> found = {{operation(Type::kBool, kThread, {}), kThreadWords}};
    const int since = loops_.empty() ? place_ : loops_.front();
    for (const auto& [variable, words] : in_scope_) {
      if (uses_.at(variable).last >= since || variable == loop.variable)
        found.emplace_back(read(*variable), words);
    }
    for (Storage& storage : kernel_.storages) {
      const auto span = uses_.find(&storage);
      if (storage.space != Storage::Space::kRegisters || span == uses_.end()) continue;
      if (span->second.last >= since && span->second.first < std::max(end, loops_end_))
        found.emplace_back(address(storage), storage.registers * words_in(storage.type));
    }
    return found;
  }

  static int words_in(Type type) { return (compiler::size_of(type) + 7) / 8; }

  // `before` gets the code that resumes, and `at` the code that pauses.
  void add_pause(const Expr& cost, const std::vector<std::pair<Expr, int>>& kept,
                 const Expr& share_done, Block& before, Block& at) {
    const Expr number = integer(++points_);
    Block keeping;
    Block restoring;
    int words = 0;
    for (const auto& [x, size] : kept) {
      keeping.push_back(running(kKeep, {x}));
      restoring.push_back(running(kRestore, {x}));
      words += size;
    }
    program_.kept_words = std::max(program_.kept_words, words);
    keeping.push_back(running(kPause, {number, share_done}));
    keeping.push_back({Kind::kLeave, nullptr, {}, {}, {}, Program::kPaused});
    restoring.push_back(running(kResume));
    before.push_back(when(equal(point(), number), std::move(restoring)));
    at.push_back(
        when(both(is_running(), of_slice(Type::kBool, kSpend, {cost})), std::move(keeping)));
  }

  // What is declared in a part that a thread may pass over is needed after that too.
  void hoist(const Variable& variable, const std::string& cuda_class) {
    declarations_.push_back({Kind::kDeclare, &variable, {}, {}, {}, 0, cuda_class});
    in_scope_.emplace_back(&variable, cuda_class.empty() ? words_in(variable.type) : kObjectWords);
  }

  static void charge_turns(Statement& s) {
    for (const auto& part : {s.body, s.otherwise}) {
      for (std::size_t k = 0; part != nullptr && k < part->size(); ++k) charge_turns((*part)[k]);
    }
    if (s.cost != nullptr) s.body->insert(s.body->begin(), running(kSpend, {s.cost}));
  }

  void plain(Statement s, Block& out) {
    place_ += size_of(s);
    charge_turns(s);
    if (s.kind != Kind::kDefine && s.kind != Kind::kDeclare) return out.push_back(std::move(s));
    hoist(*s.variable, s.name);
    if (!s.name.empty()) s.values = {operation(Type::kDouble, row_for(function(s.name)), {})};
    if (!s.values.empty()) out.push_back({Kind::kAssign, s.variable, s.values});
  }

  void loop(Statement s, Block& out) {
    const int end = place_ + size_of(s);
    const Setting<int> outermost_end(loops_end_, std::max(loops_end_, end));
    if (s.kind == Kind::kFor) {
      hoist(*s.variable, "");
      // Its own test reads it at the end of each turn.
      uses_.at(s.variable).last = end;
      out.push_back({Kind::kAssign, s.variable, {constant(s.variable->type, 0)}});
    }
    if (loops_.empty()) {
      share_done_ = s.kind == Kind::kForever ? number(0)
                                             : operation(Type::kDouble, op::kDivide,
                                                         {convert(read(*s.variable), Type::kDouble),
                                                          convert(s.values[0], Type::kDouble)});
    }
    const int first_inner = points_ + (s.pauses ? 2 : 1);
    Block body;
    if (s.pauses) {
      add_pause(s.cost, live(s, end), share_done_, out, body);
    } else if (s.cost != nullptr) {
      body.push_back(when(is_running(), {running(kSpend, {s.cost})}));
    }
    loops_.push_back(place_++);
    block(*s.body, body);
    loops_.pop_back();
    s.body = std::make_shared<Block>(std::move(body));
    if (s.kind == Kind::kFor) {
      s.kind = Kind::kGoOn;
      const Expr has_turns = less(read(*s.variable), s.values[0]);
      s.values = {points_ < first_inner ? has_turns : either(negation(is_running()), has_turns)};
    }
    out.push_back(std::move(s));
  }

  void with_pauses(Statement s, Block& out) {
    const std::size_t scope = in_scope_.size();
    Block inner;
    if (is_loop(s)) {
      loop(std::move(s), inner);
    } else {
      ++place_;
      const auto rewritten = [&](const Block& statements) {
        auto result = std::make_shared<Block>();
        block(statements, *result);
        return result;
      };
      s.body = rewritten(*s.body);
      if (s.kind == Kind::kIf)
        s.values[0] = select(is_running(), s.values[0], at_most(point(), integer(points_)));
      if (s.otherwise != nullptr) s.otherwise = rewritten(*s.otherwise);
      inner.push_back(std::move(s));
    }
    in_scope_.resize(scope);
    out.push_back(when(at_most(point(), integer(points_)), std::move(inner)));
  }

  // A thread that is resuming passes over all that lies before its point.
  void block(const Block& statements, Block& out) {
    const std::size_t scope = in_scope_.size();
    const auto last = std::find_if(statements.rbegin(), statements.rend(), has_pause).base();
    Block skipped;
    for (auto s = statements.begin(); s != last; ++s) {
      if (!has_pause(*s)) {
        plain(*s, skipped);
        continue;
      }
      if (!skipped.empty()) out.push_back(when(is_running(), std::exchange(skipped, {})));
      with_pauses(*s, out);
    }
    for (auto s = last; s != statements.end(); ++s) {
      place_ += size_of(*s);
      charge_turns(out.emplace_back(*s));
    }
    in_scope_.resize(scope);
  }

  Kernel& kernel_;
  Program& program_;
  Block declarations_;
  std::map<const void*, Span> uses_;
  std::vector<std::pair<const Variable*, int>> in_scope_;
  std::vector<int> loops_;  // the places of those that are open
  int loops_end_ = 0;
  Expr share_done_;
  int place_ = 0;
  int points_ = 0;
};

}  // namespace

void plan_pauses(Builder& builder, double resident_threads) {
  Kernel& kernel = builder.kernel();
  Program& program = kernel.program;
  // In these kernels, threads work together in ways that the passes cannot see.
  if (kernel.by_blocks || kernel.side_result != nullptr) return;
  const Planner planner(builder);
  const Expr weight = planner.weight(program.body);
  const Expr all = times(iterations_in(kernel), times(weight, number(program.lanes)));
  const double most = has_loop(program.body) ? kMostForEach : kMostForEachWithoutLoops;
  program.is_sliced =
      any_statement(program.body, [&](const Statement& s) { return planner.is_open_ended(s); }) ||
      builder.prefers(
          either(less(number(kMostForOne), weight), less(number(most * resident_threads), all)));
  if (!program.is_sliced) return;
  planner.plan(program.body, false);
  program.cost = planner.cost(program.body);
  builder.include("cudr/slice.cuh");
}

void write_pauses(Kernel& kernel) { Writer(kernel).run(); }

}  // namespace cudr::compiler
