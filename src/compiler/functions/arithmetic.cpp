// R's arithmetic operators.

#include <cfloat>
#include <cmath>

#include "compiler/functions/elementwise.h"

namespace cudr::compiler {
namespace {

// Up to here, multiplying out is far cheaper than a logarithm.
constexpr int kLargestSmallExponent = 12;

struct Operator {
  const Operation& of_reals;
  Operation of_integers;
};

double as_integer(double x) { return std::fabs(x) <= kLargestInteger ? x + 0.0 : std::nan(""); }

constexpr double kLongDoubleWholes = 1 / LDBL_EPSILON;

// These three are the host's copies of the functions in cudr/arithmetic.cuh.
long double remainder_after(long double a, long double q, double b) { return a - q * b; }

double floor_divide(double a, double b) {
  const double q = a / b;
  if (!(std::fabs(q) <= kLongDoubleWholes)) return q;
  if (std::fabs(q) < 1) return a != 0 && (a < 0) != (b < 0) ? -1 : 0;
  return static_cast<double>(std::floor(q) + std::floor(remainder_after(a, std::floor(q), b) / b));
}

double floor_modulo(double a, double b) {
  if (std::fabs(b) > kLongDoubleWholes && std::fabs(a) < std::fabs(b)) {
    return a != 0 && (a < 0) != (b < 0) ? a + b : a;
  }
  const long double rest = remainder_after(a, std::floor(a / b), b);
  return static_cast<double>(remainder_after(rest, std::floor(rest / b), b));
}

using op::Operands;

constexpr Operation kRealModulo =
    function("cudr::modulo", [](Operands x) { return floor_modulo(x[0], x[1]); })
        .warning()
        .with_slopes("x, y: 1; -(x %/% y)");
constexpr Operation kRealDivide = function("cudr::divide", [](Operands x) {
                                    return floor_divide(x[0], x[1]);
                                  }).with_slopes("x, y: 0; 0");

constexpr Operator kAdd = {
    op::kAdd, function(
                  "cudr::add", [](Operands x) { return as_integer(x[0] + x[1]); }, Meaning::kAdd)
                  .warning()};
constexpr Operator kSubtract = {
    op::kSubtract,
    function(
        "cudr::subtract", [](Operands x) { return as_integer(x[0] - x[1]); }, Meaning::kSubtract)
        .warning()};
constexpr Operator kMultiply = {
    op::kMultiply,
    function(
        "cudr::multiply", [](Operands x) { return as_integer(x[0] * x[1]); }, Meaning::kMultiply)
        .warning()};
constexpr Operator kModulo = {
    kRealModulo, function("cudr::modulo", [](Operands x) { return floor_modulo(x[0], x[1]); })};
constexpr Operator kDivide = {kRealDivide, function("cudr::divide", [](Operands x) {
                                return as_integer(floor_divide(x[0], x[1]));
                              })};
constexpr Operator kNegate = {op::kNegate,
                              function("cudr::negate", [](Operands x) { return 0 - x[0]; })};
constexpr Operator kAbsolute = {op::kAbsolute, function("cudr::absolute", op::kAbsolute.fold)};

double power_of(Operands x) {
  const bool is_undefined = x[0] < 0 && (x[1] != std::floor(x[1]) || std::isinf(x[1]));
  return is_undefined ? std::nan("") : std::pow(x[0] + 0.0, x[1]);
}

constexpr Operation kSquare =
    function("cudr::square", [](Operands x) { return x[0] * x[0]; }).with_slopes("x: 2 * x");
constexpr Operation kSmallPower =
    function("cudr::small_power", power_of).with_slopes("x, n: n * x^(n - 1)");
constexpr Operation kPower =
    function("cudr::power", power_of)
        .with_slopes(
            "x, y: if (y == 0) 0 else y * x^(y - 1); if (value == 0) 0 else value * log(x)");

// Division of a counter by a positive size, as in (i - 1L) %/% n, needs none of R's care.
Expr plain_division(Translator& t, const Operator& op, const Exprs& e) {
  const Expr limit = index(kLargestInteger);
  if (e[0]->uniform || !e[1]->uniform || !t.assume_within(e[1], index(1), limit) ||
      !t.assume_within(e[0], index(0), limit)) {
    return nullptr;
  }
  const Expr a = convert(as_index(t, e[0]), Type::kInteger);
  const Expr b = convert(as_index(t, e[1]), Type::kInteger);
  return t.divide_whole(a, b, &op == &kModulo);
}

Expr apply_operator(Translator& t, const Operator& op, Type type, const Exprs& e) {
  const Meaning meaning = op.of_reals.meaning;
  if (meaning == Meaning::kOpaque && type != Type::kFloat) {
    if (Expr plain = plain_division(t, op, e)) return plain;
  }
  if (is_real(type)) return operation(type, op.of_reals, e);
  Expr checked = operation(type, op.of_integers, e);
  if (meaning == Meaning::kOpaque || checked->is_constant() ||
      !t.assume_within(checked, index(-kLargestInteger), index(kLargestInteger))) {
    return checked;
  }
  if (meaning == Meaning::kAdd) return plus(e[0], e[1]);
  return meaning == Meaning::kSubtract ? minus(e[0], e[1]) : times(e[0], e[1]);
}

Value arithmetic(Translator& t, const Operator& op, const Values& x) {
  const Type type = common_type(x, Type::kInteger);
  const bool is_doubtful = is_real(type) && may_be_integer(x[0]) && may_be_integer(x[1]);
  Value result = map_as(t, x, type, type, [&t, &op, type, is_doubtful](const Exprs& e) {
    if (!is_doubtful) return apply_operator(t, op, type, e);
    Expr value = t.let(apply_operator(t, op, type, e));
    t.expect(
        negation(less(constant(type, kLargestInteger), operation(type, op::kAbsolute, {value}))),
        "an operand is an integer on some paths and a double on others, and as an integer "
        "it would overflow; start it as a double");
    return value;
  });
  result.may_be_integer = is_doubtful;
  return result;
}

// Without an operator it is unary plus.
Value unary(Translator& t, const Value& x, const Operator* op) {
  const Type type = common_type({x}, Type::kInteger);
  Value result = map_as(t, {x}, type, type, [=](const Exprs& e) {
    return op == nullptr ? e[0]
                         : operation(type, is_real(type) ? op->of_reals : op->of_integers, e);
  });
  result.may_be_integer = x.may_be_integer;
  return result;
}

Value add(Translator& t, Values& x) {
  return x[1].is(Value::Kind::kAbsent) ? unary(t, x[0], nullptr) : arithmetic(t, kAdd, x);
}

Value subtract(Translator& t, Values& x) {
  if (!x[1].is(Value::Kind::kAbsent)) return arithmetic(t, kSubtract, x);
  Value result = unary(t, x[0], &kNegate);
  result.negated = std::make_shared<Value>(x[0]);
  return result;
}

Value divide(Translator& t, Values& x) {
  const Type type = real_type(x);
  return map_as(t, x, type, type, [=](const Exprs& e) { return operation(type, op::kDivide, e); });
}

Value power(Translator& t, Values& x) {
  const Type type = real_type(x);
  return map_as(t, x, type, type, [=](const Exprs& e) {
    if (e[1]->is_constant(2)) return operation(type, kSquare, {e[0]});
    for (int exponent = 3; exponent <= kLargestSmallExponent; ++exponent) {
      if (e[1]->is_constant(exponent))
        return operation(type, kSmallPower, {e[0], constant(Type::kInteger, exponent)});
    }
    return operation(type, kPower, e);
  });
}

const Rows kRows = {
    elementwise("+", "e1, e2?", add),
    elementwise("-", "e1, e2?", subtract),
    elementwise("*", "e1, e2",
                [](Translator& t, Values& x) { return arithmetic(t, kMultiply, x); }),
    elementwise("%%", "e1, e2", [](Translator& t, Values& x) { return arithmetic(t, kModulo, x); }),
    elementwise("%/%", "e1, e2",
                [](Translator& t, Values& x) { return arithmetic(t, kDivide, x); }),
    elementwise("/", "e1, e2", divide),
    elementwise("^", "e1, e2", power),
    elementwise("abs", "x", [](Translator& t, Values& x) { return unary(t, x[0], &kAbsolute); }),
};

}  // namespace
}  // namespace cudr::compiler
