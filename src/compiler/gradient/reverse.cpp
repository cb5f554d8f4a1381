// Reverse mode. The code runs forwards, keeping its values in variables, and each step leaves
// behind a rule that passes the derivative of its result on to its operands. Those run in the other
// order. A loop's turns keep no values: on the way back, each is run again just before its rules.

#include "compiler/gradient/activity.h"
#include "compiler/gradient/copier.h"
#include "compiler/gradient/gradient.h"
#include "compiler/gradient/history.h"
#include "compiler/gradient/normal_form.h"
#include "compiler/gradient/single_run.h"
#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

// The derivative of the value in each variable, at one point of the way back, by the variable's
// rank among the active places. Those that are 0 are left out.
using Adjoints = std::map<std::size_t, Expr>;
using Rule = std::function<void(Adjoints&)>;
using Rules = std::vector<Rule>;

constexpr double kMostInTeam = 4096;

// Adding -0 changes no number, so NVRTC drops such additions. It must keep those of +0.
Expr zero() { return constant(Type::kDouble, -0.0); }

Expr adjoint_at(const Adjoints& adjoints, std::size_t rank) {
  const auto found = adjoints.find(rank);
  return found == adjoints.end() ? zero() : found->second;
}

void go_back(const Rules& rules, Adjoints& adjoints) {
  for (auto rule = rules.rbegin(); rule != rules.rend(); ++rule) (*rule)(adjoints);
}

// Of the whole function, or of one turn of a loop.
struct Frame {
  // The variables of branches, which the way back reads too.
  Block declarations;
  bool is_outermost = false;
  bool is_in_branch = false;
  // What the loops so far read on the way back. A later step that overwrites one puts it back.
  Places wanted;
};

class Reverser {
 public:
  Reverser(Builder& builder, const Block& code, Places active, Slopes slopes)
      : b_(builder), copy_(builder, code), active_(std::move(active)), slopes_(slopes) {}

  Storage& run(const Block& code, Storage& point, const Variable& value) {
    Storage& gradient = new_adjoint(point);
    Rules rules;
    const auto forward = b_.nested([&] { run_forward(code, nullptr, rules); });
    const auto back = b_.nested([&] {
      b_.quietly([&] {
        // A slope that nothing adds to is to be +0.
        fill(gradient, constant(Type::kDouble, 0));
        Adjoints adjoints = {{active_.rank(&value), constant(Type::kDouble, 1)}};
        go_back(rules, adjoints);
      });
    });
    Block rest;
    if (collector_ != nullptr) rest = postpone_after(*forward, *collector_, collected_, *back);
    for (Block* part : {forward.get(), back.get(), &rest}) {
      for (Statement& s : *part) b_.emit(std::move(s));
    }
    return gradient;
  }

 private:
  Storage& new_adjoint(Storage& vector) {
    Storage& adjoint = b_.new_like(vector, "d_" + vector.name);
    adjoint_places_.add(&adjoint);
    return *(adjoint_vectors_[&vector] = &adjoint);
  }

  void fill(Storage& vector, const Expr& value) {
    b_.repeat(vector.capacity, [&](const Expr& k) { b_.store(vector, k, value); });
  }

  void add(Adjoints& adjoints, const Variable* variable, const Expr& part) {
    if (variable == nullptr || !active_.has(variable) || part->is_constant(0)) return;
    Expr& total = adjoints[active_.rank(variable)];
    // A product is left open, so that the sum that it goes into can be fused with it.
    if (total == nullptr && part->is(op::kMultiply)) {
      total = operation(Type::kDouble, op::kMultiply,
                        {b_.let(part->operands[0]), b_.let(part->operands[1])});
      return;
    }
    total = b_.let(total == nullptr ? part : sum_of(total, part), "d_" + variable->name);
  }

  // Removes the variable's adjoint and gives it, or null for 0. An assignment ends the variable's
  // earlier value, so the adjoint of that starts again from 0.
  Expr take(Adjoints& adjoints, const Variable& variable) const {
    auto entry = adjoints.extract(active_.rank(&variable));
    return entry.empty() ? nullptr : entry.mapped();
  }

  // A variable of the frame that any of its branches may assign.
  const Variable& new_in_frame(const std::string& name, Type type, const Expr& initial) {
    const Variable& variable = b_.new_variable(name, type);
    frame_->declarations.push_back(
        {Kind::kDeclare, &variable, initial == nullptr ? Exprs() : Exprs{initial}});
    return variable;
  }

