// One walk over the statements, which knows at each point the values and the conditions that
// precede it on every path.

#include <cstring>
#include <map>
#include <unordered_map>

#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/weight.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

constexpr double kMostUnrolled = 32;
// The weight of an unrolled loop. One over a short vector may be heavier, since only then does the
// vector stay in registers.
constexpr double kHeaviestUnrolled = 400;
constexpr double kHeaviestOverRegisters = 4000;
// A kernel's arguments may take 4 KiB in all, and gpu_constant() may take three.
constexpr std::size_t kMostFromHost = 160;
constexpr std::size_t kMostBesideConstants = 48;

// Expressions that are given the same number have the same value. One that may change gets 0.
struct Numbered {
  Expr x;
  int number = 0;
};

bool is_plain_whole(const Term& x) { return x.never_na && is_whole(x.type); }

// Goes through the constructors that know an identity, such as x * 1.
Expr rebuilt(const Term& x, const Exprs& e) {
  if (x.is(op::kSelect)) return select(e[0], e[1], e[2]);
  if (x.is(op::kBoth)) return both(e[0], e[1]);
  if (x.is(op::kEither)) return either(e[0], e[1]);
  if (x.is(op::kNot)) return negation(e[0]);
  if (x.is(op::kIsNa)) return is_na(e[0]);
  if (x.is(op::kOffset)) return plus(times(e[1], e[2]), e[0]);
  if (is_plain_whole(x) && x.is(op::kAdd))
    return e[0]->is_constant() ? plus(e[1], e[0]) : plus(e[0], e[1]);
  if (is_plain_whole(x) && x.is(op::kSubtract)) return minus(e[0], e[1]);
  if (is_plain_whole(x) && x.is(op::kMultiply)) return times(e[0], e[1]);
  if (x.type == Type::kIndex && x.is(op::kQuotient)) return quotient(e[0], e[1]);
  if (x.type == Type::kIndex && x.is(op::kRemainder)) return remainder(e[0], e[1]);
  if (is_conversion(x)) return convert(e[0], x.type);
  return operation(x.type, *x.op, e);
}

bool always_jumps(const Block& block) {
  if (block.empty()) return false;
  const Statement& last = block.back();
  if (last.kind == Kind::kIf)
    return last.otherwise != nullptr && always_jumps(*last.body) && always_jumps(*last.otherwise);
  return last.kind == Kind::kFail || is_jump(last);
}

bool is_worth_unrolling(const Statement& loop) {
  const Expr& count = loop.values[0];
  if (!count->is_constant() || count->value > kMostUnrolled || has_jump(*loop.body, Kind::kBreak) ||
      has_jump(*loop.body, Kind::kContinue))
    return false;
  const bool uses_registers = any_term(*loop.body, [](const Term& x) {
    return x.storage != nullptr && x.storage->space == Storage::Space::kRegisters;
  });
  return count->value <= 1 || count->value * printed_weight(*loop.body) <=
                                  (uses_registers ? kHeaviestOverRegisters : kHeaviestUnrolled);
}

class Simplifier {
 public:
  explicit Simplifier(Kernel& kernel) : kernel_(kernel) {}

  void run() {
    for (const Storage& storage : kernel_.storages) {
      if (storage.is_constant) most_from_host_ = kMostBesideConstants;
    }
    for (const Guard& guard : kernel_.guards) learn_extent(guard);
    for (const Counter& counter : kernel_.grid.counters) {
      const Expr count = rewrite(counter.count).x;
      kernel_.program.counters.push_back({&clone_counter(*counter.variable), count});
    }
    Block body;
    block(kernel_.body, body);
    kernel_.program.body = std::move(body);
  }

 private:
  // What an operation is given: its row, its type and its operands' numbers.
  using Key = std::tuple<const void*, Type, std::vector<std::int64_t>>;

  int number_of(Key key) { return numbers_.try_emplace(std::move(key), ++count_).first->second; }

  // The kernel has been specialised on an extent.
  void learn_extent(const Guard& guard) {
    if (guard.low != nullptr || !guard.value->is(op::kEqual)) return;
    const Exprs& sides = guard.value->operands;
    if (sides[0]->type != Type::kIndex || !sides[1]->is_constant()) return;
    const Numbered extent = rewrite(sides[0]);
    if (!extent.x->is_constant()) learn(extent.number, sides[1]);
  }

  void learn(int number, const Expr& x) {
    if (number == 0) return;
    Expr& held = known_[number];
    undo_.emplace_back(number, held);
    held = x;
  }

  // What was computed without its warnings must be computed again.
  void forget_values() {
    for (auto& [number, x] : known_) x = nullptr;
  }

  // Of a constructor's result, whose operands are leaves or have been through here.
  Numbered numbered(const Expr& x) {
    Numbered result{x, number_in(x)};
    if (const auto found = known_.find(result.number);
        found != known_.end() && found->second != nullptr) {
      result.x = found->second;
      if (result.x->is_constant()) result.number = number_in(result.x);
    } else if (suits_host(*x)) {
      result.x = from_host(result);
    }
    return result;
  }

