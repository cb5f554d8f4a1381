#include "compiler/ir/builder.h"

#include <cudr/text.h>

#include <algorithm>

#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;
using Space = Storage::Space;

// The longest vectors in registers: those whose length is written in the code, and the rest.
constexpr int kLongestFixed = 32;
constexpr int kLongestShort = 8;
constexpr std::size_t kMostVariables = 100000;

constexpr Operation kThreadRank = symbol("threadIdx.x");

bool is_reachable_by_others(const Storage& storage) {
  return storage.written && storage.is_public();
}

}  // namespace

bool is_plain_arithmetic(const Expr& x, int depth) {
  if (!x->is(Term::Kind::kOperation)) return true;
  return x->never_na && x->meaning != Meaning::kOpaque && depth < 6 &&
         std::all_of(x->operands.begin(), x->operands.end(), [depth](const Expr& operand) {
           return is_plain_arithmetic(operand, depth + 1);
         });
}

void Builder::emit(Statement statement) {
  if (statement.site == nullptr) statement.site = users_site != nullptr ? users_site : site;
  if (statement.search == nullptr) statement.search = search;
  block_->push_back(std::move(statement));
}

Variable& Builder::new_variable(const std::string& name, Type type) {
  if (kernel_.variables.size() == kMostVariables) {
    refuse("the loop is too large once its helpers are inlined; split it into several loops");
  }
  Variable& variable = kernel_.variables.emplace_back();
  variable.name = name;
  variable.type = type;
  variable.per_thread = team_ >= 0;
  return variable;
}

Expr Builder::let(const Expr& x, const std::string& name) {
  if (!x->is(Term::Kind::kOperation)) return x;
  const bool by_host = x->uniform && x->type == Type::kIndex;
  if (by_host) {
    for (const Variable* derived : kernel_.derived) {
      if (same(derived->definition, x)) return read(*derived);
    }
  }
  Variable& variable = new_variable(by_host && name == "t" ? "n" : name, x->type);
  variable.definition = x;
  if (by_host) {
    kernel_.derived.push_back(&variable);
  } else {
    emit({Kind::kDefine, &variable, {x}});
  }
  return read(variable);
}

Expr Builder::snapshot(const Expr& x, const std::string& name) {
  Expr result = let(x, name);
  if (!result->is(Term::Kind::kVariable)) return result;
  const Variable& held = *result->variable;
  if (held.definition == nullptr || held.is_from_program) {
    Variable& copy = new_variable(name, x->type);
    copy.definition = result;
    copy.as_index = held.as_index;
    emit({Kind::kDefine, &copy, {result}});
    result = read(copy);
  }
  result->variable->name = name;
  result->variable->is_from_program = true;
  return result;
}

Expr Builder::let_unless_plain(const Expr& x) {
  return !x->uniform && is_plain_arithmetic(x) ? x : let(x, "k");
}

Expr Builder::let_between(const Expr& x, const Expr& first, const Expr& last,
                          const std::string& name) {
  if (x->uniform) return let(known_present(x), name);
  Variable& variable = new_variable(name, x->type);
  variable.definition = x;
  variable.first = first;
  variable.last = last;
  emit({Kind::kDefine, &variable, {x}});
  return read(variable);
}

Expr Builder::range_element(const Expr& x, const Expr& first, const Expr& last, Type type) {
  const Expr wide = let_between(x, first, last, "at");
  if (wide->uniform) return convert(wide, type);
  Variable& variable = new_variable("i", type);
  variable.definition = convert(wide, type);
  variable.as_index = wide;
  emit({Kind::kDefine, &variable, {variable.definition}});
  return read(variable);
}

Expr Builder::divide_whole(const Expr& a, const Expr& b, bool wants_remainder) {
  Variable& variable = new_variable(wants_remainder ? "rest" : "times", Type::kInteger);
  variable.definition = known_present(
      operation(Type::kInteger, wants_remainder ? op::kRemainder : op::kQuotient, {a, b}));
  variable.dividend = a;
  variable.divisor = b;
  variable.is_remainder = wants_remainder;
  emit({Kind::kDefine, &variable, {variable.definition}});
  return read(variable);
}

const Variable& Builder::declare(const std::string& name, const Expr& initial) {
  const Variable& variable = new_variable(name, initial->type);
  emit({Kind::kDeclare, &variable, {initial}});
  return variable;
}

Expr Builder::declare_object(const std::string& name, const std::string& cuda_class) {
  const Variable& variable = new_variable(name, Type::kDouble);
  emit({Kind::kDeclare, &variable, {}, {}, {}, 0, cuda_class});
  return read(variable);
}