  bool may_change(const Expr& value) const {
    return any_term(value, [&](const Term& x) {
      return x.storage != nullptr || (x.op != nullptr && x.op->acts) ||
             (x.variable != nullptr && mutable_.has(x.variable));
    });
  }

  // The value that x has now, in a form that the way back can read.
  Expr held(const Expr& x, const std::string& name = "t") {
    const bool is_cheap = x->op == nullptr || (is_whole(x->type) && is_plain_arithmetic(x));
    if (x->uniform || (is_cheap && !may_change(x))) return x;
    if (x->is(op::kStream))
      return operation(x->type, *x->op, {held(x->operands[0]), held(x->operands[1])});
    if (!frame_->is_in_branch) return x->op == nullptr ? b_.snapshot(x, name) : b_.let(x, name);
    const Variable& variable = new_in_frame(name, x->type, nullptr);
    b_.assign(variable, x);
    return x->never_na ? known_present(read(variable)) : read(variable);
  }

  // A load, with its position held.
  Expr cell(const Expr& load) {
    return operation(load->type, op::kLoad,
                     {copy_(load->operands[0]), held(copy_(load->operands[1]), "k")});
  }

  Expr adjoint_cell(const Expr& load, const Expr& held_cell) const {
    return operation(
        Type::kDouble, op::kLoad,
        {address(*adjoint_vectors_.at(load->operands[0]->storage)), held_cell->operands[1]});
  }

  // Of a variable that gets the value of another, or a constant.
  void pass_back(const Variable& target, const Variable* source, Rules& rules) {
    if (!active_.has(&target)) return;
    rules.emplace_back([this, &target, source](Adjoints& adjoints) {
      if (const Expr adjoint = take(adjoints, target)) add(adjoints, source, adjoint);
    });
  }

  void define(const Statement& s, Rules& rules) {
    const Variable& target = *s.variable;
    const Expr& x = s.values[0];
    if (!active_.has(&target) || x->op == nullptr) {
      keep_for_earlier_loops(s, rules);
      if (frame_->is_in_branch) {
        copy_.replace(target, held(copy_(x), target.name));
      } else {
        copy_.emit(s);
      }
      return pass_back(target, x->variable, rules);
    }
    if (x->is(op::kLoad)) {
      const Expr place = cell(x);
      copy_.replace(target, held(place, target.name));
      rules.emplace_back([this, &target, to = adjoint_cell(x, place)](Adjoints& adjoints) {
        if (const Expr adjoint = take(adjoints, target))
          b_.emit({Kind::kIncrease, nullptr, {to, adjoint}});
      });
      return;
    }
    auto term = std::make_shared<Term>(*x);
    for (Expr& operand : term->operands) operand = held(copy_(operand));
    const Expr value = held(term, target.name);
    copy_.replace(target, value);
    rules.emplace_back([this, &target, x, term, value, site = s.site](Adjoints& adjoints) {
      const Setting<const Node*> setting(b_.site, site);
      Expr adjoint = take(adjoints, target);
      if (adjoint == nullptr) return;
      adjoint = b_.let(adjoint, "d_" + target.name);
      for (std::size_t k = 0; k < x->operands.size(); ++k) {
        const Variable* source = x->operands[k]->variable;
        if (source != nullptr && active_.has(source) && passes_derivative(*x, k))
          add(adjoints, source, chained(b_, adjoint, slopes_(*x->op, term->operands, value, k)));
      }
    });
  }

  void declare(const Statement& s, Rules& rules) {
    const Variable& target = *s.variable;
    keep_for_earlier_loops(s, rules);
    if (frame_->is_in_branch && s.name.empty()) {
      const Variable& variable = new_in_frame(target.name, target.type, constant(target.type, 0));
      if (!s.values.empty()) b_.assign(variable, copy_(s.values[0]));
      copy_.replace(target, read(variable));
    } else {
      copy_.emit(s);
    }
    mutable_.add(&copy_(target));
    pass_back(target, s.values.empty() ? nullptr : s.values[0]->variable, rules);
  }

