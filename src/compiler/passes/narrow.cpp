// A GPU's registers have 32 bits, so an Index takes two, and several instructions for each
// operation. This pass bounds the size of each Index, and makes those that fit integers.

#include <limits>
#include <unordered_map>

#include "compiler/passes/passes.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

// What is assumed of lengths and other numbers from the host. The sum of three still fits.
constexpr double kSmall = 0x1p29;
constexpr double kUnbounded = std::numeric_limits<double>::infinity();

// Whether an integer plus a shift is from 0 to below a length, in arithmetic that wraps round.
constexpr Operation kBelowShifted = function("cudr::below");

bool fits(double bound) { return bound <= kLargestInteger; }

Expr integer(const Operation& op, Exprs operands) {
  return known_present(operation(Type::kInteger, op, std::move(operands)));
}

bool is_comparison(const Term& x) {
  return x.is(op::kLess) || x.is(op::kAtMost) || x.is(op::kEqual) || x.is(op::kBelow);
}

class Narrower {
 public:
  explicit Narrower(Builder& builder) : builder_(builder) {}

  void run() {
    Program& program = builder_.kernel().program;
    for (Counter& counter : program.counters) count_in_32_bits(counter.variable, counter.count);
    block(program.body);
  }

 private:
  // An upper bound on the absolute value of a whole number.
  double bound(const Expr& x) {
    if (x->is_constant()) return std::fabs(x->value);
    if (is_from_host(*x)) {
      const Expr wide = convert(x, Type::kIndex);
      return builder_.assume_within(wide, index(-kSmall), index(kSmall)) ? kSmall : kUnbounded;
    }
    if (x->is(Term::Kind::kVariable)) {
      const auto found = bounds_.find(x->variable);
      return found == bounds_.end() ? kUnbounded : found->second;
    }
    const Exprs& e = x->operands;
    if (is_conversion(*x)) {
      if (e[0]->type == Type::kBool) return 1;
      return e[0]->never_na && is_whole(e[0]->type) ? std::min(bound(e[0]), kLargestInteger)
                                                    : kUnbounded;
    }
    if (x->is(op::kAdd) || x->is(op::kSubtract)) return bound(e[0]) + bound(e[1]);
    if (x->is(op::kMultiply)) return std::max(bound(e[0]), 1.0) * std::max(bound(e[1]), 1.0);
    if (x->is(op::kQuotient)) return bound(e[0]);
    if (x->is(op::kRemainder)) return std::min(bound(e[0]), bound(e[1]));
    if (x->is(op::kSmaller) || x->is(op::kLarger)) return std::max(bound(e[0]), bound(e[1]));
    return x->is(op::kSelect) ? std::max(bound(e[1]), bound(e[2])) : kUnbounded;
  }

  // An Index whose size is known to be at most `limit`, as an integer.
  Expr narrowed(const Expr& x, double limit = kLargestInteger) {
    if (x->is_constant() && !fits(std::fabs(x->value))) return constant(Type::kInteger, 0);
    if (is_from_host(*x)) return x->is_constant() ? convert(x, Type::kInteger) : from_host(x);
    if (const auto found = integers_.find(x->variable); found != integers_.end())
      return read(*found->second);
    limit = std::min(limit, bound(x));
    const Exprs& e = x->operands;
    if (is_conversion(*x) && is_whole(e[0]->type))
      return known_present(convert(rewrite(e[0]), Type::kInteger));
    if (x->is(op::kSelect))
      return select(rewrite(e[0]), narrowed(e[1], limit), narrowed(e[2], limit));
    const bool adds = x->is(op::kAdd) || x->is(op::kSubtract);
    if (adds || x->is(op::kMultiply) || x->is(op::kQuotient) || x->is(op::kRemainder) ||
        x->is(op::kSmaller) || x->is(op::kLarger)) {
      double a = bound(e[0]);
      double b = bound(e[1]);
      if (adds) std::tie(a, b) = std::pair(std::min(a, limit + b), std::min(b, limit + a));
      if (x->is(op::kMultiply) && !fits(a) && is_nonzero(e[1])) a = limit;
      if (x->is(op::kMultiply) && !fits(b) && is_nonzero(e[0])) b = limit;
      if (fits(a) && fits(b)) return integer(*x->op, {narrowed(e[0], a), narrowed(e[1], b)});
    }
    return convert(with_new_operands(x), Type::kInteger);
  }

  bool is_nonzero(const Expr& x) {
    return is_from_host(*x) && builder_.assume(negation(equal(x, index(0))));
  }

