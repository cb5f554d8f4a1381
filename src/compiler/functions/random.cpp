// Random numbers. Each element has a stream of its own, so computing it twice draws it once.

#include "compiler/functions/distributions.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

// Parameters up to this give draws that even a float can hold.
constexpr double kHuge = 1e30;

struct Sampler {
  const char* header;
  // Set for samplers of counts, which are integers unless they are too large for that.
  Expr (*mean)(const Exprs& parameters) = nullptr;
  // A condition under which no draw is NA, where there is a simple one.
  Expr (*is_valid)(const Exprs& parameters) = nullptr;
  Type working = Type::kDouble;
};

Expr number(double x) { return constant(Type::kDouble, x); }

Expr is_between(const Expr& low, const Expr& x) {
  return both(at_most(low, x), at_most(x, number(kHuge)));
}

// As in R, a vector stands for its length.
Expr draw_count(Translator& t, const Value& n) {
  const Value data = as_data(t, n);
  if (t.assume(negation(equal(data.length, index(1))))) return data.length;
  return as_count(t, data, "invalid arguments");
}

// Empty unless all are scalars.
Exprs scalars_of(const Values& parameters) {
  Exprs scalars;
  for (const Value& x : parameters) {
    if (!x.is_scalar()) return {};
    scalars.push_back(convert(x.scalar, Type::kDouble));
  }
  return scalars;
}

Type type_of_draws(Translator& t, const Sampler& sampler, const Exprs& scalars) {
  if (sampler.mean == nullptr) return sampler.working;
  const bool is_large =
      !scalars.empty() && t.assume(less(number(kLargestInteger), sampler.mean(scalars)));
  return is_large ? Type::kDouble : Type::kInteger;
}

// `callee` takes the stream and then the parameters.
Value draw(Translator& t, const Sampler& sampler, const std::string& callee, const Values& x) {
  t.include(sampler.header);
  const Expr count = draw_count(t, x[0]);
  Values parameters(x.begin() + 1, x.end());
  for (Value& parameter : parameters) {
    parameter = as_data(t, parameter);
    if (parameter.is_scalar()) parameter.scalar = t.let(parameter.scalar);
    t.expect(either(less(index(0), parameter.length), equal(count, index(0))),
             "a parameter is empty");
    parameter = recycled(t, parameter, count);
  }
  const Exprs scalars = scalars_of(parameters);
  const Type type = type_of_draws(t, sampler, scalars);
  const bool is_valid =
      sampler.is_valid != nullptr && !scalars.empty() && t.assume(sampler.is_valid(scalars));
  const Operation& op = row_for(function(callee).with_slopes(slopes_of_distribution(callee)));
  const auto element = [&t, &op, parameters, type, is_valid, working = sampler.working,
                        seed = t.new_seed()](const Expr& k) {
    Exprs operands = {random_stream(seed, k)};
    for (const Value& parameter : parameters) operands.push_back(convert(parameter.at(k), working));
    for (std::size_t place = 1; place < operands.size() && t.derivative_order() > 0; ++place) {
      if (slope_formula(op, place) == "NA") t.run(op::kRequireFixed, {operands[place]});
    }
    const Expr drawn = t.let(operation(working, op, operands), "drawn");
    if (is_valid) return known_present(drawn);
    t.warn(is_na(drawn), "kNaProduced");
    if (type == Type::kInteger) {
      t.expect(negation(less(number(kLargestInteger), drawn)),
               "a count is too large for an integer");
    }
    return t.let(convert(drawn, type), "drawn");
  };
  return drawn_vector(t, type, count, element, parameters);
}

Builtin sampler(const char* name, const char* formals, Sampler sampler) {
  Builtin row(name, formals, Role::kDrawing, Labels::kNone, nullptr);
  row.lower = [name, formals = row.formals, sampler](Translator& t, Values& x) {
    const std::string function = settle_parameters(t, name, formals, x);
    // Given `mu`, R's counts are doubles.
    const bool is_double = function == "cudr::stats::rnbinom_mu";
    return draw(t, is_double ? Sampler{sampler.header} : sampler, function, x);
  };
  return row;
}

Expr is_location_and_scale(const Exprs& p) {
  return both(is_between(number(-kHuge), p[0]), is_between(number(0), p[1]));
}

Expr is_interval(const Exprs& p) {
  return both(is_between(number(-kHuge), p[0]), is_between(p[0], p[1]));
}

Expr is_rate(const Exprs& p) { return is_between(number(1 / kHuge), p[0]); }

Expr mean_failures(const Expr& size, const Expr& prob) {
  return operation(Type::kDouble, op::kDivide, {times(size, minus(number(1), prob)), prob});
}

constexpr const char* kInversion = "cudr/stats/random.cuh";
constexpr const char* kRejection = "cudr/stats/rejection.cuh";

const Rows kRows = {
    sampler("runif", "n, min = 0, max = 1", {kInversion, nullptr, is_interval}),
    sampler("runif_in_single", "n, min = 0, max = 1",
            {kInversion, nullptr, is_interval, Type::kFloat}),
    sampler("rnorm_in_single", "n, mean = 0, sd = 1",
            {kInversion, nullptr, is_location_and_scale, Type::kFloat}),
    sampler("rnorm", "n, mean = 0, sd = 1", {kInversion, nullptr, is_location_and_scale}),
    sampler("rlnorm", "n, meanlog = 0, sdlog = 1", {kInversion, nullptr, is_location_and_scale}),
    sampler("rlogis", "n, location = 0, scale = 1", {kInversion, nullptr, is_location_and_scale}),
    sampler("rcauchy", "n, location = 0, scale = 1", {kInversion, nullptr, is_location_and_scale}),
    sampler("rexp", "n, rate = 1", {kInversion, nullptr, is_rate}),
    sampler("rexp_in_single", "n, rate = 1", {kInversion, nullptr, is_rate, Type::kFloat}),
    sampler("rweibull", "n, shape, scale = 1", {kInversion}),
    sampler("rgamma", "n, shape, rate?, scale?", {kRejection}),
    sampler("rchisq", "n, df, ncp?", {kRejection}),
    sampler("rbeta", "n, shape1, shape2, ncp?", {kRejection}),
    sampler("rt", "n, df, ncp?", {kRejection}),
    sampler("rf", "n, df1, df2, ncp?", {kRejection}),
    sampler("rpois", "n, lambda", {kRejection, [](const Exprs& p) { return p[0]; }}),
    sampler("rbinom", "n, size, prob",
            {kRejection, [](const Exprs& p) { return times(p[0], p[1]); }}),
    sampler("rnbinom", "n, size, prob?, mu?",
            {kRejection, [](const Exprs& p) { return mean_failures(p[0], p[1]); }}),
    sampler("rgeom", "n, prob",
            {kInversion, [](const Exprs& p) { return mean_failures(number(1), p[0]); }}),
};

}  // namespace

Expr random_stream(const Expr& seed, const Expr& element) {
  return operation(Type::kIndex, op::kStream, {seed, element});
}

Value drawn_vector(Translator& t, Type type, const Expr& count, Value::Element element,
                   const Values& operands) {
  if (count->is_constant(1)) return scalar_value(element(index(0)));
  Value result = vector_value(t, type, count, std::move(element), operands);
  result.cost = std::max(result.cost, Value::Cost::kArithmetic);
  return result;
}

}  // namespace cudr::compiler