  void assign(const Statement& s, Rules& rules) {
    const Variable& variable = copy_(*s.variable);
    if (frame_->wanted.has(&variable)) {
      rules.emplace_back([this, &variable, old = held(read(variable), "old")](Adjoints&) {
        b_.assign(variable, old);
      });
    }
    copy_.emit(s);
    pass_back(*s.variable, s.values[0]->variable, rules);
  }

  void write(const Statement& s, Rules& rules) {
    const Expr place = cell(s.values[0]);
    if (frame_->wanted.has(place->operands[0]->storage)) {
      rules.emplace_back([this, place, old = held(place, "old")](Adjoints&) {
        b_.emit({Kind::kStore, nullptr, {place, old}});
      });
    }
    b_.emit({s.kind, nullptr, {place, copy_(s.values[1])}});
    if (!active_.has(target_of(s))) return;
    rules.emplace_back([this, from = adjoint_cell(s.values[0], place),
                        source = s.values[1]->variable,
                        overwrites = s.kind == Kind::kStore](Adjoints& adjoints) {
      add(adjoints, source, from);
      if (overwrites) b_.emit({Kind::kStore, nullptr, {from, zero()}});
    });
  }

  // A procedure may overwrite any vector that it is given.
  void keep_for_earlier_loops(const Statement& s, Rules& rules) {
    Places kept;
    for (const Place& place : own_uses(s).written) {
      if (place.storage != nullptr && frame_->wanted.has(&copy_(*place.storage)))
        kept.add(&copy_(*place.storage));
    }
    if (kept.size() == 0) return;
    const Snapshots before(b_, kept, index(1));
    before.save(index(0));
    rules.emplace_back([before](Adjoints&) { before.restore(index(0)); });
  }

  // Adjoints on which the two ways agree need no variable, so a sum's stays the same throughout.
  Rule either_way(const Expr& test, Rules yes, Rules no) {
    return [this, test, yes = std::move(yes), no = std::move(no)](Adjoints& adjoints) {
      Adjoints others = adjoints;
      const auto first = b_.nested([&] { go_back(yes, adjoints); });
      const auto second = b_.nested([&] { go_back(no, others); });
      for (const auto& entry : others) adjoints.try_emplace(entry.first, zero());
      for (auto& entry : adjoints) {
        const Expr other = adjoint_at(others, entry.first);
        if (same(entry.second, other)) continue;
        const Variable& merged = b_.new_variable("d", Type::kDouble);
        b_.emit({Kind::kDeclare, &merged});
        b_.within(*first, [&] { b_.assign(merged, entry.second); });
        b_.within(*second, [&] { b_.assign(merged, other); });
        entry.second = read(merged);
      }
      if (!first->empty() || !second->empty()) b_.emit({Kind::kIf, nullptr, {test}, first, second});
    };
  }

  std::shared_ptr<Block> in_branch(const Block& block, Rules& rules) {
    const Setting<bool> setting(frame_->is_in_branch, true);
    return b_.nested([&] { sweep(block.begin(), block.end(), rules); });
  }

  void branch(const Statement& s, Rules& rules) {
    if (s.otherwise == nullptr && s.body->size() <= 1 &&
        (s.body->empty() || s.body->front().kind == Kind::kFail))
      return copy_.emit(s);
    const Expr test = held(copy_(s.values[0]), "test");
    Rules yes;
    Rules no;
    const auto first = in_branch(*s.body, yes);
    b_.emit(
        {Kind::kIf, nullptr, {test}, first, in_branch(s.otherwise ? *s.otherwise : Block(), no)});
    if (!yes.empty() || !no.empty())
      rules.push_back(either_way(test, std::move(yes), std::move(no)));
  }

  // One turn of a loop again, as turn `number`, and then its way back.
  struct Turn {
    Block code;
    // By rank, the variables that hold the adjoints of what is declared outside the loop.
    std::map<std::size_t, const Variable*> adjoints;
    Places needs;
  };