  Expr from_host(const Expr& x) {
    for (const auto& [wide, narrow] : parameters_) {
      if (same(wide, x)) return narrow;
    }
    Kernel& kernel = builder_.kernel();
    return parameters_
        .emplace_back(x, parameter(kernel, name_of(*x, kernel), convert(x, Type::kInteger)))
        .second;
  }

  // A subscript that is read from data is checked as it is: NA, shifted, is out of any range too.
  Expr checked_subscript(const Expr& position, const Expr& length) {
    const bool is_shifted = position->is(op::kAdd) && bound(position->operands[1]) <= kSmall;
    const Expr& subscript = is_shifted ? position->operands[0] : position;
    if (!is_conversion(*subscript) || subscript->operands[0]->type != Type::kInteger ||
        bound(length) > kSmall || !is_from_host(*length)) {
      return nullptr;
    }
    return operation(Type::kBool, kBelowShifted,
                     {rewrite(subscript->operands[0]),
                      narrowed(is_shifted ? position->operands[1] : index(0)), narrowed(length)});
  }

  double capacity_of(const Storage& storage) {
    const bool is_small =
        storage.capacity != nullptr && builder_.assume(at_most(storage.capacity, index(kSmall)));
    return is_small ? kSmall : kUnbounded;
  }

  Expr rewrite(const Expr& x) {
    if (x->type == Type::kIndex && !is_from_host(*x) && fits(bound(x)))
      return convert(narrowed(x), Type::kIndex);
    return with_new_operands(x);
  }

  Expr with_new_operands(const Expr& x) {
    if (x->op == nullptr) return x;
    Exprs e = x->operands;
    const auto is_small = [&](const Expr& y) { return y->type == Type::kIndex && fits(bound(y)); };
    if (x->is(op::kLoad) && fits(capacity_of(*e[0]->storage))) {
      e[1] = narrowed(e[1], kSmall);
    } else if ((is_comparison(*x) || is_conversion(*x)) &&
               std::all_of(e.begin(), e.end(), is_small)) {
      for (Expr& operand : e) operand = narrowed(operand);
      if (is_conversion(*x)) return known_present(convert(e[0], x->type));
    } else if (Expr check = x->is(op::kBelow) ? checked_subscript(e[0], e[1]) : nullptr) {
      return check;
    } else {
      for (Expr& operand : e) operand = rewrite(operand);
    }
    auto term = std::make_shared<Term>(*x);
    term->operands = std::move(e);
    return term;
  }

  const Variable* as_integer(const Variable& wide, double size) {
    Variable& variable = builder_.kernel().variables.emplace_back();
    variable.name = wide.name;
    variable.type = Type::kInteger;
    variable.first = index(-size);
    variable.last = index(size);
    bounds_[&wide] = size;
    return integers_[&wide] = &variable;
  }

  void count_in_32_bits(const Variable*& counter, Expr& count) {
    const double size = bound(count);
    // A counter steps past the end by up to a grid's threads.
    if (!fits(size + 2 * kSmall - 1)) {
      count = rewrite(count);
      return;
    }
    count = narrowed(count);
    counter = as_integer(*counter, size);
  }

  void define(Statement& s) {
    const Variable& variable = *s.variable;
    Expr& value = s.values[0];
    const bool has_size = is_whole(variable.type) && variable.type != Type::kBool;
    double size = has_size && value->never_na ? bound(value) : kUnbounded;
    if (has_size && variable.first != nullptr)
      size = std::min(size, std::max(bound(variable.first), bound(variable.last)));
    bounds_[&variable] = size;
    if (variable.type != Type::kIndex || !fits(size)) {
      value = rewrite(value);
      return;
    }
    value = narrowed(value, size);
    s.variable = as_integer(variable, size);
  }

  void block(Block& statements) {
    for (Statement& s : statements) {
      if (s.kind == Kind::kDefine) {
        define(s);
      } else if (s.kind == Kind::kFor || s.kind == Kind::kShare) {
        count_in_32_bits(s.variable, s.values[0]);
      } else {
        for (Expr& value : s.values) value = rewrite(value);
      }
      if (s.body != nullptr) block(*s.body);
      if (s.otherwise != nullptr) block(*s.otherwise);
    }
  }

  Builder& builder_;
  std::unordered_map<const Variable*, double> bounds_;
  std::unordered_map<const Variable*, const Variable*> integers_;
  std::vector<std::pair<Expr, Expr>> parameters_;
};

}  // namespace

void narrow(Builder& builder) { Narrower(builder).run(); }

}  // namespace cudr::compiler