  int number_in(const Expr& x) {
    std::vector<std::int64_t> parts;
    switch (x->kind) {
      case Term::Kind::kConstant:
        std::memcpy(&parts.emplace_back(), &x->value, sizeof x->value);
        return number_of({nullptr, x->type, parts});
      case Term::Kind::kInput:
      case Term::Kind::kExtent:
        return number_of({nullptr, x->type, {static_cast<int>(x->kind), x->input, x->axis}});
      case Term::Kind::kVariable: {
        const auto found = variable_numbers_.find(x->variable);
        return found == variable_numbers_.end() ? 0 : found->second;
      }
      case Term::Kind::kStorage: {
        const bool is_fixed = x->storage->space == Storage::Space::kTable ||
                              (x->storage->space == Storage::Space::kInput && !x->storage->written);
        return is_fixed ? number_of({x->storage, x->type, {}}) : 0;
      }
      case Term::Kind::kOperation:
        break;
    }
    if (const auto found = term_numbers_.find(x); found != term_numbers_.end())
      return found->second;
    bool may_change = x->op->acts;
    for (const Expr& operand : x->operands)
      may_change |= parts.emplace_back(number_in(operand)) == 0;
    return term_numbers_[x] = may_change ? 0 : number_of({x->op, x->type, parts});
  }

  // The host holds NA as any NaN, and has no floats.
  bool suits_host(const Term& x) const {
    if (x.op == nullptr || !x.uniform || x.op->warns || x.type == Type::kFloat) return false;
    if (hosted_.size() >= most_from_host_) return false;
    return std::all_of(x.operands.begin(), x.operands.end(), [&](const Expr& operand) {
      const bool may_lose_na = is_real(x.type) && !is_real(operand->type) && !operand->never_na;
      return is_from_host(*operand) && operand->type != Type::kFloat && !may_lose_na;
    });
  }

  Expr from_host(const Numbered& value) {
    Expr& result = hosted_[value.number];
    if (result != nullptr) return result;
    result = parameter(kernel_, value.x->type == Type::kIndex ? "n" : "given", value.x);
    variable_numbers_[result->variable] = value.number;
    return result;
  }

  Numbered rewrite(const Expr& x) {
    Numbered result = numbered(with_new_parts(x));
    if (x->never_na && !result.x->never_na) result.x = known_present(result.x);
    return result;
  }

  Expr with_new_parts(const Expr& x) {
    if (x->is(Term::Kind::kVariable)) {
      if (const auto found = values_.find(x->variable); found != values_.end())
        return found->second;
      return x->uniform ? named(rewrite(x->variable->definition).x, *x->variable) : x;
    }
    if (x->op == nullptr) return x;
    Exprs operands;
    for (const Expr& operand : x->operands) operands.push_back(rewrite(operand).x);
    if (x->is(op::kLoad) && operands[1]->is_constant()) {
      const Storage& storage = *operands[0]->storage;
      const auto position = static_cast<std::size_t>(operands[1]->value);
      if (position < storage.table.size()) return constant(x->type, storage.table[position]);
    }
    return rebuilt(*x, operands);
  }

  // A value from the host takes the name that the program has for it.
  static Expr named(Expr x, const Variable& like) {
    const Variable* variable = x->variable;
    if (variable != nullptr && variable->is_parameter && !variable->is_from_program &&
        like.name.size() > 1) {
      variable->name = like.name;
      variable->is_from_program = true;
    }
    return x;
  }

  Variable& clone(const Variable& old) {
    Variable& variable = kernel_.variables.emplace_back();
    variable.name = old.name;
    variable.type = old.type;
    if (old.first != nullptr) {
      variable.first = rewrite(old.first).x;
      variable.last = rewrite(old.last).x;
    }
    values_[&old] = read(variable);
    return variable;
  }

  Variable& clone_counter(const Variable& old) {
    Variable& counter = clone(old);
    variable_numbers_[&counter] = ++count_;
    return counter;
  }

  Expr define(const Variable& old, const Numbered& value, Block& out) {
    const Variable* held = value.x->variable;
    const bool adds_bounds =
        old.first != nullptr && held != nullptr && held->first == nullptr && !held->is_parameter;
    if (value.x->op == nullptr && value.number != 0 && !adds_bounds)
      return values_[&old] = named(value.x, old);
    Variable& variable = clone(old);
    variable.definition = value.x;
    variable_numbers_[&variable] = value.number != 0 ? value.number : ++count_;
    out.push_back({Kind::kDefine, &variable, {value.x}});
    learn(value.number, read(variable));
    return values_[&old] = read(variable);
  }

  // A variable that merges paths needs no memory where only one path is left.
  void assign(const Statement& s, Block& out) {
    const auto& [variable, merges_in] = declared_.at(s.variable);
    Expr x = rewrite(s.values[0]).x;
    if (merges_in == depth_) {
      x = define(*s.variable, numbered(x), out);
    } else {
      values_[s.variable] = read(*variable);
    }
    out.push_back({Kind::kAssign, variable, {x}});
  }

