// Elementwise functions of complex numbers, and the list of rows that only move them around.

#include "compiler/functions/complex.h"

#include <cmath>

#include "compiler/ir/complex.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

constexpr int kLargestSmallExponent = 64;
constexpr const char* kMaths = "cudr/complex/maths.cuh";

const Operation& on_device(const char* name) {
  return row_for(function(concat("cudr::complex::", name)).of_complex());
}

Expr is_on_real_axis(const Expr& z) { return equal(imaginary_part(z), constant(Type::kDouble, 0)); }

// A variable that starts as 0 and then turns complex is complex throughout a kernel, where R would
// use real arithmetic at first. That gives the same `result` unless the operands are all real and
// it is not a finite real number. The kernel gives up where it meets such a case.
Expr as_if_real(Translator& t, const Expr& given, const Exprs& operands) {
  if (!t.kernel().widens_to_complex) return given;
  Expr result = t.let(given);
  Expr may_be_real = boolean(true);
  for (const Expr& operand : operands) may_be_real = both(may_be_real, is_on_real_axis(operand));
  const Expr is_real_too =
      both(is_on_real_axis(result), operation(Type::kBool, op::kIsFinite, {real_part(result)}));
  t.expect(either(negation(may_be_real), is_real_too), kMayBeReal);
  return result;
}

Value map_complex(Translator& t, const Values& x, Type type, std::function<Expr(Exprs)> rule,
                  Recycling recycling = Recycling::kArithmetic) {
  t.include(kComplexArithmetic);
  return map_as(t, x, Type::kComplex, type, std::move(rule), recycling);
}

// A function that does to a real number what R's function of reals does.
Lower harmless(const char* name, Type type) {
  return [&op = on_device(name), type](Translator& t, Values& x) {
    const Type result = type == Type::kBool ? Type::kLogical : type;
    return map_complex(t, x, result,
                       [&op, type](const Exprs& e) { return operation(type, op, e); });
  };
}

Lower operator_of(const char* binary, const char* unary) {
  return [=](Translator& t, Values& x) {
    if (!x[1].is(Kind::kAbsent)) return harmless(binary, Type::kComplex)(t, x);
    x.pop_back();
    return unary == nullptr ? map_complex(t, x, Type::kComplex, [](Exprs e) { return e[0]; })
                            : harmless(unary, Type::kComplex)(t, x);
  };
}

// Any other function whose result is complex.
Value map_with_care(Translator& t, const Values& x, std::function<Expr(const Exprs&)> rule,
                    Recycling recycling = Recycling::kArithmetic) {
  const auto with_care = [&t, rule = std::move(rule)](Exprs e) {
    // A constant gets no variable, so that power() can see a constant exponent.
    for (Expr& operand : e) operand = real_part(operand)->is_constant() ? operand : t.let(operand);
    return as_if_real(t, rule(e), e);
  };
  return map_complex(t, x, Type::kComplex, with_care, recycling);
}

Lower product_or_quotient(const char* name) {
  return [&op = on_device(name)](Translator& t, Values& x) {
    return map_with_care(t, x, [&op](const Exprs& e) { return operation(Type::kComplex, op, e); });
  };
}

Value power(Translator& t, Values& x) {
  return map_with_care(t, x, [&t](const Exprs& e) {
    const Expr k = real_part(e[1]);
    if (k->is_constant() && imaginary_part(e[1])->is_constant(0) && k->value >= 2 &&
        k->value <= kLargestSmallExponent && k->value == std::floor(k->value)) {
      const std::string name = concat("small_power<", static_cast<int>(k->value), ">");
      return operation(Type::kComplex, on_device(name.c_str()), {e[0]});
    }
    t.include(kMaths);
    return operation(Type::kComplex, on_device("power"), e);
  });
}

// `warning` is an enumerator in cudr/report.h, or null if the function makes no new NaN.
Value map_maths(Translator& t, const Values& x, const char* name, const char* warning) {
  static constexpr Operation kChecked = function("cudr::complex::checked").of_complex().warning();
  t.include(kMaths);
  const auto rule = [&op = on_device(name), warning](const Exprs& e) {
    const Expr witness = e.size() == 1 ? e[0] : select(is_na(e[1]), e[1], e[0]);
    Expr result = operation(Type::kComplex, op, e);
    if (warning != nullptr) {
      const Expr kind = operation(Type::kInteger, row_for(symbol(concat("cudr::", warning))), {});
      result = operation(Type::kComplex, kChecked, {result, witness, kind});
    }
    if (e.size() > 1) return result;
    return operation(Type::kComplex, on_device("unless_missing"), {result, witness});
  };
  return map_with_care(t, x, rule, Recycling::kQuiet);
}