void Builder::assign(const Variable& variable, const Expr& x) {
  if (x->variable != &variable) emit({Kind::kAssign, &variable, {convert(x, variable.type)}});
}

void Builder::run(const Operation& op, Exprs operands) {
  emit({Kind::kRun, nullptr, {operation(Type::kBool, op, std::move(operands))}});
}

Expr Builder::outcome(Type type, const Operation& op, Exprs operands) {
  return read(declare("outcome", operation(type, op, std::move(operands))));
}

void Builder::within(Block& block, Action body) {
  const Setting<Block*> setting(block_, &block);
  body();
}

std::shared_ptr<Block> Builder::nested(Action body) {
  auto block = std::make_shared<Block>();
  within(*block, body);
  return block;
}

std::shared_ptr<Block> Builder::placeholder() {
  auto block = std::make_shared<Block>();
  emit({Kind::kSplice, nullptr, {}, block});
  return block;
}

void Builder::when(const Expr& condition, Action yes) {
  if (!condition->is_constant()) {
    emit({Kind::kIf, nullptr, {condition}, nested(yes)});
  } else if (condition->value != 0) {
    yes();
  }
}

Expr Builder::choose(const Expr& condition, FunctionRef<Expr()> yes, FunctionRef<Expr()> no) {
  if (condition->is_constant()) return condition->value != 0 ? yes() : no();
  Expr a;
  Expr b;
  const auto first = nested([&] { a = yes(); });
  const auto second = nested([&] { b = no(); });
  if (first->empty() && second->empty()) return select(condition, a, b);
  const Variable& result = new_variable("t", a->type);
  emit({Kind::kDeclare, &result});
  within(*first, [&] { assign(result, a); });
  within(*second, [&] { assign(result, b); });
  emit({Kind::kIf, nullptr, {condition}, first, second});
  return read(result);
}

const Variable& Builder::new_counter(const Expr& count, const std::string& name) {
  Variable& counter = new_variable(name, Type::kIndex);
  counter.first = index(0);
  counter.last = count->uniform ? larger(minus(count, index(1)), index(0)) : minus(count, index(1));
  return counter;
}

void Builder::repeat(const Expr& turns, FunctionRef<void(const Expr&)> body) {
  const Expr count = short_length(turns);
  if (count->is_constant(0)) return;
  if (count->is_constant(1)) return body(index(0));
  const Expr limit = let(count);
  if (limit->uniform && !limit->is_constant()) kernel_.serial_lengths.push_back(limit);
  emit(for_statement(limit, body));
}

// A vector stays in registers only if the loops that index it are unrolled.
Statement Builder::for_statement(const Expr& count, FunctionRef<void(const Expr&)> body) {
  const Setting<int> touched(longest_touched_, 0);
  const Variable& counter = new_counter(count);
  Statement loop{Kind::kFor, &counter, {count}, nested([&] { body(read(counter)); })};
  if (longest_touched_ != 0 && !count->is_constant() &&
      assume(at_most(count, index(longest_touched_))))
    loop.number = longest_touched_;
  return loop;
}

int Builder::fault(bool in_r, const std::string& message) {
  auto& faults = kernel_.faults;
  for (std::size_t k = 0; k < faults.size(); ++k) {
    if (faults[k].node == site && faults[k].message == message) return static_cast<int>(k);
  }
  if (faults.size() == 1U << kFaultBits) refuse("the loop is too large; split it into several");
  faults.push_back({in_r, message, site});
  return static_cast<int>(faults.size()) - 1;
}

void Builder::restore_warnings(const Expr& warnings) { run(op::kRestoreWarnings, {warnings}); }

void Builder::quietly(Action body) {
  const Expr before = outcome(Type::kIndex, op::kMuteWarnings, {});
  body();
  restore_warnings(before);
}

void Builder::detail(int number, const Expr& value) {
  if (catcher.label < 0) run(op::kDetail, {index(number), convert(value, Type::kDouble)});
}

void Builder::fail(bool in_r, const std::string& message) {
  if (in_r && catcher.label >= 0) {
    if (catcher.warnings != nullptr) restore_warnings(catcher.warnings);
    return emit({Kind::kLeave, nullptr, {}, {}, {}, catcher.label});
  }
  doomed_ |= block_ == &kernel_.body;
  emit({Kind::kFail, nullptr, {}, {}, {}, fault(in_r, message)});
}

void Builder::check(const Expr& condition, bool in_r, const std::string& message) {
  if (assume(condition)) return;
  doomed_ |= condition->uniform && block_ == &kernel_.body;
  when(negation(condition), [&] { fail(in_r, message); });
}

