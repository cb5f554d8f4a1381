// Functions that reduce a vector to one value.

#include "compiler/functions/elementwise.h"

namespace cudr::compiler {
namespace {

// Reduces x with a reducer of cudr/reduce.cuh. `add` gets the reducer and a position.
Value summarize(Translator& t, const std::string& reducer, const Value& x, Type type,
                FunctionRef<void(const Expr&, const Expr&)> add) {
  t.include("cudr/reduce.cuh");
  if (t.is_whole_vector()) {
    const Expr position = t.spread(x.length);
    add(read(*t.new_reduction("result", reducer, type).variable), position);
    return scalar_value(missing(type));
  }
  const Expr state = t.declare_object("reducer", "cudr::" + reducer);
  t.repeat(x.length, [&](const Expr& k) { add(state, k); });
  const Expr result = t.let(operation(Type::kDouble, op::kTotal, {state}));
  if (type == Type::kInteger) {
    const Expr size = operation(Type::kDouble, op::kAbsolute, {result});
    t.expect(
        negation(less(constant(Type::kDouble, kLargestInteger), size)),
        "the result is too large for an integer, or has no operands; use as.numeric() on them");
  }
  return scalar_value(t.let(convert(result, type)));
}

Value reduce_values(Translator& t, const char* reducer, const Value& x, const Expr& skip_na,
                    Type type) {
  // A sum of two numbers is rounded only once, so it needs no extra precision.
  const bool is_pair = !t.is_whole_vector() && reducer == std::string_view("Sum") &&
                       t.short_length(x.length)->is_constant(2);
  return summarize(t, is_pair ? "Total" : reducer, x, type, [&](const Expr& state, const Expr& k) {
    const Expr element = t.let(x.at(k));
    t.when(negation(both(skip_na, is_na(element))), [&] {
      t.run(op::kAccumulate, {state, convert(element, Type::kDouble)});
    });
  });
}

// x[0] is na.rm.
Value all_operands(Translator& t, const Values& x) {
  return as_data(t, concatenate(t, Values(x.begin() + 1, x.end())));
}

Builtin summary(const char* name, const char* formals, Lower lower) {
  return {name, formals, Role::kSummary, Labels::kNone, std::move(lower)};
}

Builtin group_member(const char* name, const char* reducer, Type at_least) {
  return summary(name, "..., na.rm = FALSE", [=](Translator& t, Values& x) {
    const Value all = all_operands(t, x);
    const Type type = at_least == Type::kLogical ? at_least : common_type({all}, at_least);
    if (type == Type::kLogical && is_real(all.type)) {
      t.refuse("its operand is not logical; compare it with 0");
    }
    return reduce_values(t, reducer, all, as_flag(t, x[0]), type);
  });
}

// From 1, or NA if there is no other value.
Value first_best(Translator& t, bool largest, const Value& data) {
  return summarize(t, "FirstBest", data, Type::kInteger, [&](const Expr& state, const Expr& k) {
    const Expr key = convert(data.at(k), Type::kDouble);
    t.run(op::kAccumulate, {state, largest ? key : operation(Type::kDouble, op::kNegate, {key}), k,
                            convert(plus(k, index(1)), Type::kDouble)});
  });
}

// The extreme as one of the elements, so that it has that element's derivative.
Value first_extreme(Translator& t, bool largest, const Value& data, const Expr& skip_na) {
  const Expr fixed = reduce_values(t, largest ? "Max" : "Min",
                                   lower(t, "without_derivative", {data}), skip_na, data.type)
                         .scalar;
  const Expr position = first_best(t, largest, data).scalar;
  return scalar_value(t.choose(
      either(is_na(fixed), is_na(position)), [&] { return fixed; },
      [&] {
        return t.let(
            data.at(t.let(minus(convert(known_present(position), Type::kIndex), index(1)))));
      }));
}

Builtin extreme(const char* name, bool largest) {
  return summary(name, "..., na.rm = FALSE", [largest](Translator& t, Values& x) {
    const Expr skip_na = as_flag(t, x[0]);
    const Value all = all_operands(t, x);
    const Type type = common_type({all}, Type::kInteger);
    bool scalars = x.size() > 1 && skip_na->is_constant(0) && !t.is_whole_vector();
    for (std::size_t k = 1; k < x.size(); ++k) scalars &= x[k].is_scalar();
    if (!scalars && needs_smooth_steps(t, all))
      return first_extreme(t, largest, reusable(t, all), skip_na);
    if (!scalars) return reduce_values(t, largest ? "Max" : "Min", all, skip_na, type);
    Expr result = convert(x[1].scalar, type);
    for (std::size_t k = 2; k < x.size(); ++k) {
      result = extreme_of_pair(t, largest, result, convert(x[k].scalar, type), skip_na);
    }
    return scalar_value(result);
  });
}

Value mean(Translator& t, Values& x) {
  const Value data = as_data(t, x[0]);
  if (!t.assume(equal(convert(as_scalar(t, x[1]), Type::kDouble), constant(Type::kDouble, 0))))
    return t.call_definition("trimmed_mean", x);
  return reduce_values(t, "Mean", data, as_flag(t, x[2]), common_type({data}, Type::kDouble));
}

Builtin position_of_extreme(const char* name, bool largest) {
  const auto rule = [largest](Translator& t, Values& x) {
    const Value data = as_data(t, x[0]);
    Value result = first_best(t, largest, data);
    if (t.is_whole_vector()) return result;
    t.expect(negation(is_na(result.scalar)), "there is no value but NA, so the result is empty");
    const Expr found = known_present(result.scalar);
    const Value position = scalar_value(minus(convert(found, Type::kIndex), index(1)));
    return with_labels(scalar_value(found), {labels_at(t, names_of(t, data), position)});
  };
  return {name, "x", Role::kSummary, Labels::kUnknown, rule};
}

Value is_true_value(Translator& t, const Value& x, bool wanted) {
  if (x.may_be_logical) t.refuse("the value's type depends on a branch; give it one type");
  if (!x.is(Value::Kind::kData) || x.type != Type::kLogical) return scalar_value(boolean(false));
  return scalar_value(t.choose(
      equal(x.length, index(1)),
      [&] { return equal(x.at(index(0)), constant(Type::kLogical, wanted ? 1 : 0)); },
      [] { return boolean(false); }));
}

const Rows kRows = {
    group_member("sum", "Sum", Type::kInteger),
    group_member("prod", "Product", Type::kDouble),
    group_member("any", "Any", Type::kLogical),
    group_member("all", "All", Type::kLogical),
    extreme("max", true),
    extreme("min", false),
    summary("mean", "x, trim = 0, na.rm = FALSE", mean),
    position_of_extreme("which.max", true),
    position_of_extreme("which.min", false),
    macro("range", "macro_range"),
    macro("anyNA", "macro_any_na"),
    {"isTRUE", "x", Role::kInThread, Labels::kNone,
     [](Translator& t, Values& x) { return is_true_value(t, x[0], true); }},
    {"isFALSE", "x", Role::kInThread, Labels::kNone,
     [](Translator& t, Values& x) { return is_true_value(t, x[0], false); }},
};

}  // namespace
}  // namespace cudr::compiler
