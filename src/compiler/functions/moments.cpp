// Measures of location and spread within one iteration.

#include "compiler/functions/matrices.h"

namespace cudr::compiler {
namespace {

constexpr Operation kCorrelation = method("correlation").warning();
constexpr Operation kCovariance = method("covariance");
constexpr Operation kDeviation = method("deviation");

Value of_columns(Translator& t, const Value& first, const Value& second, const Operation& measure);

// Runs over the pairs, and gives `measure` of their cudr::stats::Moments.
Value from_moments(Translator& t, const Value& first, const Value& second, const Expr& skip_na,
                   const Operation& measure) {
  const Value x = as_data(t, first);
  const Value y = second.is_given() ? as_data(t, second) : x;
  if (x.dims.size() == 2 || y.dims.size() == 2) {
    t.expect(negation(skip_na),
             "`na.rm` works only for vectors; leave out the incomplete rows first");
    return of_columns(t, x, second, measure);
  }
  t.require(equal(x.length, y.length), "incompatible dimensions");
  if (needs_smooth_steps(t, x) || needs_smooth_steps(t, y)) {
    return t.call_definition(concat("smooth_", measure.name).c_str(),
                             {with_dims(t, x, {}), with_dims(t, y, {}), scalar_value(skip_na)});
  }
  t.include("cudr/stats/moments.cuh");
  const Expr moments = t.declare_object("moments", "cudr::stats::Moments");
  t.repeat(x.length, [&](const Expr& k) {
    const Expr a = t.let(convert(x.at(k), Type::kDouble));
    const Expr b = second.is_given() ? t.let(convert(y.at(k), Type::kDouble)) : a;
    t.when(negation(both(skip_na, either(is_na(a), is_na(b)))), [&] {
      t.run(op::kAccumulate, {moments, a, b});
    });
  });
  const Expr result = t.let(operation(Type::kDouble, measure, {moments}));
  return scalar_value(convert(result, common_type({x, y}, Type::kDouble)));
}

// The same for each column of one matrix with each of another, or of itself.
Value of_columns(Translator& t, const Value& first, const Value& second, const Operation& measure) {
  const Matrix x = as_matrix(t, reusable(t, first));
  const Matrix y = second.is_given() ? as_matrix(t, reusable(t, as_data(t, second))) : x;
  t.require(equal(x.rows, y.rows), "incompatible dimensions");
  t.expect(both(less(index(1), x.rows), less(index(0), smaller(x.columns, y.columns))),
           "a matrix has under two rows, or no columns");
  const Type type = common_type({x.data, y.data}, Type::kDouble);
  const bool is_own = !second.is_given();
  const bool has_unit_diagonal = is_own && &measure == &kCorrelation;
  const auto rule = [&t, x, y, &measure, type, is_own, has_unit_diagonal](const Expr& i,
                                                                          const Expr& j) {
    const auto column = [&](const Matrix& m, const Expr& place) {
      return vector_value(t, m.data.type, x.rows,
                          [&m, place](const Expr& k) { return m.at(k, place); });
    };
    // The same operands in the same order make the result exactly symmetric.
    const Value left = column(x, is_own ? t.let(smaller(i, j)) : i);
    const Value right = column(y, is_own ? t.let(larger(i, j)) : j);
    const Expr cell = from_moments(t, left, right, boolean(false), measure).scalar;
    return has_unit_diagonal ? select(equal(i, j), constant(type, 1), cell) : cell;
  };
  Value result = generate(t, type, x.columns, y.columns, rule, {x.data, y.data});
  if (!result.is_scalar()) result.cost = Value::Cost::kLoop;
  return with_labels(result, {matrix_labels(t, x.data, 1), matrix_labels(t, y.data, 1)});
}

Builtin moment(const char* name, const char* formals, Lower lower) {
  return {name, formals, Role::kInThread, Labels::kNone, std::move(lower)};
}

Builtin of_pair(const char* name, const Operation& measure) {
  return moment(name, "x, y = NULL", [&measure](Translator& t, Values& x) {
    t.require(boolean(x[1].is_given() || x[0].dims.size() == 2),
              "supply both 'x' and 'y' or a matrix-like 'x'");
    return from_moments(t, x[0], x[1], boolean(false), measure);
  });
}

Value variance(Translator& t, Values& x) {
  return from_moments(t, x[0], x[1], as_flag(t, x[2]), kCovariance);
}

Value deviation(Translator& t, Values& x) {
  return from_moments(t, with_dims(t, as_data(t, x[0]), {}), {}, as_flag(t, x[1]), kDeviation);
}

const Rows kRows = {
    defined_whole(moment("var", "x, y = NULL, na.rm = FALSE", variance), "whole_var"),
    defined_whole(moment("sd", "x, na.rm = FALSE", deviation), "whole_sd"),
    defined_whole(defined_in_full(of_pair("cov", kCovariance), "cov_with_options"), "whole_cov"),
    defined_whole(defined_in_full(of_pair("cor", kCorrelation), "cor_with_options"), "whole_cor"),
    macro("weighted.mean", "macro_weighted_mean"),
    macro("IQR", "macro_iqr"),
    macro("mad", "macro_mad"),
};

}  // namespace
}  // namespace cudr::compiler
