// Sampling, and the search of sorted values that a weighted sample makes.

#include "compiler/functions/distributions.h"
#include "compiler/functions/elementwise.h"

namespace cudr::compiler {
namespace {

// A few distinct positions are found by trial, which needs no room for all of them.
constexpr double kFewDraws = 8;

// The first draw of a stream depends on nothing else.
constexpr Operation kDrawBelow = {"below", Operation::Form::kMethod};
constexpr Operation kDrawUniform = {"uniform", Operation::Form::kMethod};

constexpr int kMostHalvings = 32;

struct Urn {
  Expr size;
  Expr capacity;  // a uniform bound on `size`, or null
};

// A position from 1, which as a subscript needs no check.
Expr position_in(Translator& t, const Urn& urn, const Expr& drawn) {
  return t.let_between(convert(drawn, Type::kInteger), index(1), larger(urn.size, index(1)),
                       "drawn");
}

// A copy of the probabilities, checked as R checks them.
Value weights_of(Translator& t, const Urn& urn, const Value& prob, const Expr& least_positive) {
  t.require(equal(as_data(t, prob).length, urn.size), "incorrect number of probabilities");
  const Value weights = materialize(t, as_data(t, prob), "weights", Type::kDouble);
  const Variable& positive = t.declare("positive", index(0));
  const Expr zero = constant(Type::kDouble, 0);
  t.repeat(urn.size, [&](const Expr& k) {
    const Expr weight = t.let(weights.at(k));
    t.require(operation(Type::kBool, op::kIsFinite, {weight}), "NA in probability vector");
    t.require(at_most(zero, weight), "negative probability");
    if (t.derivative_order() > 0) t.run(op::kRequireFixed, {weight});
    t.assign(positive, plus(read(positive), convert(less(zero, weight), Type::kIndex)));
  });
  t.require(at_most(larger(least_positive, index(1)), read(positive)),
            "too few positive probabilities");
  return weights;
}

// How many of the sorted values are at most x, or `strictly` below it. x is a double.
Expr count_before(Translator& t, const Expr& x, const Value& sorted, const Expr& strictly) {
  const Variable& low = t.declare("low", index(0));
  const Variable& high = t.declare("high", sorted.length);
  t.emit({Statement::Kind::kForever,
          nullptr,
          {},
          t.nested([&] {
            t.when(at_most(read(high), read(low)), [&] { t.emit({Statement::Kind::kBreak}); });
            const Expr middle = t.let(quotient(plus(read(low), read(high)), index(2)), "middle");
            const Expr value = t.let(convert(sorted.at(middle), Type::kDouble));
            const Expr is_before = t.let(select(strictly, less(value, x), at_most(value, x)));
            t.assign(low, select(is_before, plus(middle, index(1)), read(low)));
            t.assign(high, select(is_before, read(high), middle));
          }),
          {},
          kMostHalvings});
  return read(low);
}

Value with_replacement(Translator& t, const Urn& urn, const Expr& count, const Value& prob) {
  const Value totals = prob.is_given() ? weights_of(t, urn, prob, index(1)) : prob;
  if (prob.is_given())
    t.run(procedure("cudr::stats::add_up"), {address(*totals.storage), urn.size});
  const auto element = [&t, urn, totals, seed = t.new_seed()](const Expr& k) {
    const Expr random = random_stream(seed, k);
    if (!totals.is_given()) {
      const Expr place = operation(Type::kIndex, kDrawBelow, {random, urn.size});
      return position_in(t, urn, plus(place, index(1)));
    }
    const Expr point = t.let(operation(
        Type::kDouble, op::kMultiply,
        {operation(Type::kDouble, kDrawUniform, {random}), totals.at(minus(urn.size, index(1)))}));
    const Expr place = count_before(t, point, totals, boolean(false));
    return position_in(t, urn, smaller(plus(place, index(1)), urn.size));
  };
  Value result = drawn_vector(t, Type::kInteger, count, element);
  result.is_cheap_draw = !prob.is_given();
  return result;
}

Value without_replacement(Translator& t, const Urn& urn, const Expr& count, const Value& prob) {
  const bool are_few = (count->is_constant() && count->value <= kFewDraws) ||
                       t.assume(at_most(times(count, count), urn.size));
  const Expr room = are_few || (prob.is_given() && count->uniform)
                        ? count
                        : t.capacity_for(urn.size, urn.capacity);
  Storage& drawn = t.new_local("drawn", Type::kInteger, room);
  std::vector<Expr> operands = {random_stream(t.new_seed(), index(0)), address(drawn), urn.size,
                                count};
  if (prob.is_given()) {
    operands.insert(operands.begin() + 2, address(*weights_of(t, urn, prob, count).storage));
    t.run(procedure("cudr::stats::draw_weighted_distinct"), operands);
  } else {
    t.run(procedure(are_few ? "cudr::stats::draw_distinct" : "cudr::stats::shuffle"), operands);
  }
  Value result = vector_value(t, Type::kInteger, count, [&t, &drawn, urn](const Expr& k) {
    return position_in(t, urn, t.load(drawn, k));
  });
  if (result.capacity == nullptr) result.capacity = room;
  result.is_distinct = true;
  return result;
}

// x[1] to x[3] are `size`, `replace` and `prob`.
Value positions(Translator& t, const Urn& urn, const Values& x) {
  t.include("cudr/stats/sampling.cuh");
  const Expr count = x[1].is_given() ? as_count(t, x[1], "invalid arguments") : urn.size;
  const Expr replace = as_flag(t, x[2]);
  if (!replace->is_constant()) t.refuse("`replace` varies between iterations");
  t.require(either(less(index(0), urn.size), equal(count, index(0))), "invalid first argument");
  t.expect(at_most(urn.size, index(kLargestInteger)), "there are more positions than integers");
  if (replace->value == 0 && !count->is_constant(1)) {
    t.require(at_most(count, urn.size),
              "cannot take a sample larger than the population when 'replace = FALSE'");
    return without_replacement(t, urn, count, x[3]);
  }
  Value result = with_replacement(t, urn, count, x[3]);
  if (result.capacity == nullptr && !x[1].is_given()) result.capacity = urn.capacity;
  return result;
}

Value sample_int(Translator& t, Values& x) {
  const Expr size = as_count(t, x[0], "invalid first argument");
  return positions(t, {size, lower(t, "logical", {x[0]}).capacity}, x);
}

Value sample(Translator& t, Values& x) {
  if (!x[0].is_given()) t.refuse("its operand is NULL");
  if (!x[0].is(Value::Kind::kData)) as_data(t, x[0]);
  const Value& data = x[0];
  // R takes one number to mean the whole numbers up to it.
  if (data.type != Type::kLogical && !data.is_factor) {
    if (t.assume(equal(data.length, index(1)))) {
      t.expect(at_most(index(1), as_index(t, as_scalar(t, data))),
               "its one number is below 1; use sample.int()");
      return sample_int(t, x);
    }
    t.expect(
        negation(equal(data.length, index(1))),
        "the vector has one element, which R would take as a count; use x[sample.int(length(x))]");
  }
  Value result = lower(t, "[", {data, positions(t, {data.length, data.capacity}, x)});
  result.cost = std::max(result.cost, Value::Cost::kArithmetic);
  return result;
}

Value search(Translator& t, Values& x) {
  Value sorted = reusable(t, as_data(t, x[1]));
  if (sorted.is_scalar()) sorted.scalar = t.let(sorted.scalar);
  Value result = map_as(t, {x[0]}, Type::kDouble, Type::kInteger,
                        [&t, sorted, strictly = as_flag(t, x[2])](const Exprs& e) {
                          const Expr point = t.let(e[0]);
                          const Expr count =
                              convert(count_before(t, point, sorted, strictly), Type::kInteger);
                          return select(is_na(point), missing(Type::kInteger), count);
                        });
  if (result.is_scalar()) return result;
  result.sources.insert(result.sources.end(), sorted.sources.begin(), sorted.sources.end());
  result.cost = Value::Cost::kLoop;
  return result;
}

Value is_sorted(Translator& t, Values& x) {
  const Value data = as_data(t, x[0]);
  if (data.lookup >= 0 && data.sources.empty())
    return t.field(data, "is_sorted", Lookup::Mode::kQuery);
  const Variable& sorted = t.declare("sorted", boolean(true));
  t.repeat(data.length, [&](const Expr& k) {
    const Expr element = t.let(data.at(k));
    const Expr before = data.at(t.let(larger(minus(k, index(1)), index(0)), "k"));
    t.assign(sorted, both(read(sorted), both(negation(is_na(element)), at_most(before, element))));
  });
  return scalar_value(read(sorted));
}

const Rows kRows = {
    defined_whole({"is_sorted", "x", Role::kInThread, Labels::kNone, is_sorted}, "is_sorted"),
    {"count_before", "x, sorted, strictly = FALSE", Role::kCombining, Labels::kNone, search},
    macro("findInterval", "macro_find_interval"),
    {"sample.int", "n, size?, replace = FALSE, prob = NULL", Role::kDrawing, Labels::kNone,
     sample_int},
    {"sample", "x, size?, replace = FALSE, prob = NULL", Role::kInThread, Labels::kUnknown, sample},
};

}  // namespace
}  // namespace cudr::compiler