  Turn reversed_turn(const Statement& loop, const Block& body, const Uses& uses,
                     const Variable& number, const Places& stored) {
    // A team may deal out the turns, and each of its threads then keeps its own history.
    const bool is_known = loop.kind == Kind::kFor && loop.values[0]->uniform;
    const Expr most = constant(Type::kDouble, kMostInTeam);
    const Expr turns =
        is_known ? convert(loop.values[0], Type::kDouble) : constant(Type::kDouble, 1);
    const Setting<Expr> threads(threads_, larger(threads_, smaller(times(threads_, turns), most)));
    Turn turn;
    for (const Places* places : {&uses.read, &uses.written}) {
      for (const Place& place : *places) {
        if (place.variable == nullptr || !active_.has(place) || uses.declared.has(place)) continue;
        const Variable*& adjoint = turn.adjoints[active_.rank(place)];
        if (adjoint == nullptr)
          adjoint = &b_.new_variable("d_" + place.variable->name, Type::kDouble);
        turn.needs.add(adjoint);
      }
    }
    turn.needs.add(adjoint_places_);
    b_.within(turn.code, [&] {
      Rules rules;
      copy_.replace(*loop.variable, read(number));
      copy_.start_turn(loop);
      run_forward(body, loop.variable, rules);
      Adjoints start;
      for (const auto& [rank, adjoint] : turn.adjoints) {
        if (uses.written.has(active_[rank])) start[rank] = b_.snapshot(read(*adjoint), "d");
      }
      Adjoints adjoints = start;
      go_back(rules, adjoints);
      for (const auto& [rank, adjoint] : turn.adjoints) {
        const Expr now = adjoint_at(adjoints, rank);
        if (start.count(rank) != 0) {
          if (!same(now, start[rank])) b_.assign(*adjoint, now);
        } else if (!now->is_constant(0)) {
          b_.assign(*adjoint, sum_of(read(*adjoint), now));
        }
      }
    });
    Places live = turn.needs;
    live.add(stored);
    keep_what_leads_to(live, turn.code, false);
    for (const Place& place : live) {
      if (!stored.has(place)) turn.needs.add(place);
    }
    return turn;
  }

  void loop(const Statement& s, Rules& rules) {
    const Expr count = s.kind == Kind::kFor ? held(copy_(s.values[0]), "count") : nullptr;
    Statement first_run = b_.nested([&] { copy_.emit(s); })->front();
    if (count != nullptr) first_run.values = {count};
    const Places changed = changed_outside(first_run);
    const auto among_changed = [&](const Places& places) {
      Places found;
      for (const Place& place : changed) {
        if (places.has(place)) found.add(place);
      }
      return found;
    };
    const Uses uses = uses_in(*s.body);
    const Places wanted = among_changed(frame_->wanted);
    if (!active_.meets(uses.written) && wanted.size() == 0) return b_.emit(std::move(first_run));

    const Block body = as_repeated_turn(b_, *s.body);
    const auto new_number = [&]() -> Variable& {
      Variable& number = b_.new_variable("turn", Type::kIndex);
      number.first = first_run.variable != nullptr ? first_run.variable->first : nullptr;
      number.last = first_run.variable != nullptr ? first_run.variable->last : nullptr;
      return number;
    };
    const Variable& number = new_number();
    const bool collects = frame_->is_outermost && !frame_->is_in_branch && wanted.size() == 0 &&
                          !changed.meets(stored_again_) && only_collects(first_run, changed);
    if (collects) {
      collector_ = first_run.variable;
      collected_ = changed;
      stored_again_.add(changed);
    }
    Turn turn = reversed_turn(s, body, uses, number, collects ? changed : Places());
    Places carried = among_changed(turn.needs);
    Block advance;
    const Variable& earlier = new_number();
    const bool keeps_all = History::keeps_all(b_, first_run, carried, threads_);
    if (!keeps_all) {
      copy_.replace(*s.variable, read(earlier));
      copy_.start_turn(s);
      b_.within(advance, [&] { copy_.emit(body); });
      keep_what_leads_to(carried, advance, true);
      turn.needs.add(carried);
      carried = among_changed(carried);
    }

    const bool may_end = count == nullptr || leaves(*s.body) || has_jump(*s.body, Kind::kBreak);
    History history(b_, first_run,
                    may_end ? &new_in_frame("turns", Type::kIndex, index(0)) : nullptr, carried,
                    wanted, threads_, keeps_all);
    history.run_forward();
    for (const Place& place : turn.needs) {
      if (!carried.has(place) || history.undoes(place)) frame_->wanted.add(place);
    }
    const auto as_turn = [this](const Variable& variable, const Block& code) {
      return [this, &variable, &code](const Expr& value) {
        b_.emit({Kind::kDefine, &variable, {value}});
        for (const Statement& each : code) b_.emit(each);
      };
    };
    const auto way_back = b_.nested([&] {
      history.run_back(as_turn(earlier, advance), as_turn(number, turn.code),
                       uses_in(turn.code).written);
    });
    rules.emplace_back([this, way_back, outer = std::move(turn.adjoints)](Adjoints& adjoints) {
      for (const auto& [rank, adjoint] : outer)
        b_.emit({Kind::kDeclare, adjoint, {adjoint_at(adjoints, rank)}});
      for (const Statement& each : *way_back) b_.emit(each);
      const Places changes = uses_in(*way_back).written;
      for (const auto& [rank, adjoint] : outer) {
        if (changes.has(adjoint)) adjoints[rank] = read(*adjoint);
      }
    });
  }