Lower maths(const char* name, const char* warning) {
  return [=](Translator& t, Values& x) { return map_maths(t, x, name, warning); };
}

Value logarithm(Translator& t, Values& x) {
  if (!x[1].is_given()) return map_maths(t, {x[0]}, "log", nullptr);
  if (!x[1].is_scalar() || !x[1].dims.empty()) t.refuse("`base` must be one number");
  return map_maths(t, x, "log_in_base", "kNanInLog");
}

Lower logarithm_in(double base, const char* warning) {
  return [=](Translator& t, Values& x) {
    return map_maths(t, {x[0], scalar_value(constant(Type::kDouble, base))}, "log_in_base",
                     warning);
  };
}

Value argument(Translator& t, Values& x) {
  return map_complex(t, x, Type::kDouble, [&t](const Exprs& e) {
    const Expr z = t.let(e[0]);
    const Expr angle = t.let(operation(Type::kDouble, on_device("argument"), {z}));
    if (t.kernel().widens_to_complex)
      t.expect(negation(both(is_on_real_axis(z), less(angle, constant(angle->type, 0)))),
               kMayBeReal);
    return angle;
  });
}

Lower part(Expr (*rule)(const Expr&)) {
  return [rule](Translator& t, Values& x) {
    return map_complex(t, x, Type::kDouble, [rule](const Exprs& e) { return rule(e[0]); });
  };
}

// Re() and its kin take real numbers too.
Builtin of_reals(const char* name, Expr (*rule)(Translator&, const Expr&)) {
  return elementwise(name, "z", [rule](Translator& t, Values& x) {
    const Type type = real_type(x);
    return map_as(t, x, type, type, [&t, rule](const Exprs& e) { return rule(t, e[0]); });
  });
}

Expr itself(Translator& /*t*/, const Expr& x) { return x; }

Expr angle_of_real(Translator& t, const Expr& given) {
  const Expr x = t.let(given);
  const Expr zero = constant(x->type, 0);
  return select(is_na(x), x, select(less(x, zero), constant(x->type, std::acos(-1.0)), zero));
}

Value coerce(Translator& t, Values& x) {
  x[0].is_factor = false;
  return with_dims(t, map_as(t, x, Type::kComplex, Type::kComplex, [](Exprs e) { return e[0]; }),
                   {});
}

// The formals are length.out, real, imaginary, modulus and argument.
Value make_complex(Translator& t, Values& x) {
  const bool is_polar = !x[3].is(Kind::kAbsent) || !x[4].is(Kind::kAbsent);
  Expr length = as_count(t, x[0], "invalid length");
  Values parts(x.begin() + (is_polar ? 3 : 1), x.begin() + (is_polar ? 5 : 3));
  bool is_single = length->is_constant(0);
  const bool has_parts = parts[0].is_given() || parts[1].is_given();
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const bool is_absent = parts[k].is(Kind::kAbsent);
    parts[k] = is_absent ? scalar_value(constant(Type::kDouble, is_polar && k == 0 ? 1 : 0))
                         : with_dims(t, as_data(t, parts[k]), {});
    t.expect(less(index(0), parts[k].length), "a part is empty; leave it out");
    if (!is_absent)
      length = length->is_constant(0) ? parts[k].length : larger(length, parts[k].length);
    is_single &= parts[k].is_scalar();
  }
  if (!is_single || !has_parts) {
    const Value count = scalar_value(convert(t.let(length), Type::kDouble));
    for (Value& each : parts) {
      if (!t.assume(equal(each.length, length))) each = lower(t, "rep_len", {each, count});
    }
  }
  if (is_polar) {
    const Value i =
        scalar_value(complex_of(constant(Type::kDouble, 0), constant(Type::kDouble, 1)));
    return lower(t, "*", {parts[0], lower(t, "exp", {lower(t, "*", {i, parts[1]})})});
  }
  return map_as(t, parts, Type::kDouble, Type::kComplex,
                [](const Exprs& e) { return complex_of(e[0], e[1]); });
}

