#include "compiler/gradient/history.h"

#include "compiler/ir/turns.h"
#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

// In numbers: what one loop may keep in all the grid's iterations together, and in any one.
constexpr double kRoomInAll = 0x1p25;
constexpr double kLeastRoom = 1024;
constexpr double kFewestCheckpoints = 16;
constexpr double kCheckpointsOfOpenLoop = 256;
// Noting an element before it is overwritten costs about as much as copying this many.
constexpr double kCostOfLogging = 4;

// See cudr/gradient.cuh.
constexpr Operation kStride = function("cudr::checkpoint_stride");

Expr real(const Expr& x) { return convert(x, Type::kDouble); }
Expr real(double x) { return constant(Type::kDouble, x); }
Expr ratio(const Expr& a, const Expr& b) { return operation(Type::kDouble, op::kDivide, {a, b}); }
Expr size_of(const Place& place) {
  return place.storage != nullptr ? place.storage->capacity : index(1);
}

// A uniform bound on the loop's turns, or null.
Expr most_turns(Builder& builder, const Statement& loop) {
  if (loop.kind != Kind::kFor) return loop.number == 0 ? nullptr : index(loop.number);
  return loop.values[0]->uniform ? larger(loop.values[0], index(0)) : builder.bound(loop.values[0]);
}

// A uniform bound, as a double, on the elements of `vector` that the block writes; or null.
Expr most_writes(Builder& builder, const Block& block, const Place& vector) {
  Expr total = real(0);
  for (const Statement& s : block) {
    if (!uses_in({s}).written.has(vector)) continue;
    if (s.body == nullptr) {
      if (target_of(s) == nullptr) return nullptr;
      total = plus(total, real(1));
      continue;
    }
    const Expr turns = s.kind == Kind::kFor ? most_turns(builder, s)
                       : is_loop(s)         ? nullptr
                                            : index(1);
    for (const auto& part : {s.body, s.otherwise}) {
      const Expr writes = part == nullptr ? real(0) : most_writes(builder, *part, vector);
      if (writes == nullptr || turns == nullptr) return nullptr;
      total = plus(total, times(real(turns), writes));
    }
  }
  return total;
}

// Whether `turns` turns write so little of the vector that logging beats copying it.
bool suits_log(Builder& builder, const Statement& loop, const Place& place, const Expr& turns) {
  if (place.storage == nullptr || place.storage->space == Storage::Space::kRegisters ||
      turns == nullptr)
    return false;
  const Expr writes = most_writes(builder, *loop.body, place);
  return writes != nullptr &&
         builder.prefers(
             less(times(times(writes, real(turns)), real(kCostOfLogging)), real(size_of(place))));
}

Expr size_of(const Places& places) {
  Expr total = real(1);
  for (const Place& place : places) total = plus(total, real(size_of(place)));
  return total;
}

// How many numbers one thread's loop may keep.
Expr room_for_states(const Expr& threads, const Places& carried) {
  return larger(larger(ratio(real(kRoomInAll), threads), real(kLeastRoom)),
                times(real(kFewestCheckpoints), size_of(carried)));
}

Storage& new_tape(Builder& builder, const std::string& name, Type type, const Expr& size) {
  Storage& tape = builder.new_local("kept_" + name, type, builder.let(size));
  tape.written = true;
  return tape;
}

}  // namespace

Snapshots::Snapshots(Builder& builder, const Places& places, const Expr& slots)
    : builder_(&builder) {
  for (const Place& place : places) {
    const bool is_vector = place.storage != nullptr;
    tapes_.emplace_back(place,
                        &new_tape(builder, is_vector ? place.storage->name : place.variable->name,
                                  is_vector ? place.storage->type : place.variable->type,
                                  times(slots, size_of(place))));
  }
}

void Snapshots::save(const Expr& slot) const {
  Builder& b = *builder_;
  for (const auto& kept : tapes_) {
    const Place& place = kept.first;
    b.repeat(size_of(place), [&](const Expr& k) {
      b.store(*kept.second, plus(k, times(slot, size_of(place))),
              place.storage != nullptr ? b.load(*place.storage, k) : read(*place.variable));
    });
  }
}

void Snapshots::restore(const Expr& slot) const {
  Builder& b = *builder_;
  for (const auto& kept : tapes_) {
    const Place& place = kept.first;
    b.repeat(size_of(place), [&](const Expr& k) {
      const Expr old = b.load(*kept.second, plus(k, times(slot, size_of(place))));
      if (place.storage != nullptr) return b.store(*place.storage, k, old);
      b.assign(*place.variable, old);
    });
  }
}

