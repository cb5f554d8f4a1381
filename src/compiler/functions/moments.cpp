// Measures of location and spread within one iteration.

#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

// Runs over the pairs, and gives `code` of their cudr::stats::Moments.
Value from_moments(Translator& t, const Value& first, const Value& second, const Expr& skip_na,
                   const char* code) {
  const Value x = as_data(t, first);
  const Value y = second.is_given() ? as_data(t, second) : x;
  if (x.dims.size() == 2 || y.dims.size() == 2) {
    t.refuse("inside a loop its operands must be vectors; take one column at a time");
  }
  t.require(equal(x.length, y.length), "incompatible dimensions");
  t.include("cudr/stats/moments.cuh");
  const Expr moments = t.declare_object("moments", "cudr::stats::Moments");
  t.repeat(x.length, [&](const Expr& k) {
    const Expr a = t.let(convert(x.at(k), Type::kDouble));
    const Expr b = second.is_given() ? t.let(convert(y.at(k), Type::kDouble)) : a;
    t.when(negation(both(skip_na, either(is_na(a), is_na(b)))), [&] {
      t.run("$0.add($1, $2)", {moments, a, b});
    });
  });
  const Expr result = t.let(operation(Type::kDouble, code, {moments}));
  return scalar_value(convert(result, common_type({x, y}, Type::kDouble)));
}

Builtin moment(const char* name, const char* formals, Lower lower) {
  return {name, formals, Role::kInThread, Labels::kNone, std::move(lower)};
}

Builtin of_pair(const char* name, const char* code) {
  return moment(name, "x, y = NULL", [code](Translator& t, Values& x) {
    t.require(boolean(x[1].is_given() || x[0].dims.size() == 2),
              "supply both 'x' and 'y' or a matrix-like 'x'");
    return from_moments(t, x[0], x[1], boolean(false), code);
  });
}

const Rows kRows = {
    moment("var", "x, y = NULL, na.rm = FALSE",
           [](Translator& t, Values& x) {
             return from_moments(t, x[0], x[1], as_flag(t, x[2]), "$0.covariance()");
           }),
    moment("sd", "x, na.rm = FALSE",
           [](Translator& t, Values& x) {
             return from_moments(t, with_dims(t, as_data(t, x[0]), {}), {}, as_flag(t, x[1]),
                                 "sqrt($0.covariance())");
           }),
    macro("weighted.mean", "macro_weighted_mean"),
    macro("IQR", "macro_iqr"),
    macro("mad", "macro_mad"),
    of_pair("cov", "$0.covariance()"),
    of_pair("cor", "$0.correlation(thread)"),
};

}  // namespace
}  // namespace cudr::compiler
