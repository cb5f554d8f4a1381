#include "compiler/ir/expr.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compiler/ir/complex.h"
#include "compiler/ir/kernel.h"

namespace cudr::compiler {
namespace {

using Kind = Term::Kind;
constexpr int kLargestAnalysed = 300;

std::shared_ptr<Term> leaf(Kind kind, Type type, bool uniform) {
  auto term = std::make_shared<Term>();
  term->kind = kind;
  term->type = type;
  term->uniform = term->weak = uniform;
  term->never_na = type < Type::kLogical;
  return term;
}

Expr make(Type type, const Operation& op, Exprs operands, Meaning meaning) {
  const bool folds = op.fold != nullptr && (type != Type::kFloat || op.is_exact);
  auto term = leaf(Kind::kOperation, type, folds);
  term->weak = !operands.empty();
  std::vector<double> constants;
  for (const Expr& operand : operands) {
    if (operand->type == Type::kComplex && !op.takes_complex) {
      refuse_at(nullptr,
                "a complex number is used where the device takes only real ones; use Re(), Im() or "
                "Mod()");
    }
    term->uniform &= operand->uniform;
    term->weak &= operand->weak;
    term->size += operand->size;
    if (operand->is_constant()) constants.push_back(operand->value);
  }
  if (folds && constants.size() == operands.size()) {
    // An NA may come with a warning, which only the device gives.
    const double value = op.fold(constants.data());
    if (!std::isnan(value)) return constant(type, value);
  }
  term->op = &op;
  term->operands = std::move(operands);
  term->meaning = meaning;
  // A chain such as a <- a * a would double the walk at each step.
  if (term->size > kLargestAnalysed && type != Type::kIndex && type != Type::kBool) {
    term->uniform = false;
    term->meaning = Meaning::kOpaque;
  }
  if (!term->uniform && term->meaning == Meaning::kOpaque) term->size = 1;
  return term;
}

Expr condition(const Operation& op, Exprs operands) {
  return operation(Type::kBool, op, std::move(operands));
}

// The ways to reach one type.
struct Conversion {
  constexpr Conversion(Operation checked)
      : general(checked.exact().with_slopes("x: 1")),
        cast(Operation{"", Operation::Form::kCast, checked.fold}.exact().with_slopes("x: 1")) {}