// R's answer may depend on the path that gave the value its type.
Lower type_test(bool answer) {
  return [answer](Translator& t, Values& /*x*/) {
    if (t.kernel().widens_to_complex) t.refuse(kMayBeReal);
    return scalar_value(boolean(answer));
  };
}

Value if_else(Translator& t, Values& x) {
  // Outside loops, the type has been settled before the call gets here.
  if (!t.kernel().grid.counters.empty()) {
    for (const Value& branch : {x[1], x[2]}) hold_as(t, as_data(t, branch), Type::kComplex);
  }
  return builtin_named("ifelse").lower(t, x);
}

Value outer(Translator& t, Values& x) {
  // The row's own product is of doubles.
  if (!x[2].is_given() || (x[2].is(Kind::kString) && x[2].text == "*")) {
    x[2] = value_of(Kind::kFunction);
    x[2].builtin = &builtin_named("*");
  }
  return builtin_named("outer").lower(t, x);
}

const Rows kRows = {
    of_reals("Re", itself),
    of_reals("Conj", itself),
    of_reals("Im", [](Translator&, const Expr& x) { return constant(x->type, 0); }),
    of_reals("Mod",
             [](Translator&, const Expr& x) { return operation(x->type, op::kAbsolute, {x}); }),
    of_reals("Arg", angle_of_real),
    elementwise("as.complex", "x", coerce, Labels::kNone),
    {"complex", "length.out = 0, real?, imaginary?, modulus?, argument?", Role::kRearranging,
     Labels::kNone, make_complex},
    {"is.complex", "x", Role::kShape, Labels::kNone,
     [](Translator&, Values&) { return scalar_value(boolean(false)); }},
};

const ComplexRules kRules = {
    {"+", operator_of("add", nullptr)},
    {"-", operator_of("subtract", "negate")},
    {"*", product_or_quotient("multiply")},
    {"/", product_or_quotient("divide")},
    {"^", power},
    {"==", harmless("equal", Type::kLogical)},
    {"!=", harmless("unequal", Type::kLogical)},
    {"Re", part(real_part)},
    {"Im", part(imaginary_part)},
    {"Mod", part(modulus)},
    {"abs", part(modulus)},
    {"Arg", argument},
    {"Conj", harmless("conjugate", Type::kComplex)},
    {"sqrt", maths("sqrt", nullptr)},
    {"log", logarithm},
    {"log2", logarithm_in(2, "kNanInLog2")},
    {"log10", logarithm_in(10, "kNanInLog10")},
    {"exp", maths("exp", "kNanInExp")},
    {"sin", maths("sin", "kNanInSin")},
    {"cos", maths("cos", "kNanInCos")},
    {"tan", maths("tan", "kNanInTan")},
    {"sinh", maths("sinh", "kNanInSinh")},
    {"cosh", maths("cosh", "kNanInCosh")},
    {"tanh", maths("tanh", "kNanInTanh")},
    {"is.nan", harmless("is_nan", Type::kBool)},
    {"is.finite", harmless("is_finite", Type::kBool)},
    {"is.infinite", harmless("is_infinite", Type::kBool)},
    {"is.complex", type_test(true)},
    {"is.numeric", type_test(false)},
    {"is.double", type_test(false)},
    {"is.integer", type_test(false)},
    {"is.logical", type_test(false)},
    {"ifelse", if_else},
    {"outer", outer},
};

// Their own rules serve, since they move elements or leave the arithmetic to other rows.
const ComplexRules kUnchanged(
    {
        "[",
        "[[",
        "c",
        "rep",
        "rep_len",
        "rev",
        "matrix",
        "array",
        "as.vector",
        "as.complex",
        "t",
        "drop",
        "cbind",
        "rbind",
        "head",
        "tail",
        "diff",
        "apply",
        "%o%",
        "sweep",
        "row",
        "col",
        "upper.tri",
        "lower.tri",
        "Reduce",
        "unname",
        "has_names",
        "is.na",
        "anyNA",
        "isTRUE",
        "isFALSE",
        "length",
        "seq_along",
        "dim",
        "nrow",
        "ncol",
        "NROW",
        "NCOL",
        "is.null",
        "is.function",
        "is.factor",
        "is.matrix",
        "identity",
        "invisible",
        "without_names",
        "gpu_independent",
        "gpu_constant",
        "gpu_shared",
    },
    nullptr);

}  // namespace

}  // namespace cudr::compiler
