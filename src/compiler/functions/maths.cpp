// Maths functions.

#include <algorithm>
#include <cmath>

#include "compiler/functions/elementwise.h"

namespace cudr::compiler {
namespace {

// A function that gives NaN only for NaN.
Builtin total_function(const char* name, const char* on_device, const char* slopes,
                       Fold fold = nullptr) {
  return elementwise(
      name, "x",
      [&op = row_for(function(on_device, fold).with_slopes(slopes))](Translator& t, Values& x) {
        const Type type = real_type(x);
        return map_as(t, x, type, type,
                      [type, &op](const Exprs& e) { return operation(type, op, e); });
      });
}

Value logarithm(Translator& t, Values& x) {
  static const Builtin natural =
      scalar_function("log", "x", Precision::kEither, function("cudr::logarithm"), "x: 1 / x");
  static const Builtin based =
      scalar_function("log", "x, base", Precision::kEither, function("cudr::logarithm"),
                      "x, base: 1 / (x * log(base)); -value / (base * log(base))");
  if (x[1].is(Value::Kind::kNull)) t.refuse("`base` is NULL");
  if (x[1].is_given()) return based.lower(t, x);
  x.pop_back();
  return natural.lower(t, x);
}

Value round_to(Translator& t, Values& x) {
  static const Builtin whole =
      total_function("round", "rint", "x: 0", [](const double* y) { return std::nearbyint(y[0]); });
  static const Builtin general =
      scalar_function("round", "x, digits", Precision::kDouble, function("cudr::round_digits"),
                      "x, digits: 0; 0", "cudr/special.cuh");
  if (x[1].is_given()) return general.lower(t, x);
  x.pop_back();
  return whole.lower(t, x);
}

Builtin maths(const char* name, const char* on_device, const char* slopes, Fold fold = nullptr) {
  return scalar_function(name, "x", Precision::kEither, function(on_device, fold), slopes);
}

Builtin special(const char* name, const char* formals, const char* on_device,
                const std::string& slopes) {
  return scalar_function(name, formals, Precision::kDouble, function(on_device), slopes,
                         "cudr/special.cuh");
}

// `factor` turns the slope of the logarithm into that of the function.
Builtin binomial(const char* name, const char* on_device, const char* factor) {
  return scalar_function(
      name, "n, k", Precision::kDouble, function(on_device).warning(),
      concat("n, k: ", factor, " * (digamma(n + 1) - digamma(n - round(k) + 1)); 0"),
      "cudr/stats/choose.cuh");
}

Builtin gamma_ratio(const char* name, const char* on_device, const char* factor) {
  return scalar_function(name, "a, b", Precision::kDouble, function(on_device),
                         concat("a, b: ", factor, " * (digamma(a) - digamma(a + b)); ", factor,
                                " * (digamma(b) - digamma(a + b))"),
                         "cudr/stats/gamma_ratios.cuh");
}

// `sign` is that of the exponential by which the function grows.
Builtin bessel(const char* name, const char* on_device, const char* sign, const char* step) {
  return scalar_function(name, "x, nu, expon.scaled = FALSE", Precision::kDouble,
                         function(on_device),
                         concat("x, nu, scaled: nu / x * value + ", sign, " * (", name,
                                "(x, nu + 1, scaled) - (if (scaled) value else 0)); ",
                                differenced(concat(name, "(x, abs(nu + shift), scaled)"), step)),
                         "cudr/stats/bessel.cuh");
}

const Rows kRows = {
    total_function("floor", "floor", "x: 0", [](const double* y) { return std::floor(y[0]); }),
    total_function("ceiling", "ceil", "x: 0", [](const double* y) { return std::ceil(y[0]); }),
    total_function("trunc", "trunc", "x: 0", [](const double* y) { return std::trunc(y[0]); }),
    total_function("sign", "cudr::sign", "x: 0"),
    total_function("exp", "exp", "x: value"),
    total_function("expm1", "expm1", "x: exp(x)"),
    total_function("atan", "atan", "x: 1 / (1 + x^2)"),
    total_function("sinh", "sinh", "x: cosh(x)"),
    total_function("cosh", "cosh", "x: sinh(x)"),
    total_function("tanh", "tanh", "x: if (abs(x) < 2) 1 - value^2 else 1 / cosh(x)^2"),
    total_function("asinh", "asinh", "x: 1 / cosh(value)"),
    elementwise("round", "x, digits?", round_to, Labels::kLongest),
    elementwise("log", "x, base?", logarithm, Labels::kLongest),
    scalar_function("sqrt", "x", Precision::kEither, op::kSquareRoot, op::kSquareRoot.slopes),
    maths("log2", "cudr::logarithm_in<2>", "x: 1.4426950408889634 / x",
          [](const double* y) { return std::log2(y[0]); }),
    maths("log10", "cudr::logarithm_in<10>", "x: 0.4342944819032518 / x"),
    maths("log1p", "log1p", "x: 1 / (1 + x)"),
    maths("sin", "sin", "x: cos(x)"),
    maths("cos", "cos", "x: -sin(x)"),
    maths("tan", "tan", "x: 1 + value^2"),
    maths("asin", "asin", "x: 1 / sqrt((1 - x) * (1 + x))"),
    maths("acos", "acos", "x: -1 / sqrt((1 - x) * (1 + x))"),
    maths("acosh", "acosh", "x: 1 / sinh(value)"),
    maths("atanh", "atanh", "x: 1 / ((1 - x) * (1 + x))"),
    maths("sinpi", "sinpi", "x: pi * cospi(x)"),
    maths("cospi", "cospi", "x: -pi * sinpi(x)"),
    maths("lgamma", "lgamma", "x: digamma(x)"),
    scalar_function("atan2", "y, x", Precision::kEither, function("atan2"),
                    "y, x: x / (x^2 + y^2); -y / (x^2 + y^2)"),
    special("tanpi", "x", "cudr::tan_pi", "x: pi * (1 + value^2)"),
    special("gamma", "x", "cudr::gamma", "x: value * digamma(x)"),
    special("factorial", "x", "cudr::factorial", "x: value * digamma(x + 1)"),
    special("lfactorial", "x", "cudr::log_factorial", "x: digamma(x + 1)"),
    binomial("choose", "cudr::stats::choose", "value"),
    binomial("lchoose", "cudr::stats::lchoose", "1"),
    gamma_ratio("beta", "cudr::stats::beta", "value"),
    gamma_ratio("lbeta", "cudr::stats::lbeta", "1"),
    bessel("besselI", "cudr::stats::besselI", "1", "min(nu, 1)"),
    bessel("besselK", "cudr::stats::besselK", "-1", "1"),
    special("digamma", "x", "cudr::digamma", "x: trigamma(x)"),
    special("trigamma", "x", "cudr::trigamma",
            "x: " + differenced("trigamma(x + shift)", "if (x > 0) x else abs(x - round(x))")),
    special("signif", "x, digits = 6", "cudr::significant", "x, digits: 0; 0"),
};

}  // namespace

Value map_scalar_function(Translator& t, const Values& x, std::size_t flag_count,
                          Precision precision, const Operation& op) {
  const Values numbers(x.begin(), x.end() - static_cast<std::ptrdiff_t>(flag_count));
  Exprs flags;
  for (std::size_t k = numbers.size(); k < x.size(); ++k) flags.push_back(as_flag(t, x[k]));
  const Type type = real_type(numbers);
  const Type working = precision == Precision::kDouble ? Type::kDouble : type;
  const auto rule = [&t, flags, working, &op](Exprs operands) {
    Expr witness;
    for (Expr& operand : operands) {
      operand = t.let(operand);
      if (witness == nullptr || witness->never_na) {
        witness = operand;
      } else if (!operand->never_na) {
        witness = select(is_na(operand), operand, witness);
      }
    }
    operands.insert(operands.end(), flags.begin(), flags.end());
    const Expr result = operation(working, op, operands);
    return operation(working, op::kChecked, {result, witness});
  };
  Values flat = numbers;
  for (Value& number : flat) number.dims.clear();
  Value result = map_as(t, flat, working, type, rule, Recycling::kQuiet);
  for (const Value& number : numbers) {
    if (!is_as_long(t, number, result)) continue;
    result.dims = number.dims;
    break;
  }
  return result;
}

std::string differenced(const std::string& call, const std::string& scale) {
  std::string code = concat("{\nstep <- without_derivative((", scale, ") / 256)\nslope <- 0\n");
  const char* const weights[] = {"45", "-9", "1"};
  for (int k = 1; k <= 3; ++k) {
    code +=
        concat("shift <- ", k, " * step\nabove <- ", call, "\nshift <- -shift\nslope <- slope + ",
               weights[k - 1], " * (above - ", call, ")\n");
  }
  return code + "slope / (60 * step)\n}";
}

Builtin scalar_function(const char* name, const char* formals, Precision precision,
                        const Operation& op, std::string_view slopes, const char* header) {
  Builtin row = elementwise(name, formals, nullptr, Labels::kLongest);
  const auto flag_count = std::count_if(row.formals.begin(), row.formals.end(), [](const auto& f) {
    return f.value->is(Node::Kind::kNumber) && f.value->type == Type::kLogical;
  });
  row.lower = [flag_count, precision, &op = row_for(op.with_slopes(slopes)), header](Translator& t,
                                                                                     Values& x) {
    if (header != nullptr) t.include(header);
    return map_scalar_function(t, x, flag_count, precision, op);
  };
  return row;
}

}  // namespace cudr::compiler
