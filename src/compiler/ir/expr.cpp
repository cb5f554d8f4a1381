#include "compiler/ir/expr.h"

#include <cudr/text.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compiler/ir/kernel.h"

namespace cudr::compiler {
namespace {

using Kind = Term::Kind;
using Meaning = Term::Meaning;

constexpr int kLargestAnalysed = 300;

std::shared_ptr<Term> leaf(Kind kind, Type type, bool uniform) {
  auto term = std::make_shared<Term>();
  term->kind = kind;
  term->type = type;
  term->uniform = term->weak = uniform;
  term->never_na = type < Type::kLogical;
  return term;
}

Expr condition(const char* code, std::vector<Expr> operands, Fold fold) {
  return operation(Type::kBool, code, std::move(operands), fold);
}

Fold conversion_to(Type type) {
  switch (type) {
    case Type::kBool:
      return [](const double* x) -> double { return x[0] != 0; };
    case Type::kIndex:
      return [](const double* x) {
        return std::isnan(x[0]) ? kMissingIndex
                                : std::clamp(std::trunc(x[0]), -kMissingIndex, kMissingIndex);
      };
    case Type::kLogical:
      return [](const double* x) -> double { return std::isnan(x[0]) ? x[0] : x[0] != 0; };
    case Type::kInteger:
      return [](const double* x) {
        return std::fabs(x[0]) < kLargestInteger + 1 ? std::trunc(x[0]) + 0.0 : std::nan("");
      };
    case Type::kFloat:
      return [](const double* x) -> double { return static_cast<float>(x[0]); };
    case Type::kDouble:
      break;
  }
  return [](const double* x) { return x[0]; };
}

std::string conversion_code(const Term& from, Type to) {
  if (to == Type::kInteger && from.type == Type::kLogical) return "$0";
  if (to == Type::kBool) return "($0 != 0)";
  if (to == Type::kLogical) return from.type == Type::kBool ? "int($0)" : "cudr::to_logical($0)";
  if (from.never_na && (!is_real(from.type) || is_real(to))) return concat(cuda_name(to), "($0)");
  if (to == Type::kIndex) return "cudr::to_index($0)";
  if (to == Type::kInteger) return "cudr::to_integer(thread, $0)";
  return concat("cudr::to_", cuda_name(to), "($0)");
}

// The operand of a conversion from `type`, if x is one.
Expr converted_from(const Expr& x, Type type) {
  return x->meaning == Meaning::kConvert && x->operands[0]->type == type ? x->operands[0] : nullptr;
}

}  // namespace

Expr constant(Type type, double value) {
  auto term = leaf(Kind::kConstant, type, true);
  term->value = value;
  term->never_na = !std::isnan(value);
  return term;
}

Expr missing(Type type) {
  constexpr std::uint64_t kMissingBits = 0x7ff80000000007a2;
  double value = 0;
  std::memcpy(&value, &kMissingBits, sizeof value);
  return constant(type, value);
}

Expr input(Type type, int number) {
  auto term = leaf(Kind::kInput, type, true);
  term->input = number;
  return term;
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

Expr operation(Type type, std::string code, std::vector<Expr> operands, Fold fold,
               Meaning meaning) {
  auto term = leaf(Kind::kOperation, type, fold != nullptr);
  term->weak = !operands.empty();
  std::vector<double> constants;
  for (const Expr& operand : operands) {
    term->uniform &= operand->uniform;
    term->weak &= operand->weak;
    term->size += operand->size;
    if (operand->is_constant()) constants.push_back(operand->value);
  }
  if (fold != nullptr && constants.size() == operands.size()) {
    // An NA may come with a warning, which only the device gives.
    const double value = fold(constants.data());
    if (!std::isnan(value)) return constant(type, value);
  }
  term->code = std::move(code);
  term->operands = std::move(operands);
  term->fold = fold;
  term->meaning = meaning;
  // A chain such as a <- a * a would double the walk at each step.
  if (term->size > kLargestAnalysed && type != Type::kIndex && type != Type::kBool) {
    term->uniform = false;
    term->meaning = Meaning::kOpaque;
  }
  if (!term->uniform && term->meaning == Meaning::kOpaque) term->size = 1;
  return term;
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
  const Expr result = operation(type, conversion_code(*x, type), {x}, conversion_to(type),
                                keeps ? Meaning::kConvert : Meaning::kOpaque);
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
  const Fold fold = [](const double* x) { return x[0] + x[1]; };
  return known_present(operation(a->type, "($0 + $1)", {a, b}, fold, Meaning::kAdd));
}

Expr minus(const Expr& a, const Expr& b) {
  if (b->is_constant()) return plus(a, constant(b->type, 0 - b->value));
  const Fold fold = [](const double* x) { return x[0] - x[1]; };
  return known_present(operation(a->type, "($0 - $1)", {a, b}, fold, Meaning::kSubtract));
}

Expr times(const Expr& a, const Expr& b) {
  if (a->is_constant(1) || b->is_constant(0)) return b;
  if (b->is_constant(1) || a->is_constant(0)) return a;
  const Fold fold = [](const double* x) { return x[0] * x[1]; };
  return known_present(operation(a->type, "($0 * $1)", {a, b}, fold, Meaning::kMultiply));
}

Expr quotient(const Expr& a, const Expr& b) {
  if (b->is_constant(1)) return a;
  return operation(Type::kIndex, "($0 / $1)", {a, b},
                   [](const double* x) { return x[1] == 0 ? 0 : std::trunc(x[0] / x[1]); });
}

Expr remainder(const Expr& a, const Expr& b) {
  if (b->is_constant(1)) return index(0);
  return operation(Type::kIndex, "($0 % $1)", {a, b},
                   [](const double* x) { return x[1] == 0 ? 0 : std::fmod(x[0], x[1]); });
}

Expr smaller(const Expr& a, const Expr& b) {
  if (same(a, b)) return a;
  return operation(a->type, "cudr::smaller($0, $1)", {a, b},
                   [](const double* x) { return std::min(x[0], x[1]); });
}

Expr larger(const Expr& a, const Expr& b) {
  if (same(a, b)) return a;
  return operation(a->type, "cudr::larger($0, $1)", {a, b},
                   [](const double* x) { return std::max(x[0], x[1]); });
}

Expr offset(const Expr& low, const Expr& low_extent, const Expr& high) {
  return operation(
      Type::kIndex, "($0 + $1 * $2)", {low, low_extent, high},
      [](const double* x) { return x[0] + x[1] * x[2]; }, Meaning::kOffset);
}

Expr less(const Expr& a, const Expr& b) {
  return condition("($0 < $1)", {a, b}, [](const double* x) -> double { return x[0] < x[1]; });
}

Expr at_most(const Expr& a, const Expr& b) {
  if (a->never_na && same(a, b)) return boolean(true);
  return condition("($0 <= $1)", {a, b}, [](const double* x) -> double { return x[0] <= x[1]; });
}

Expr equal(const Expr& a, const Expr& b) {
  if (a->never_na && same(a, b)) return boolean(true);
  return condition("($0 == $1)", {a, b}, [](const double* x) -> double { return x[0] == x[1]; });
}

Expr below(const Expr& position, const Expr& length) {
  return condition("cudr::below($0, $1)", {position, length},
                   [](const double* x) -> double { return x[0] >= 0 && x[0] < x[1]; });
}

Expr both(const Expr& a, const Expr& b) {
  if (a->is_constant(0) || b->is_constant(1)) return a;
  if (a->is_constant(1) || b->is_constant(0)) return b;
  return condition("($0 && $1)", {a, b}, [](const double* x) { return x[0] * x[1]; });
}

Expr either(const Expr& a, const Expr& b) {
  if (a->is_constant(1) || b->is_constant(0)) return a;
  if (a->is_constant(0) || b->is_constant(1)) return b;
  return condition("($0 || $1)", {a, b}, [](const double* x) { return std::max(x[0], x[1]); });
}

Expr negation(const Expr& a) {
  if (a->code == "(!$0)") return a->operands[0];
  return condition("(!$0)", {a}, [](const double* x) { return 1 - x[0]; });
}

Expr is_na(const Expr& x) {
  if (x->never_na) return boolean(false);
  return condition("cudr::is_na($0)", {x},
                   [](const double* y) -> double { return std::isnan(y[0]); });
}

Expr is_true(const Expr& x) {
  if (x->never_na) return convert(x, Type::kBool);
  return condition("cudr::is_true($0)", {x},
                   [](const double* y) -> double { return y[0] != 0 && !std::isnan(y[0]); });
}

Expr logical_and(const Expr& a, const Expr& b) {
  if (a->never_na && b->never_na) return convert(both(is_true(a), is_true(b)), Type::kLogical);
  return operation(Type::kLogical, "cudr::logical_and($0, $1)", {a, b},
                   [](const double* y) { return y[0] == 0 || y[1] == 0 ? 0 : y[0] * y[1]; });
}

Expr logical_or(const Expr& a, const Expr& b) {
  if (a->never_na && b->never_na) return convert(either(is_true(a), is_true(b)), Type::kLogical);
  return operation(Type::kLogical, "cudr::logical_or($0, $1)", {a, b},
                   [](const double* y) { return y[0] == 1 || y[1] == 1 ? 1 : y[0] + y[1]; });
}

Expr select(const Expr& condition, const Expr& yes, const Expr& no) {
  if (condition->is_constant()) return condition->value != 0 ? yes : no;
  const Expr result = operation(yes->type, "($0 ? $1 : $2)", {condition, yes, no},
                                [](const double* x) { return x[0] != 0 ? x[1] : x[2]; });
  return yes->never_na && no->never_na ? known_present(result) : result;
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
  if (a->is(Kind::kStorage)) return false;
  return std::memcmp(&a->value, &b->value, sizeof a->value) == 0 && a->input == b->input &&
         a->axis == b->axis && a->variable == b->variable && a->code == b->code &&
         std::equal(a->operands.begin(), a->operands.end(), b->operands.begin(), b->operands.end(),
                    [](const Expr& x, const Expr& y) { return same(x, y); });
}

bool may_warn(const std::string& code) {
  return contains(code, "(thread") || contains(code, "thread.warn");
}

}  // namespace cudr::compiler
