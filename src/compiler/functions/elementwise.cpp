// Operators, maths functions and whatever else works on one element at a time.

#include <cmath>

#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Meaning = Term::Meaning;
using Exprs = std::vector<Expr>;

Type real_type(const Values& x) { return common_type(x, Type::kDouble); }

// Applies `rule` to operands of type `from`.
Value map_as(Translator& t, const Values& x, Type from, Type to, std::function<Expr(Exprs)> rule,
             Recycling recycling = Recycling::kArithmetic) {
  return map_elements(t, x, to, recycling, [from, rule = std::move(rule)](Exprs e) {
    for (Expr& element : e) element = convert(element, from);
    return rule(std::move(e));
  });
}

Builtin elementwise(const char* name, const char* formals, Lower lower,
                    Labels labels = Labels::kOperands) {
  return {name, formals, Role::kElementwise, labels, std::move(lower)};
}

// Arithmetic

struct Operator {
  const char* real_code;
  const char* integer_code;
  Meaning meaning;
  Fold real_fold;
  Fold integer_fold;
};

double as_integer(double x) { return std::fabs(x) <= kLargestInteger ? x + 0.0 : std::nan(""); }

double floor_divide(double a, double b) {
  const double q = a / b;
  if (!(std::fabs(q) <= 0x1p52)) return q;
  if (std::fabs(q) < 1) return a != 0 && (a < 0) != (b < 0) ? -1 : 0;
  return std::floor(q) + std::floor(std::fma(-std::floor(q), b, a) / b);
}

double floor_modulo(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest + 0.0;
}

constexpr Operator kAdd = {"($0 + $1)", "cudr::add(thread, $0, $1)", Meaning::kAdd,
                           [](const double* x) { return x[0] + x[1]; },
                           [](const double* x) { return as_integer(x[0] + x[1]); }};
constexpr Operator kSubtract = {"($0 - $1)", "cudr::subtract(thread, $0, $1)", Meaning::kSubtract,
                                [](const double* x) { return x[0] - x[1]; },
                                [](const double* x) { return as_integer(x[0] - x[1]); }};
constexpr Operator kMultiply = {"($0 * $1)", "cudr::multiply(thread, $0, $1)", Meaning::kMultiply,
                                [](const double* x) { return x[0] * x[1]; },
                                [](const double* x) { return as_integer(x[0] * x[1]); }};
constexpr Operator kModulo = {"cudr::modulo(thread, $0, $1)", "cudr::modulo($0, $1)",
                              Meaning::kOpaque,
                              [](const double* x) { return floor_modulo(x[0], x[1]); },
                              [](const double* x) { return floor_modulo(x[0], x[1]); }};
constexpr Operator kDivide = {"cudr::divide($0, $1)", "cudr::divide($0, $1)", Meaning::kOpaque,
                              [](const double* x) { return floor_divide(x[0], x[1]); },
                              [](const double* x) { return as_integer(floor_divide(x[0], x[1])); }};

// The host computes in double precision, so it leaves floats to the device.
Fold unless_float(Type type, Fold fold) { return type == Type::kFloat ? nullptr : fold; }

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
  if (op.meaning == Meaning::kOpaque && type != Type::kFloat) {
    if (Expr plain = plain_division(t, op, e)) return plain;
  }
  if (is_real(type)) {
    return operation(type, op.real_code, e, unless_float(type, op.real_fold), op.meaning);
  }
  Expr checked = operation(type, op.integer_code, e, op.integer_fold, op.meaning);
  if (op.meaning == Meaning::kOpaque || checked->is_constant() ||
      !t.assume_within(checked, index(-kLargestInteger), index(kLargestInteger))) {
    return checked;
  }
  if (op.meaning == Meaning::kAdd) return plus(e[0], e[1]);
  return op.meaning == Meaning::kSubtract ? minus(e[0], e[1]) : times(e[0], e[1]);
}

