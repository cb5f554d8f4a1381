// Densities, distribution functions and quantile functions.

#include "compiler/functions/distributions.h"

#include <algorithm>

#include "compiler/functions/elementwise.h"

namespace cudr::compiler {
namespace {

// The functions d<name>, p<name> and q<name> of cudr/stats/<header>.cuh.
struct Family {
  const char* name;
  const char* parameters;
  const char* header;
  Precision precision = Precision::kDouble;
  // Its density takes the thread as well, to warn of a fraction.
  bool is_discrete = false;
};

struct Kind {
  const char* prefix;
  const char* argument;
  const char* flags;
  std::size_t flag_count;
};

constexpr Operation kLogistic =
    function("cudr::stats::plogis")
        .with_slopes(
            "x, location, scale, lower, logs: "
            "(if (lower) 1 else -1) * (if (logs) -expm1(value) else value * (1 - value))");

// The standard logistic has no parameter that could be invalid. So it never warns, and a model's
// chain through it fuses under handlers too.
void spare_standard_logistic(Builtin& row) {
  row.lower = [general = row.lower](Translator& t, Values& x) {
    const auto is = [](const Value& parameter, double value) {
      return parameter.is_scalar() && parameter.scalar->is_constant(value) &&
             !is_labelled(parameter);
    };
    if (!is(x[1], 0) || !is(x[2], 1)) return general(t, x);
    t.include("cudr/stats/elementary.cuh");
    const Type type = real_type({x[0]});
    return map_as(t, {x[0]}, type, type,
                  [type, tail = as_flag(t, x[3]), logs = as_flag(t, x[4])](const Exprs& e) {
                    return operation(type, kLogistic,
                                     {e[0], constant(type, 0), constant(type, 1), tail, logs});
                  });
  };
}

Builtin row_of(const Family& family, const Kind& kind) {
  const std::string name = concat(kind.prefix, family.name);
  const std::string formals = concat(kind.argument, ", ", family.parameters, ", ", kind.flags);
  Builtin row = elementwise(name.c_str(), formals.c_str(), nullptr, Labels::kLongest);
  row.lower = [name, formals = row.formals, family, kind](Translator& t, Values& x) {
    t.include(concat("cudr/stats/", family.header, ".cuh").c_str());
    const std::string callee = settle_parameters(t, name, formals, x);
    // Apart from the density, log(sd) is taken once for a whole vector. A negative sd is left for
    // the density to warn of.
    if (name == "dnorm") x.insert(x.end() - 1, lower(t, "log", {lower(t, "abs", {x[2]})}));
    const std::string slopes = slopes_of_distribution(callee);
    Operation op = function(callee).with_slopes(slopes);
    op.warns = family.is_discrete && name[0] == 'd';
    return map_scalar_function(t, x, kind.flag_count, family.precision, row_for(op));
  };
  if (name == "plogis") spare_standard_logistic(row);
  return row;
}

Rows rows_of(const Family& family) {
  constexpr const char* kTails = "lower.tail = TRUE, log.p = FALSE";
  return {row_of(family, {"d", "x", "log = FALSE", 1}), row_of(family, {"p", "q", kTails, 2}),
          row_of(family, {"q", "p", kTails, 2})};
}

const Rows kRows[] = {
    rows_of({"norm", "mean = 0, sd = 1", "normal", Precision::kEither}),
    rows_of({"lnorm", "meanlog = 0, sdlog = 1", "normal", Precision::kEither}),
    rows_of({"unif", "min = 0, max = 1", "elementary", Precision::kEither}),
    rows_of({"exp", "rate = 1", "elementary", Precision::kEither}),
    rows_of({"weibull", "shape, scale = 1", "elementary", Precision::kEither}),
    rows_of({"logis", "location = 0, scale = 1", "elementary", Precision::kEither}),
    rows_of({"cauchy", "location = 0, scale = 1", "elementary", Precision::kEither}),
    rows_of({"gamma", "shape, rate?, scale?", "gamma"}),
    rows_of({"chisq", "df, ncp?", "gamma"}),
    rows_of({"beta", "shape1, shape2, ncp?", "beta"}),
    rows_of({"t", "df, ncp?", "student_t"}),
    rows_of({"f", "df1, df2, ncp?", "fisher_f"}),
    rows_of({"pois", "lambda", "poisson", Precision::kDouble, true}),
    rows_of({"binom", "size, prob", "binomial", Precision::kDouble, true}),
    rows_of({"nbinom", "size, prob?, mu?", "negative_binomial", Precision::kDouble, true}),
    rows_of({"geom", "prob", "geometric", Precision::kDouble, true}),
};

}  // namespace

std::string settle_parameters(Translator& t, const std::string& name,
                              const std::vector<Branch>& formals, Values& x) {
  std::string function = concat("cudr::stats::", name);
  const auto is_optional = [](const Branch& formal) {
    return formal.value->is(Node::Kind::kOther);
  };
  const auto formal = std::find_if(formals.begin(), formals.end(), is_optional);
  if (formal == formals.end()) return function;
  const auto first = x.begin() + (formal - formals.begin());
  if (formal->name == "ncp") {
    if (first->is_given()) t.refuse("`ncp` is not supported; call it outside the loop");
    x.erase(first);
    return function;
  }
  const auto second = first + 1;
  if (first->is_given() && second->is_given()) {
    t.refuse(concat("specify `", formal->name, "` or `", formal[1].name, "` but not both"));
  }
  if (formal->name == "rate") {
    const Value one = scalar_value(constant(Type::kDouble, 1));
    if (!second->is_given()) *second = first->is_given() ? lower(t, "/", {one, *first}) : one;
  } else if (second->is_given()) {
    function += "_mu";
  } else if (!first->is_given()) {
    t.refuse("argument `prob` is missing, with no default");
  }
  x.erase(second->is_given() ? first : second);
  return function;
}

}  // namespace cudr::compiler