bool History::keeps_all(Builder& builder, const Statement& loop, const Places& carried,
                        const Expr& threads) {
  if (carried.size() == 0) return true;
  const Expr turns = most_turns(builder, loop);
  if (turns == nullptr) return false;
  Expr each = real(0);
  for (const Place& place : carried) {
    each = plus(each, suits_log(builder, loop, place, index(1))
                          ? most_writes(builder, *loop.body, place)
                          : real(size_of(place)));
  }
  return builder.prefers(at_most(times(each, real(turns)), room_for_states(threads, carried)));
}

History::History(Builder& builder, Statement& loop, const Variable* turns, const Places& carried,
                 const Places& wanted, const Expr& threads, bool keeps_all)
    : b_(builder), loop_(loop), turns_(turns), slots_(most_turns(builder, loop)) {
  const Expr most = slots_;
  const bool has_checkpoints = !keeps_all;
  if (has_checkpoints) {
    // With sqrt(2 T) of them, no turn has to run more than twice to make one.
    const Expr enough =
        most == nullptr ? real(kCheckpointsOfOpenLoop)
                        : operation(Type::kDouble, op::kSquareRoot, {times(real(2), real(most))});
    const Expr fitting = ratio(room_for_states(threads, carried), size_of(carried));
    slots_ = b_.let(
        convert(larger(smaller(enough, fitting), real(kFewestCheckpoints)), Type::kIndex), "slots");
    marks_ = &new_tape(b_, "turns", Type::kIndex, slots_);
  }
  Places copied;
  Places own;
  for (const Place& place : carried) {
    if (has_checkpoints || !suits_log(b_, loop, place, index(1))) {
      copied.add(place);
    } else if (loop.kind == Kind::kFor && !suits_log(b_, loop, place, most) &&
               Turns(b_, loop).have_own_cells(*place.storage)) {
      own.add(place);
    } else {
      undone_.add(place);
    }
  }
  Places whole;
  for (const Place& place : wanted) {
    if (undone_.has(place) || own.has(place)) continue;
    const bool is_logged =
        !has_checkpoints && !copied.has(place) && suits_log(b_, loop, place, most);
    (is_logged ? undone_ : whole).add(place);
  }
  before_turns_.emplace(b_, own, index(1));
  before_loop_.emplace(b_, whole, index(1));
  each_turn_.emplace(b_, copied, copied.size() == 0 ? index(1) : slots_);

  Block head;
  Expr turn;
  b_.within(head, [&] {
    turn = turns == nullptr ? read(*loop.variable) : b_.snapshot(read(*turns), "turn");
    if (turns != nullptr) b_.assign(*turns, plus(turn, index(1)));
    b_.when(has_checkpoints ? less(turn, slots_) : boolean(true), [&] {
      each_turn_->save(turn);
      if (has_checkpoints) b_.store(*marks_, turn, turn);
    });
  });
  const Block& body = *loop.body;
  const bool runs_whole = !any_statement(body, [](const Statement& s) { return is_jump(s); });
  for (const Place& place : undone_)
    undos_.emplace_back(place, log_writes(*loop.body, *place.storage, turn, most, runs_whole));
  loop.body->insert(loop.body->begin(), head.begin(), head.end());
}