Value arithmetic(Translator& t, const Operator& op, const Values& x) {
  const Type type = common_type(x, Type::kInteger);
  const bool is_doubtful = is_real(type) && may_be_integer(x[0]) && may_be_integer(x[1]);
  Value result = map_as(t, x, type, type, [&t, &op, type, is_doubtful](const Exprs& e) {
    if (!is_doubtful) return apply_operator(t, op, type, e);
    Expr value = t.let(apply_operator(t, op, type, e));
    t.expect(negation(less(constant(type, kLargestInteger), operation(type, "fabs($0)", {value}))),
             "an operand is an integer on some paths and a double on others, and as an integer "
             "it would overflow; start it as a double");
    return value;
  });
  result.may_be_integer = is_doubtful;
  return result;
}

Value unary(Translator& t, const Value& x, const char* real_code, const char* integer_code,
            Fold fold) {
  const Type type = common_type({x}, Type::kInteger);
  Value result = map_as(t, {x}, type, type, [=](const Exprs& e) {
    return operation(type, is_real(type) ? real_code : integer_code, e, fold);
  });
  result.may_be_integer = x.may_be_integer;
  return result;
}

Value add(Translator& t, Values& x) {
  if (x[1].is(Value::Kind::kAbsent)) {
    return unary(t, x[0], "$0", "$0", [](const double* y) { return y[0]; });
  }
  return arithmetic(t, kAdd, x);
}

Value subtract(Translator& t, Values& x) {
  if (!x[1].is(Value::Kind::kAbsent)) return arithmetic(t, kSubtract, x);
  const Fold real_fold = [](const double* y) { return -y[0]; };
  const Fold integer_fold = [](const double* y) { return 0 - y[0]; };
  Value result =
      unary(t, x[0], "(-$0)", "cudr::negate($0)", is_real(x[0].type) ? real_fold : integer_fold);
  result.negated = std::make_shared<Value>(x[0]);
  return result;
}

Value divide(Translator& t, Values& x) {
  const Type type = real_type(x);
  const Fold fold = unless_float(type, [](const double* y) { return y[0] / y[1]; });
  return map_as(t, x, type, type,
                [=](const Exprs& e) { return operation(type, "($0 / $1)", e, fold); });
}

Value power(Translator& t, Values& x) {
  const Type type = real_type(x);
  const Fold fold = unless_float(type, [](const double* y) {
    return y[0] < 0 && y[1] != std::floor(y[1]) ? std::nan("")
           : y[0] < 0 && std::isinf(y[1])       ? std::nan("")
                                                : std::pow(y[0] + 0.0, y[1]);
  });
  const Fold square = unless_float(type, [](const double* y) { return y[0] * y[0]; });
  return map_as(t, x, type, type, [=](const Exprs& e) {
    return e[1]->is_constant(2) ? operation(type, "cudr::square($0)", {e[0]}, square)
                                : operation(type, "cudr::power($0, $1)", e, fold);
  });
}

// Comparison and logic

Builtin comparison(const char* name, Fold fold) {
  return elementwise(name, "e1, e2", [name, fold](Translator& t, Values& x) {
    if (x[0].is(Value::Kind::kString) && x[1].is(Value::Kind::kString) && name[1] == '=' &&
        (name[0] == '=' || name[0] == '!')) {
      return scalar_value(boolean((x[0].text == x[1].text) == (name[0] == '=')));
    }
    if (x[0].is_factor && x[0].factor_lookup >= 0 && x[1].is(Value::Kind::kString) &&
        (name[0] == '=' || name[0] == '!')) {
      Value factor = x[0];
      factor.lookup = factor.factor_lookup;
      x[1] = t.field(factor, x[1].text, Lookup::Mode::kLevel);
      x[0].is_factor = false;
    }
    const Type type = common_type(x, Type::kInteger);
    return map_as(t, x, type, Type::kLogical, [&t, name, fold](Exprs e) {
      const bool present = e[0]->never_na && e[1]->never_na;
      if (!present) e = {t.let(e[0]), t.let(e[1])};
      const Expr result = operation(Type::kBool, concat("($0 ", name, " $1)"), e, fold);
      if (present) return result;
      return operation(Type::kLogical, "cudr::compared($0, $1, $2)", {result, e[0], e[1]},
                       [](const double* y) {
                         return std::isnan(y[1]) || std::isnan(y[2]) ? std::nan("") : y[0];
                       });
    });
  });
}