  Operation general;
  Operation cast;  // of a value that is known to fit
};

// In the order of the types.
constexpr Conversion kConversions[] = {
    function("bool", [](const double* x) -> double { return x[0] != 0; }),
    function("cudr::to_index",
             [](const double* x) {
               return std::isnan(x[0])
                          ? kMissingIndex
                          : std::clamp(std::trunc(x[0]), -kMissingIndex, kMissingIndex);
             }),
    function("cudr::to_logical",
             [](const double* x) -> double { return std::isnan(x[0]) ? x[0] : x[0] != 0; }),
    function("cudr::to_integer",
             [](const double* x) {
               return std::fabs(x[0]) < kLargestInteger + 1 ? std::trunc(x[0]) + 0.0 : std::nan("");
             })
        .warning(),
    function("cudr::to_float", [](const double* x) -> double { return static_cast<float>(x[0]); }),
    function("cudr::to_double", [](const double* x) { return x[0]; }),
};

const Operation& conversion(const Term& from, Type to) {
  const bool fits = to == Type::kLogical
                        ? from.type == Type::kBool
                        : (to == Type::kInteger && from.type == Type::kLogical) ||
                              (from.never_na && (!is_real(from.type) || is_real(to)));
  const Conversion& ways = kConversions[static_cast<int>(to)];
  return fits ? ways.cast : ways.general;
}

constexpr Operation kLogicalAnd = function(
    "cudr::logical_and", [](const double* y) { return y[0] == 0 || y[1] == 0 ? 0 : y[0] * y[1]; });
constexpr Operation kLogicalOr = function(
    "cudr::logical_or", [](const double* y) { return y[0] == 1 || y[1] == 1 ? 1 : y[0] + y[1]; });

// The operand of a conversion from `type`, if x is one.
Expr converted_from(const Expr& x, Type type) {
  return x->meaning == Meaning::kConvert && x->operands[0]->type == type ? x->operands[0] : nullptr;
}

}  // namespace

Expr constant(Type type, double value) {
  if (type == Type::kComplex) return as_complex(constant(Type::kDouble, value));
  auto term = leaf(Kind::kConstant, type, true);
  term->value = value;
  term->never_na = !std::isnan(value);
  return term;
}

Expr missing(Type type) {
  if (type == Type::kComplex) return complex_of(missing(Type::kDouble), missing(Type::kDouble));
  constexpr std::uint64_t kMissingBits = 0x7ff80000000007a2;
  double value = 0;
  std::memcpy(&value, &kMissingBits, sizeof value);
  return constant(type, value);
}

Expr input(Type type, int number) {
  const auto part = [number](Type part_type, int axis) {
    auto term = leaf(Kind::kInput, part_type, true);
    term->input = number;
    term->axis = axis;
    return term;
  };
  if (type != Type::kComplex) return part(type, 0);
  return complex_of(part(Type::kDouble, 0), part(Type::kDouble, 1));
}

Expr extent(int number, int axis) {
  auto term = leaf(Kind::kExtent, Type::kIndex, true);
  term->input = number;
  term->axis = axis;
  return term;
}

Expr read(const Variable& variable) {
  const Expr& definition = variable.definition;
  auto term = leaf(Kind::kVariable, variable.type, definition != nullptr && definition->uniform);
  term->variable = &variable;
  term->size = variable.dividend != nullptr ? variable.dividend->size
               : definition == nullptr      ? 1
                                            : definition->size;
  term->weak = definition != nullptr && definition->weak;
  term->never_na |= variable.first != nullptr || (definition != nullptr && definition->never_na);
  return term;
}

Expr address(Storage& storage) {
  auto term = leaf(Kind::kStorage, storage.type, false);
  term->storage = &storage;
  return term;
}

Expr operation(Type type, const Operation& op, Exprs operands) {
  return make(type, op, std::move(operands), op.meaning);
}

Expr known_present(const Expr& x) {
  auto term = std::make_shared<Term>(*x);
  term->never_na = true;
  return term;
}

Expr weakened(const Expr& x) {
  auto term = std::make_shared<Term>(*x);
  term->weak = true;
  return term;
}

Expr without_variables(const Expr& x) {
  if (x->is(Kind::kVariable)) return without_variables(x->variable->definition);
  auto term = std::make_shared<Term>(*x);
  for (Expr& operand : term->operands) operand = without_variables(operand);
  return term;
}

Expr convert(const Expr& x, Type type) {
  if (x->type == type) return x;
  if (type == Type::kComplex) return as_complex(x);
  if (const Expr original = converted_from(x, Type::kBool)) return convert(original, type);
  if (type == Type::kIndex && x->type != Type::kLogical && x->type != Type::kFloat) {
    if (Expr original = converted_from(x, Type::kIndex)) return original;
  }
  if (x->is_constant() && !x->never_na && type >= Type::kLogical) {
    return is_real(x->type) && is_real(type) ? constant(type, x->value) : missing(type);
  }
  // Only these keep the value of every whole number.
  const bool keeps = type == Type::kIndex || type == Type::kInteger || type == Type::kDouble ||
                     x->type == Type::kBool;
  const Expr result =
      make(type, conversion(*x, type), {x}, keeps ? Meaning::kConvert : Meaning::kOpaque);
  return x->never_na && !(type == Type::kInteger && is_real(x->type)) ? known_present(result)
                                                                      : result;
}

Expr plus(const Expr& a, const Expr& b) {
  if (a->is_constant(0)) return b;
  if (b->is_constant(0)) return a;
  if (b->is_constant() && a->meaning == Meaning::kAdd && a->never_na &&
      a->operands[1]->is_constant()) {
    return plus(a->operands[0], plus(a->operands[1], b));
  }
  return known_present(operation(a->type, op::kAdd, {a, b}));
}

Expr minus(const Expr& a, const Expr& b) {
  if (b->is_constant()) return plus(a, constant(b->type, 0 - b->value));
  return known_present(operation(a->type, op::kSubtract, {a, b}));
}

Expr times(const Expr& a, const Expr& b) {
  if (a->is_constant(1) || b->is_constant(0)) return b;
  if (b->is_constant(1) || a->is_constant(0)) return a;
  return known_present(operation(a->type, op::kMultiply, {a, b}));
}

Expr quotient(const Expr& a, const Expr& b) {
  if (b->is_constant(1)) return a;
  return operation(Type::kIndex, op::kQuotient, {a, b});
}

Expr remainder(const Expr& a, const Expr& b) {
  if (b->is_constant(1)) return index(0);
  return operation(Type::kIndex, op::kRemainder, {a, b});
}

Expr smaller(const Expr& a, const Expr& b) {
  if (same(a, b)) return a;
  return operation(a->type, op::kSmaller, {a, b});
}

Expr larger(const Expr& a, const Expr& b) {
  if (same(a, b)) return a;
  return operation(a->type, op::kLarger, {a, b});
}

Expr offset(const Expr& low, const Expr& low_extent, const Expr& high) {
  return operation(Type::kIndex, op::kOffset, {low, low_extent, high});
}

Expr less(const Expr& a, const Expr& b) { return condition(op::kLess, {a, b}); }

Expr at_most(const Expr& a, const Expr& b) {
  if (a->never_na && same(a, b)) return boolean(true);
  return condition(op::kAtMost, {a, b});
}

Expr equal(const Expr& a, const Expr& b) {
  if (a->never_na && same(a, b)) return boolean(true);
  return condition(op::kEqual, {a, b});
}

Expr below(const Expr& position, const Expr& length) {
  return condition(op::kBelow, {position, length});
}

Expr both(const Expr& a, const Expr& b) {
  if (a->is_constant(0) || b->is_constant(1)) return a;
  if (a->is_constant(1) || b->is_constant(0)) return b;
  return condition(op::kBoth, {a, b});
}

Expr either(const Expr& a, const Expr& b) {
  if (a->is_constant(1) || b->is_constant(0)) return a;
  if (a->is_constant(0) || b->is_constant(1)) return b;
  return condition(op::kEither, {a, b});
}

Expr negation(const Expr& a) {
  if (a->is(op::kNot)) return a->operands[0];
  return condition(op::kNot, {a});
}

Expr is_na(const Expr& x) {
  if (x->never_na) return boolean(false);
  return condition(op::kIsNa, {x});
}

Expr is_true(const Expr& x) {
  if (x->never_na) return convert(x, Type::kBool);
  return condition(op::kIsTrue, {x});
}

Expr logical_and(const Expr& a, const Expr& b) {
  if (a->never_na && b->never_na) return convert(both(is_true(a), is_true(b)), Type::kLogical);
  return operation(Type::kLogical, kLogicalAnd, {a, b});
}

Expr logical_or(const Expr& a, const Expr& b) {
  if (a->never_na && b->never_na) return convert(either(is_true(a), is_true(b)), Type::kLogical);
  return operation(Type::kLogical, kLogicalOr, {a, b});
}

Expr select(const Expr& condition, const Expr& yes, const Expr& no) {
  if (condition->is_constant()) return condition->value != 0 ? yes : no;
  const Expr result = operation(yes->type, op::kSelect, {condition, yes, no});
  return yes->never_na && no->never_na ? known_present(result) : result;
}

bool is_from_host(const Term& x) {
  return x.is(Kind::kVariable) ? x.variable->is_parameter
                               : !x.is(Kind::kOperation) && !x.is(Kind::kStorage);
}

bool is_conversion(const Term& x) {
  if (x.type == Type::kComplex) return false;
  const Conversion& ways = kConversions[static_cast<int>(x.type)];
  return x.is(ways.general) || x.is(ways.cast);
}

bool mentions(const Expr& x, const Variable* variable) {
  if (x->is(Term::Kind::kVariable)) {
    const Expr& definition =
        x->variable->dividend != nullptr ? x->variable->dividend : x->variable->definition;
    return x->variable == variable || (definition != nullptr && mentions(definition, variable));
  }
  return x->meaning != Meaning::kOpaque &&
         std::any_of(x->operands.begin(), x->operands.end(),
                     [&](const Expr& operand) { return mentions(operand, variable); });
}

bool same(const Expr& a, const Expr& b) {
  if (a == b) return true;
  if (a == nullptr || b == nullptr || a->kind != b->kind || a->type != b->type) return false;
  // Memory may change between two reads.
  if (a->is(Kind::kStorage) || (a->op != nullptr && a->op->acts)) return false;
  return std::memcmp(&a->value, &b->value, sizeof a->value) == 0 && a->input == b->input &&
         a->axis == b->axis && a->variable == b->variable && a->op == b->op &&
         std::equal(a->operands.begin(), a->operands.end(), b->operands.begin(), b->operands.end(),
                    [](const Expr& x, const Expr& y) { return same(x, y); });
}

}  // namespace cudr::compiler