void Builder::require_of_iteration(const Expr& condition, const std::string& message,
                                   const Exprs& details) {
  when(negation(condition), [&] {
    for (std::size_t k = 0; k < details.size(); ++k) detail(static_cast<int>(k), details[k]);
    kernel_.faults[fault(true, message)].names_iteration = !kernel_.by_blocks;
    fail(true, message);
  });
}

void Builder::warn(const Expr& condition, const char* warning) {
  if (assume(negation(condition))) return;
  const Operation& kind = row_for(symbol(concat("cudr::", warning)));
  run(op::kWarn, {condition, operation(Type::kInteger, kind, {})});
}

void Builder::add_guard(Guard guard) {
  for (const Guard& old : kernel_.guards) {
    if (same(old.value, guard.value) && same(old.low, guard.low) && same(old.high, guard.high)) {
      return;
    }
  }
  kernel_.guards.push_back(std::move(guard));
}

bool Builder::assume(const Expr& condition) {
  if (!condition->uniform) return false;
  const bool answer = host_value(condition, inputs_) != 0;
  if (!condition->is_constant()) add_guard({answer ? condition : negation(condition), {}, {}});
  return answer;
}

bool Builder::prefers(const Expr& condition) {
  if (!condition->uniform || kernel_.room < 0) return assume(condition);
  const bool follows_room = any_term(without_variables(condition), [&](const Term& x) {
    return x.is(Term::Kind::kInput) && x.input == kernel_.room;
  });
  return follows_room ? host_value(condition, inputs_) != 0 : assume(condition);
}

Expr Builder::specialized(const Expr& count, int most) {
  if (count->is_constant() || !assume(at_most(count, index(most)))) return count;
  Expr known = index(host_value(count, inputs_));
  assume(equal(count, known));
  return known;
}

Expr Builder::short_length(const Expr& length) { return specialized(length, kLongestShort); }

std::optional<double> Builder::known(const Expr& x) {
  if (!x->uniform || x->type == Type::kComplex || assume(is_na(x))) return std::nullopt;
  const double value = host_value(x, inputs_);
  assume(equal(x, constant(x->type, value)));
  return value;
}

bool Builder::assume_within(const Expr& x, const Expr& low, const Expr& high) {
  const Guard guard{x, low, high};
  if (!low->uniform || !high->uniform || !holds(guard, inputs_)) return false;
  if (!x->is_constant() || !low->is_constant() || !high->is_constant()) add_guard(guard);
  return true;
}

Expr Builder::bound(const Expr& x) {
  const auto range = whole_range(x, inputs_);
  if (!range) return nullptr;
  Expr most = index(std::exp2(std::ceil(std::log2(std::max(range->high, 1.0)))));
  return assume_within(x, index(-0x1p52), most) ? most : nullptr;
}

double Builder::roughly(const Expr& x) {
  constexpr double kStep = 8;
  const double value = host_value(x, inputs_);
  if (x->is_constant()) return value;
  double low = 1;
  while (low * kStep <= value) low *= kStep;
  const Expr real = convert(x, Type::kDouble);
  prefers(both(low == 1 ? boolean(true) : at_most(constant(Type::kDouble, low), real),
               less(real, constant(Type::kDouble, low * kStep))));
  return low * std::sqrt(kStep);
}

Storage& Builder::new_like(const Storage& model, const std::string& name) {
  Storage& storage = new_storage(name, Type::kDouble, model.space, model.capacity);
  storage.registers = model.registers;
  storage.written = true;
  return storage;
}

Storage& Builder::new_storage(const std::string& name, Type type, Space space,
                              const Expr& capacity) {
  Storage& storage = kernel_.storages.emplace_back();
  storage.name = name;
  storage.type = storage.first_type = type;
  storage.space = space;
  if (capacity != nullptr) storage.capacity = let(capacity);
  return storage;
}

void Builder::expect_room(const Expr& length, const Expr& capacity) {
  constexpr const char* kTooLong =
      "a vector whose length is not known at the launch grows too long; make it at its full length "
      "first, and use a part of it";
  when(less(capacity, length), [&] {
    kernel_.faults[fault(false, kTooLong)].wants_room = true;
    fail(false, kTooLong);
  });
}

Expr Builder::capacity_for(const Expr& length, const Expr& capacity) {
  if (capacity != nullptr || room == nullptr) return capacity;
  expect_room(length, room());
  return room();
}