Builtin logic(const char* name, const char* formals, Expr (*rule)(const Exprs&)) {
  return elementwise(name, formals, [rule](Translator& t, Values& x) {
    return map_as(t, x, Type::kLogical, Type::kLogical, rule);
  });
}

Expr logical_not(const Exprs& e) {
  if (e[0]->never_na) return negation(is_true(e[0]));
  return operation(Type::kLogical, "cudr::logical_not($0)", e,
                   [](const double* y) { return 1 - y[0]; });
}

Expr logical_xor(const Exprs& e) {
  return logical_and(logical_or(e[0], e[1]), logical_not({logical_and(e[0], e[1])}));
}

Builtin predicate(const char* name, Expr (*rule)(const Expr&)) {
  return elementwise(
      name, "x",
      [rule](Translator& t, Values& x) {
        if (rule == is_na) x[0].is_factor = false;
        return map_elements(t, x, Type::kLogical, Recycling::kQuiet,
                            [rule](const Exprs& e) { return rule(e[0]); });
      },
      Labels::kFirst);
}

Builtin coercion(const char* name, Type type) {
  return elementwise(
      name, "x",
      [type](Translator& t, Values& x) {
        if (type != Type::kLogical) x[0].is_factor = false;
        const Type to = type == Type::kDouble && x[0].type == Type::kFloat ? x[0].type : type;
        return with_dims(t, map_as(t, x, to, to, [](const Exprs& e) { return e[0]; }), {});
      },
      Labels::kNone);
}

// Choices

// R gives a narrower type where the wider operand happens never to be picked.
Value if_else(Translator& t, Values& x) {
  for (Value& operand : x) operand = as_data(t, operand);
  const Type type = common_type({x[1], x[2]});
  const Value test = x[0];
  for (Value* branch : {&x[1], &x[2]}) {
    t.expect(either(less(index(0), branch->length), equal(test.length, index(0))),
             "`yes` or `no` is empty");
    *branch = test.is_scalar() ? scalar_value(branch->at(index(0)))
                               : with_dims(t, recycled(t, *branch, test.length), {});
  }
  return map_elements(t, x, type, Recycling::kQuiet, [&t, type](const Exprs& e) {
    const Expr condition = t.let(e[0]);
    const Expr picked =
        select(is_true(condition), t.let(convert(e[1], type)), t.let(convert(e[2], type)));
    return select(is_na(condition), missing(type), picked);
  });
}

Lower parallel_extreme(bool largest) {
  return [largest](Translator& t, Values& x) {
    const Expr skip_na = as_flag(t, x[0]);
    Values operands(x.begin() + 1, x.end());
    if (operands.empty()) t.refuse("it has no arguments");
    for (std::size_t k = 1; k < operands.size(); ++k) operands[k].dims.clear();
    const Type type = common_type(operands, operands.size() > 1 ? Type::kInteger : Type::kLogical);
    return map_as(
        t, operands, type, type,
        [&t, largest, skip_na](const Exprs& e) {
          Expr result = e[0];
          for (std::size_t k = 1; k < e.size(); ++k) {
            result = extreme_of_pair(t, largest, result, e[k], skip_na);
          }
          return result;
        },
        Recycling::kExtremes);
  };
}

// Maths

// A function that gives NaN only for NaN.
Builtin total_function(const char* name, const char* code, Fold fold = nullptr) {
  return elementwise(name, "x", [code, fold](Translator& t, Values& x) {
    const Type type = real_type(x);
    return map_as(t, x, type, type, [=](const Exprs& e) {
      return operation(type, code, e, unless_float(type, fold));
    });
  });
}

Value logarithm(Translator& t, Values& x) {
  static const Builtin natural = scalar_function("log", "x", Precision::kEither, "log($0)");
  static const Builtin based =
      scalar_function("log", "x, base", Precision::kEither, "cudr::logarithm($0, $1)");
  if (x[1].is_given()) return based.lower(t, x);
  x.pop_back();
  return natural.lower(t, x);
}

