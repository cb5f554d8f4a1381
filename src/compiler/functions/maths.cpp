// Maths functions.

#include <algorithm>
#include <cmath>

#include "compiler/functions/elementwise.h"

namespace cudr::compiler {
namespace {

// A function that gives NaN only for NaN.
Builtin total_function(const char* name, const char* on_device, Fold fold = nullptr) {
  return elementwise(
      name, "x", [&op = row_for(function(on_device, fold))](Translator& t, Values& x) {
        const Type type = real_type(x);
        return map_as(t, x, type, type,
                      [type, &op](const Exprs& e) { return operation(type, op, e); });
      });
}

Value logarithm(Translator& t, Values& x) {
  static const Builtin natural =
      scalar_function("log", "x", Precision::kEither, function("cudr::logarithm"));
  static const Builtin based =
      scalar_function("log", "x, base", Precision::kEither, function("cudr::logarithm"));
  if (x[1].is_given()) return based.lower(t, x);
  x.pop_back();
  return natural.lower(t, x);
}

Value round_to(Translator& t, Values& x) {
  static const Builtin whole =
      total_function("round", "rint", [](const double* y) { return std::nearbyint(y[0]); });
  static const Builtin general = scalar_function(
      "round", "x, digits", Precision::kDouble, function("cudr::round_digits"), "cudr/special.cuh");
  if (x[1].is_given()) return general.lower(t, x);
  x.pop_back();
  return whole.lower(t, x);
}

Builtin maths(const char* name, const char* on_device, Fold fold = nullptr) {
  return scalar_function(name, "x", Precision::kEither, function(on_device, fold));
}

Builtin special(const char* name, const char* formals, const char* on_device) {
  return scalar_function(name, formals, Precision::kDouble, function(on_device),
                         "cudr/special.cuh");
}

Builtin binomial(const char* name, const char* on_device) {
  return scalar_function(name, "n, k", Precision::kDouble, function(on_device).warning(),
                         "cudr/stats/choose.cuh");
}

Builtin gamma_ratio(const char* name, const char* on_device) {
  return scalar_function(name, "a, b", Precision::kDouble, function(on_device),
                         "cudr/stats/gamma_ratios.cuh");
}

Builtin bessel(const char* name, const char* on_device) {
  return scalar_function(name, "x, nu, expon.scaled = FALSE", Precision::kDouble,
                         function(on_device), "cudr/stats/bessel.cuh");
}

const Rows kRows = {
    total_function("floor", "floor", [](const double* y) { return std::floor(y[0]); }),
    total_function("ceiling", "ceil", [](const double* y) { return std::ceil(y[0]); }),
    total_function("trunc", "trunc", [](const double* y) { return std::trunc(y[0]); }),
    total_function("sign", "cudr::sign"),
    total_function("exp", "exp"),
    total_function("expm1", "expm1"),
    total_function("atan", "atan"),
    total_function("sinh", "sinh"),
    total_function("cosh", "cosh"),
    total_function("tanh", "tanh"),
    total_function("asinh", "asinh"),
    elementwise("round", "x, digits?", round_to, Labels::kLongest),
    elementwise("log", "x, base?", logarithm, Labels::kLongest),
    scalar_function("sqrt", "x", Precision::kEither, op::kSquareRoot),
    maths("log2", "cudr::logarithm_in<2>", [](const double* y) { return std::log2(y[0]); }),
    maths("log10", "cudr::logarithm_in<10>"),
    maths("log1p", "log1p"),
    maths("sin", "sin"),
    maths("cos", "cos"),
    maths("tan", "tan"),
    maths("asin", "asin"),
    maths("acos", "acos"),
    maths("acosh", "acosh"),
    maths("atanh", "atanh"),
    maths("sinpi", "sinpi"),
    maths("cospi", "cospi"),
    maths("lgamma", "lgamma"),
    scalar_function("atan2", "y, x", Precision::kEither, function("atan2")),
    special("tanpi", "x", "cudr::tan_pi"),
    special("gamma", "x", "cudr::gamma"),
    special("factorial", "x", "cudr::factorial"),
    special("lfactorial", "x", "cudr::log_factorial"),
    binomial("choose", "cudr::stats::choose"),
    binomial("lchoose", "cudr::stats::lchoose"),
    gamma_ratio("beta", "cudr::stats::beta"),
    gamma_ratio("lbeta", "cudr::stats::lbeta"),
    bessel("besselI", "cudr::stats::besselI"),
    bessel("besselK", "cudr::stats::besselK"),
    special("digamma", "x", "cudr::digamma"),
    special("trigamma", "x", "cudr::trigamma"),
    special("signif", "x, digits = 6", "cudr::significant"),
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

Builtin scalar_function(const char* name, const char* formals, Precision precision,
                        const Operation& op, const char* header) {
  Builtin row = elementwise(name, formals, nullptr, Labels::kLongest);
  const auto flag_count = std::count_if(row.formals.begin(), row.formals.end(), [](const auto& f) {
    return f.value->is(Node::Kind::kNumber) && f.value->type == Type::kLogical;
  });
  row.lower = [flag_count, precision, &op = row_for(op), header](Translator& t, Values& x) {
    if (header != nullptr) t.include(header);
    return map_scalar_function(t, x, flag_count, precision, op);
  };
  return row;
}

}  // namespace cudr::compiler