  void assume(const Numbered& condition, bool holds) {
    learn(condition.number, boolean(holds));
    const Term& x = *condition.x;
    if (x.is(op::kNot)) return assume(numbered(x.operands[0]), !holds);
    if (!x.is(holds ? op::kBoth : op::kEither)) return;
    for (const Expr& operand : x.operands) assume(numbered(operand), holds);
  }

  // What is learnt within braces is forgotten after them.
  std::shared_ptr<Block> in_braces(const Block& statements, FunctionRef<void()> start) {
    const std::size_t mark = undo_.size();
    const Setting<int> depth(depth_, depth_ + 1);
    auto out = std::make_shared<Block>();
    start();
    block(statements, *out);
    for (; undo_.size() > mark; undo_.pop_back()) known_[undo_.back().first] = undo_.back().second;
    return out;
  }

  void branch(const Statement& s, Block& out) {
    const Numbered test = rewrite(s.values[0]);
    const Block none;
    const Block& otherwise = s.otherwise != nullptr ? *s.otherwise : none;
    if (test.x->is_constant()) return block(test.x->value != 0 ? *s.body : otherwise, out);
    const auto yes = in_braces(*s.body, [&] { assume(test, true); });
    const auto no = in_braces(otherwise, [&] { assume(test, false); });
    out.push_back({Kind::kIf, nullptr, {test.x}, yes, no});
    if (always_jumps(*yes) != always_jumps(*no)) assume(test, always_jumps(*no));
  }

  void counted_loop(Statement s, Block& out) {
    s.values[0] = rewrite(s.values[0]).x;
    const Variable& old = *s.variable;
    if (s.kind == Kind::kFor && is_worth_unrolling(s)) {
      for (int k = 0; k < static_cast<int>(s.values[0]->value); ++k) {
        values_[&old] = index(k);
        block(*s.body, out);
      }
      return;
    }
    if (s.values[0]->is_constant()) s.number = 0;
    s.body = in_braces(*s.body, [&] { s.variable = &clone_counter(old); });
    out.push_back(std::move(s));
  }

  void scope(Statement s, Block& out) {
    if (!is_left(s)) {
      if (!s.name.empty()) out.push_back({Kind::kRemark, nullptr, {}, {}, {}, 0, s.name});
      return block(*s.body, out);
    }
    // Each copy of it needs a label of its own.
    s.number = labels_[s.number] = ++count_;
    s.body = in_braces(*s.body, [] {});
    out.push_back(std::move(s));
  }

  void statement(const Statement& s, Block& out) {
    switch (s.kind) {
      case Kind::kDefine:
        define(*s.variable, rewrite(s.values[0]), out);
        return;
      case Kind::kAssign:
        return assign(s, out);
      case Kind::kIf:
        return branch(s, out);
      case Kind::kFor:
      case Kind::kShare:
        return counted_loop(s, out);
      case Kind::kSplice:
        return block(*s.body, out);
      case Kind::kScope:
        return scope(s, out);
      default:
        break;
    }
    Statement copy = s;
    for (Expr& x : copy.values) x = rewrite(x).x;
    if (s.kind == Kind::kRun && copy.values[0]->is(op::kWarn) &&
        copy.values[0]->operands[0]->is_constant(0)) {
      return;
    }
    if (s.kind == Kind::kRun && s.values[0]->is(op::kRestoreWarnings)) forget_values();
    if (s.kind == Kind::kDeclare) {
      copy.variable = &clone(*s.variable);
      declared_[s.variable] = {copy.variable, s.values.empty() ? depth_ : -1};
    }
    if (s.kind == Kind::kLeave) copy.number = labels_.at(s.number);
    if (s.kind == Kind::kForever) copy.body = in_braces(*s.body, [] {});
    out.push_back(std::move(copy));
  }

  void block(const Block& statements, Block& out) {
    for (const Statement& s : statements) {
      if (always_jumps(out)) return;
      statement(s, out);
    }
  }

  Kernel& kernel_;
  std::size_t most_from_host_ = kMostFromHost;
  int count_ = 0;
  int depth_ = 0;
  std::map<Key, int> numbers_;
  std::unordered_map<Expr, int> term_numbers_;
  std::unordered_map<const Variable*, int> variable_numbers_;
  // By number: a variable that holds the value here, or a constant that it is known to be.
  std::unordered_map<int, Expr> known_;
  std::vector<std::pair<int, Expr>> undo_;
  std::unordered_map<int, Expr> hosted_;
  // What each of the translator's variables has become.
  std::unordered_map<const Variable*, Expr> values_;
  // The copy of each declared variable. With it goes the depth of its declaration if it has no
  // initial value, and so only merges paths; otherwise -1.
  std::unordered_map<const Variable*, std::pair<const Variable*, int>> declared_;
  std::unordered_map<int, int> labels_;
};

}  // namespace

void simplify(Kernel& kernel) { Simplifier(kernel).run(); }

}  // namespace cudr::compiler