Value round_to(Translator& t, Values& x) {
  static const Builtin whole =
      total_function("round", "rint($0)", [](const double* y) { return std::nearbyint(y[0]); });
  static const Builtin general = scalar_function("round", "x, digits", Precision::kDouble,
                                                 "cudr::round_digits($0, $1)", "cudr/special.cuh");
  if (x[1].is_given()) return general.lower(t, x);
  x.pop_back();
  return whole.lower(t, x);
}

Builtin maths(const char* name, const char* code, Fold fold = nullptr) {
  return scalar_function(name, "x", Precision::kEither, code, nullptr, fold);
}

Builtin special(const char* name, const char* formals, const char* code) {
  return scalar_function(name, formals, Precision::kDouble, code, "cudr/special.cuh");
}

Builtin bitwise(const char* name, const char* code) {
  return elementwise(
      name, "a, b",
      [code](Translator& t, Values& x) {
        if (x[0].type != Type::kInteger || x[1].type != Type::kInteger) {
          t.refuse("both operands must be integers; use as.integer()");
        }
        for (Value& operand : x) operand.dims.clear();
        const auto rule = [&t, code](Exprs e) {
          e = {t.let(e[0]), t.let(e[1])};
          return select(either(is_na(e[0]), is_na(e[1])), missing(Type::kInteger),
                        operation(Type::kInteger, code, e));
        };
        return map_elements(t, x, Type::kInteger, Recycling::kQuiet, rule);
      },
      Labels::kNone);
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
    elementwise("abs", "x",
                [](Translator& t, Values& x) {
                  return unary(t, x[0], "fabs($0)", "cudr::absolute($0)",
                               [](const double* y) { return std::fabs(y[0]); });
                }),

    comparison("==", [](const double* y) -> double { return y[0] == y[1]; }),
    comparison("!=", [](const double* y) -> double { return y[0] != y[1]; }),
    comparison("<", [](const double* y) -> double { return y[0] < y[1]; }),
    comparison(">", [](const double* y) -> double { return y[0] > y[1]; }),
    comparison("<=", [](const double* y) -> double { return y[0] <= y[1]; }),
    comparison(">=", [](const double* y) -> double { return y[0] >= y[1]; }),
    logic("!", "x", logical_not),
    logic("&", "e1, e2", [](const Exprs& e) { return logical_and(e[0], e[1]); }),
    logic("|", "e1, e2", [](const Exprs& e) { return logical_or(e[0], e[1]); }),
    logic("xor", "x, y", logical_xor),
    bitwise("bitwAnd", "($0 & $1)"),
    bitwise("bitwOr", "($0 | $1)"),
    bitwise("bitwXor", "($0 ^ $1)"),

    predicate("is.na", is_na),
    predicate("is.nan",
              [](const Expr& e) { return operation(Type::kBool, "cudr::is_nan($0)", {e}); }),
    predicate("is.finite",
              [](const Expr& e) { return operation(Type::kBool, "cudr::is_finite($0)", {e}); }),
    predicate("is.infinite",
              [](const Expr& e) { return operation(Type::kBool, "cudr::is_infinite($0)", {e}); }),
    coercion("as.double", Type::kDouble),
    coercion("as.integer", Type::kInteger),
    coercion("as.logical", Type::kLogical),

    elementwise("ifelse", "test, yes, no", if_else, Labels::kFirst),
    elementwise("pmax", "..., na.rm = FALSE", parallel_extreme(true), Labels::kFirst),
    elementwise("pmin", "..., na.rm = FALSE", parallel_extreme(false), Labels::kFirst),

    total_function("floor", "floor($0)", [](const double* y) { return std::floor(y[0]); }),
    total_function("ceiling", "ceil($0)", [](const double* y) { return std::ceil(y[0]); }),
    total_function("trunc", "trunc($0)", [](const double* y) { return std::trunc(y[0]); }),
    total_function("sign", "cudr::sign($0)"),
    total_function("exp", "exp($0)"),
    total_function("expm1", "expm1($0)"),
    total_function("atan", "atan($0)"),
    total_function("sinh", "sinh($0)"),
    total_function("cosh", "cosh($0)"),
    total_function("tanh", "tanh($0)"),
    total_function("asinh", "asinh($0)"),
    elementwise("round", "x, digits?", round_to),
    elementwise("log", "x, base?", logarithm),
    maths("sqrt", "sqrt($0)", [](const double* y) { return std::sqrt(y[0]); }),
    maths("log2", "log2($0)", [](const double* y) { return std::log2(y[0]); }),
    maths("log10", "log10($0)"),
    maths("log1p", "log1p($0)"),
    maths("sin", "sin($0)"),
    maths("cos", "cos($0)"),
    maths("tan", "tan($0)"),
    maths("asin", "asin($0)"),
    maths("acos", "acos($0)"),
    maths("acosh", "acosh($0)"),
    maths("atanh", "atanh($0)"),
    maths("sinpi", "sinpi($0)"),
    maths("cospi", "cospi($0)"),
    maths("lgamma", "lgamma($0)"),
    scalar_function("atan2", "y, x", Precision::kEither, "atan2($0, $1)"),
    special("tanpi", "x", "cudr::tan_pi($0)"),
    special("gamma", "x", "cudr::gamma($0)"),
    special("factorial", "x", "cudr::gamma($0 + 1)"),
    special("lfactorial", "x", "lgamma($0 + 1)"),
    special("digamma", "x", "cudr::digamma($0)"),
    special("trigamma", "x", "cudr::trigamma($0)"),
    special("signif", "x, digits = 6", "cudr::significant($0, $1)"),
};

}  // namespace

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