Storage& Builder::new_table(Type type, std::vector<double> values) {
  Storage& table =
      new_storage("table", type, Space::kTable, index(static_cast<double>(values.size())));
  table.table = std::move(values);
  return table;
}

Storage& Builder::new_local(const std::string& name, Type type, const Expr& bound) {
  if (bound == nullptr) refuse("the vector's length has no bound that is known at the launch");
  const Expr capacity = short_length(bound);
  const bool is_short = capacity->is_constant() && capacity->value <= kLongestFixed;
  Storage& storage =
      new_storage(name, type, is_short ? Space::kRegisters : Space::kScratch, capacity);
  if (is_short) storage.registers = std::max(static_cast<int>(capacity->value), 1);
  return storage;
}

Expr Builder::element(Storage& storage, const Expr& position) {
  if (storage.space == Space::kRegisters && !position->is_constant())
    longest_touched_ = std::max(longest_touched_, storage.registers);
  return operation(storage.type, op::kLoad, {address(storage), position});
}

int Builder::note_access(Access::Kind kind, Storage& storage, const Expr& position) {
  kernel_.accesses.push_back({kind, &storage, position, site, team_});
  const int number = static_cast<int>(kernel_.accesses.size()) - 1;
  if (!kernel_.by_blocks) return number;
  const int race = fault(false, concat("two blocks, or two threads of one gpu_threads() loop, use "
                                       "the same element of `",
                                       storage.name,
                                       "` and one of them writes it; give each its own elements, "
                                       "or read them in a later loop"));
  emit({Kind::kAccess, nullptr, {position, index(race)}, {}, {}, number});
  return number;
}

void Builder::note_widening(Type from, Type to) {
  if (to != Type::kComplex || from == to) return;
  if (is_whole(from))
    refuse(
        "a value is an integer on some paths and complex on others; start it as a complex number");
  kernel_.widens_to_complex = true;
}

Expr Builder::load(Storage& storage, const Expr& position) {
  note_widening(storage.first_type, storage.type);
  if (is_reachable_by_others(storage)) note_access(Access::Kind::kRead, storage, position);
  const Expr value = element(storage, position);
  return storage.written ? let(value, storage.name + "_k") : value;
}

void Builder::store(Storage& storage, const Expr& position, const Expr& x) {
  if (is_reachable_by_others(storage)) note_access(Access::Kind::kWrite, storage, position);
  raise_flag(storage.flag);
  emit({Kind::kStore, nullptr, {element(storage, position), convert(x, storage.type)}});
}

void Builder::update(Access::Kind kind, Storage& storage, const Expr& position, const Expr& x) {
  const int access = note_access(kind, storage, position);
  raise_flag(storage.flag);
  std::vector<Expr> values = {element(storage, position), convert(x, storage.type)};
  if (storage.type == Type::kComplex && kind != Access::Kind::kIncrement)
    refuse("complex numbers have no order");
  if (is_whole(storage.type) && kind == Access::Kind::kIncrement) {
    values.push_back(index(fault(false, "the integers overflow; count in doubles")));
    storage.may_gain_na |= !values[1]->never_na;
  }
  emit({Kind::kUpdate, nullptr, std::move(values), {}, {}, access});
}

int Builder::new_flag() {
  if (flags_ == kMostResults) refuse("the loop has too many results; split it into several");
  return flags_++;
}

void Builder::raise_flag(int flag) {
  if (flag >= 0) run(op::kFlag, {index(flag)});
}

Expr Builder::new_seed() {
  ++draw_count_;
  if (given_seed_ != nullptr) return given_seed_;
  kernel_.draws = true;
  return let(operation(Type::kIndex, op::kNewSeed, {}), "seed");
}

void Builder::barrier() {
  if (block_->empty() || block_->back().kind != Kind::kBarrier) emit({Kind::kBarrier});
}

void Builder::once(Action body) {
  if (!at_block_level()) return body();
  const Setting<bool> setting(alone_, true);
  when(equal(operation(Type::kIndex, kThreadRank, {}), index(0)), body);
}

void Builder::alone(Action body) {
  if (!at_block_level()) return body();
  barrier();
  once(body);
  barrier();
}

void Builder::together(const Expr& count, FunctionRef<void(const Expr&)> body) {
  if (!at_block_level()) return repeat(count, body);
  const Expr limit = let(count);
  const Variable& counter = new_counter(limit);
  barrier();
  {
    const Setting<bool> setting(alone_, true);
    emit({Kind::kShare, &counter, {limit}, nested([&] { body(read(counter)); })});
  }
  barrier();
}

}  // namespace cudr::compiler