// Each write has a log of its own, with a slot for each turn of the loops around it.
History::Undo History::log_writes(Block& block, Storage& vector, const Expr& slot,
                                  const Expr& slots, bool is_certain) {
  std::vector<Undo> undos;
  Block out;
  for (Statement& s : block) {
    if (target_of(s) == &vector) {
      Storage* values = &new_tape(b_, vector.name, vector.type, slots);
      Storage* positions = &new_tape(b_, "positions", Type::kIndex, slots);
      b_.within(out, [&] {
        b_.store(*values, slot, s.values[0]);
        b_.store(*positions, slot, s.values[0]->operands[1]);
      });
      b_.within(preparation_, [&] {
        if (!is_certain)
          b_.repeat(slots, [&](const Expr& k) { b_.store(*positions, k, index(-1)); });
      });
      undos.emplace_back([this, &vector, values, positions, is_certain](const Expr& k) {
        const Expr position = b_.load(*positions, k);
        b_.when(is_certain ? boolean(true) : at_most(index(0), position),
                [&] { b_.store(vector, position, b_.load(*values, k)); });
      });
    } else if (s.kind == Kind::kFor && uses_in(*s.body).written.has(&vector)) {
      const Expr turns = b_.let(most_turns(b_, s));
      const bool are_apart = Turns(b_, s).have_own_cells(vector);
      const Undo inner = log_writes(*s.body, vector, plus(read(*s.variable), times(slot, turns)),
                                    times(slots, turns), is_certain && s.values[0]->uniform);
      undos.emplace_back([this, turns, inner, are_apart](const Expr& k) {
        const Variable& back = b_.new_counter(turns);
        Statement undo{Kind::kFor, &back, {turns}, b_.nested([&] {
                         inner(plus(minus(minus(turns, index(1)), read(back)), times(k, turns)));
                       })};
        undo.has_own_cells = are_apart;
        b_.emit(std::move(undo));
      });
    } else if (!is_loop(s)) {
      for (const auto& part : {s.body, s.otherwise}) {
        if (part != nullptr) undos.push_back(log_writes(*part, vector, slot, slots, false));
      }
    }
    out.push_back(std::move(s));
  }
  block = std::move(out);
  return [undos](const Expr& k) {
    for (auto undo = undos.rbegin(); undo != undos.rend(); ++undo) (*undo)(k);
  };
}

void History::run_forward() {
  before_turns_->save(index(0));
  before_loop_->save(index(0));
  for (Statement& s : preparation_) b_.emit(std::move(s));
  b_.emit(loop_);
}

// Goes to the start of `turn` from the last checkpoint before it, and leaves more on the way.
void History::from_checkpoint(const Expr& turn, const Variable& top, Turn advance) {
  b_.when(less(turn, b_.load(*marks_, read(top))),
          [&] { b_.assign(top, minus(read(top), index(1))); });
  const Expr slot = b_.snapshot(read(top), "slot");
  each_turn_->restore(slot);
  const auto next_after = [&](const Expr& at) {
    const Expr free = minus(minus(slots_, index(1)), read(top));
    return plus(at, operation(Type::kIndex, kStride, {minus(turn, at), free}));
  };
  const Variable& at = b_.declare("at", b_.load(*marks_, slot));
  const Variable& next = b_.declare("next", next_after(read(at)));
  b_.emit({Kind::kForever, nullptr, {}, b_.nested([&] {
             b_.when(equal(read(at), turn), [&] { b_.emit({Kind::kBreak}); });
             advance(b_.snapshot(read(at), "turn"));
             b_.assign(at, plus(read(at), index(1)));
             b_.when(equal(read(at), read(next)), [&] {
               b_.assign(top, plus(read(top), index(1)));
               const Expr free_slot = b_.snapshot(read(top), "slot");
               each_turn_->save(free_slot);
               b_.store(*marks_, free_slot, read(at));
               b_.assign(next, next_after(read(at)));
             });
           })});
}

void History::run_back(Turn advance, Turn reverse, const Places& changed) {
  const Expr count = turns_ == nullptr ? loop_.values[0] : b_.snapshot(read(*turns_), "turns");
  const Expr last = minus(count, index(1));
  before_turns_->restore(index(0));
  if (marks_ != nullptr) {
    // If the first run had too few slots, its checkpoints are all at the start, and of no use.
    const Variable& top = b_.declare("top", select(less(last, slots_), last, index(0)));
    const Variable& left = b_.declare("left", count);
    b_.emit({Kind::kForever, nullptr, {}, b_.nested([&] {
               b_.when(at_most(read(left), index(0)), [&] { b_.emit({Kind::kBreak}); });
               b_.assign(left, minus(read(left), index(1)));
               const Expr turn = b_.snapshot(read(left), "turn");
               from_checkpoint(turn, top, advance);
               reverse(turn);
             })});
  } else {
    // Turns that carry nothing could go in any order, but their adjoints may not.
    const Variable& back = b_.new_counter(count);
    b_.emit({Kind::kFor, &back, {count}, b_.nested([&] {
               const Expr turn =
                   b_.let_between(minus(last, read(back)), index(0), back.last, "turn");
               each_turn_->restore(turn);
               for (const auto& undo : undos_) undo.second(turn);
               reverse(turn);
               for (const auto& undo : undos_) {
                 if (changed.has(undo.first)) undo.second(turn);
               }
             })});
  }
  before_turns_->restore(index(0));
  before_loop_->restore(index(0));
}

}  // namespace cudr::compiler