  // What the loop writes that outlasts a turn.
  Places changed_outside(const Statement& loop) const {
    const Uses uses = uses_in(*loop.body);
    Places changed;
    for (const Place& place : uses.written) {
      if (!uses.declared.has(place) && (place.storage == nullptr || in_reach_.has(place)))
        changed.add(place);
    }
    return changed;
  }

  void statement(const Statement& s, Rules& rules) {
    switch (s.kind) {
      case Kind::kDefine:
        return define(s, rules);
      case Kind::kDeclare:
        return declare(s, rules);
      case Kind::kAssign:
        return assign(s, rules);
      case Kind::kStore:
      case Kind::kIncrease:
        return write(s, rules);
      case Kind::kIf:
        return branch(s, rules);
      case Kind::kFor:
      case Kind::kForever:
        return loop(s, rules);
      case Kind::kScope:
        return b_.emit({Kind::kScope, nullptr, {}, in_branch(*s.body, rules), {}, s.number});
      default:
        keep_for_earlier_loops(s, rules);
        return copy_.emit(s);
    }
  }

  // What follows a jump is a branch, which is taken if the jump is not.
  void sweep(Block::const_iterator s, Block::const_iterator end, Rules& rules) {
    while (s != end) {
      const bool jumps = jumps_out(*s);
      statement(*s++, rules);
      if (!jumps || s == end) continue;
      const Variable& is_reached = new_in_frame("is_reached", Type::kBool, boolean(false));
      b_.assign(is_reached, boolean(true));
      const Setting<bool> setting(frame_->is_in_branch, true);
      Rules rest;
      sweep(s, end, rest);
      if (!rest.empty()) rules.push_back(either_way(read(is_reached), std::move(rest), {}));
      return;
    }
  }

  // Emits the function's code, or that of a turn of `loop`, in a frame of its own.
  void run_forward(const Block& code, const Variable* loop, Rules& rules) {
    Frame frame;
    frame.is_outermost = loop == nullptr;
    const Setting<Frame*> setting(frame_, &frame);
    std::vector<Storage*> adjoints;
    for (Storage* vector : copy_.vectors_of(loop)) {
      in_reach_.add(&copy_(*vector));
      if (active_.has(vector)) adjoints.push_back(&new_adjoint(*vector));
    }
    const auto forward = b_.nested([&] { sweep(code.begin(), code.end(), rules); });
    for (Block* part : {&frame.declarations, forward.get()}) {
      for (Statement& s : *part) b_.emit(std::move(s));
    }
    rules.emplace_back([this, adjoints](Adjoints&) {
      for (Storage* adjoint : adjoints) fill(*adjoint, zero());
    });
  }

  Builder& b_;
  Copier copy_;
  Places active_;
  Slopes slopes_;
  Frame* frame_ = nullptr;
  Expr threads_ = iterations_in(b_.kernel());
  std::map<const Storage*, Storage*> adjoint_vectors_;
  Places adjoint_places_;
  // Of the copies: the variables that can be assigned, and the vectors of the frames so far.
  Places mutable_;
  Places in_reach_;
  // The counter of the last loop whose way back also stores its results, and their vectors.
  const Variable* collector_ = nullptr;
  Places collected_;
  Places stored_again_;  // by any such loop
};

}  // namespace

Storage& emit_gradient(Builder& builder, const Block& code, Storage& point, const Variable& value,
                       Slopes slopes) {
  const Block normal = normal_form(builder, code);
  builder.include("cudr/gradient.cuh");
  return Reverser(builder, normal, active_places(normal, &point, &value), slopes)
      .run(normal, point, value);
}

}  // namespace cudr::compiler