Expr extreme_of_pair(Builder& builder, bool largest, const Expr& a, const Expr& b,
                     const Expr& skip_na) {
  const Fold most = [](const double* y) { return std::isnan(y[1]) || y[1] > y[0] ? y[1] : y[0]; };
  const Fold least = [](const double* y) { return std::isnan(y[1]) || y[1] < y[0] ? y[1] : y[0]; };
  const auto pick = [&](const Expr& x, const Expr& y) {
    Expr result = operation(x->type, largest ? "cudr::pair_max($0, $1)" : "cudr::pair_min($0, $1)",
                            {x, y}, largest ? most : least);
    return x->never_na && y->never_na ? known_present(result) : result;
  };
  if (skip_na->is_constant(0)) return pick(a, b);
  const Expr x = builder.let(a);
  const Expr y = builder.let(b);
  return select(both(skip_na, is_na(x)), y, select(both(skip_na, is_na(y)), x, pick(x, y)));
}

Builtin scalar_function(const char* name, const char* formals, Precision precision,
                        const char* code, const char* header, Fold fold) {
  Builtin row = elementwise(name, formals, nullptr);
  row.lower = [formals = row.formals, precision, code, header, fold](Translator& t, Values& x) {
    if (header != nullptr) t.include(header);
    Values numbers;
    Exprs flags(x.size());
    for (std::size_t k = 0; k < x.size(); ++k) {
      const Node& fallback = *formals[k].value;
      if (fallback.is(Node::Kind::kNumber) && fallback.type == Type::kLogical) {
        flags[k] = as_flag(t, x[k]);
      } else {
        numbers.push_back(x[k]);
      }
    }
    const Type type = real_type(numbers);
    const Type working = precision == Precision::kDouble ? Type::kDouble : type;
    const auto rule = [&t, flags, working, code, fold](const Exprs& e) {
      Exprs operands = flags;
      auto next = e.begin();
      Expr witness;
      for (Expr& operand : operands) {
        if (operand != nullptr) continue;
        operand = t.let(*next++);
        if (witness == nullptr || witness->never_na) {
          witness = operand;
        } else if (!operand->never_na) {
          witness = select(is_na(operand), operand, witness);
        }
      }
      const Expr result = operation(working, code, operands, unless_float(working, fold));
      return operation(working, "cudr::checked(thread, $0, $1)", {result, witness},
                       [](const double* y) { return y[0]; });
    };
    return map_as(t, numbers, working, type, rule, Recycling::kQuiet);
  };
  return row;
}

}  // namespace cudr::compiler
