// Functions that make vectors, and the markers.

#include <cmath>

#include "compiler/translate/lists.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

// R forgives an end that falls short by a rounding error.
constexpr Operation kRangeEnd = function("cudr::range_end", [](const double* y) {
  const double end = y[0] <= y[1] ? std::floor(y[1] + 0x1p-23) : std::ceil(y[1] - 0x1p-23);
  return std::fabs(end) < kMissingIndex ? end : kMissingIndex;
});

Builtin maker(const char* name, const char* formals, Lower lower, Labels labels = Labels::kNone) {
  return {name, formals, Role::kRearranging, labels, std::move(lower)};
}

// A uniform bound on a count that varies between iterations, as that of 1:i does.
Expr largest_value(const Expr& x) {
  if (x->uniform) return convert(x, Type::kIndex);
  if (x->is(Term::Kind::kVariable)) {
    const Variable& variable = *x->variable;
    if (variable.first == nullptr) {
      return variable.definition == nullptr ? nullptr : largest_value(variable.definition);
    }
    const Expr first = largest_value(variable.first);
    const Expr last = largest_value(variable.last);
    return first != nullptr && last != nullptr ? larger(first, last) : nullptr;
  }
  if (x->meaning == Meaning::kConvert) return largest_value(x->operands[0]);
  const bool adds = x->meaning == Meaning::kAdd;
  if (!adds && !(x->meaning == Meaning::kSubtract && x->operands[1]->uniform)) return nullptr;
  const Expr a = largest_value(x->operands[0]);
  const Expr b = largest_value(x->operands[1]);
  if (a == nullptr || b == nullptr) return nullptr;
  // Truncation may have lost a fraction of each.
  return plus(adds ? plus(a, b) : minus(a, b), index(is_real(x->type) ? 1 : 0));
}

Value bounded(Translator& t, Value x, const Expr& bound) {
  if (x.capacity != nullptr || bound == nullptr) return x;
  x.capacity = t.let(larger(smaller(bound, index(kLargestInteger)), index(0)));
  t.expect(at_most(x.length, x.capacity), "the vector is longer than the loop's bounds suggest");
  return x;
}

Value integers(Translator& t, const Expr& first, const Expr& last, const Expr& step,
               const Expr& count) {
  const Expr fits = both(at_most(index(-kLargestInteger), smaller(first, last)),
                         at_most(larger(first, last), index(kLargestInteger)));
  const Type type = t.assume(negation(fits)) ? Type::kDouble : Type::kInteger;
  if (type == Type::kInteger) t.expect(fits, "the range goes beyond the integers");
  Value result = vector_value(t, type, count, [&t, first, last, step, type](const Expr& k) {
    return t.range_element(plus(times(step, k), first), first, last, type);
  });
  result.is_distinct = true;
  return result;
}

Value one_to(Translator& t, const Expr& count) {
  const Expr last = count->uniform ? t.let(larger(count, index(1))) : count;
  return integers(t, index(1), last, index(1), count);
}

// Whether x is an integer, or a double that is an integer plus or minus a whole constant.
bool is_whole_or_na(const Expr& x, int depth = 0) {
  if (is_whole(x->type)) return true;
  if (x->type != Type::kDouble || depth > 4) return false;
  if (x->is_constant())
    return x->value == std::trunc(x->value) && std::fabs(x->value) <= kLargestInteger;
  if (x->variable != nullptr)
    return x->variable->definition != nullptr && is_whole_or_na(x->variable->definition, depth + 1);
  return (is_conversion(*x) || x->is(op::kAdd) || x->is(op::kSubtract)) &&
         std::all_of(x->operands.begin(), x->operands.end(),
                     [depth](const Expr& operand) { return is_whole_or_na(operand, depth + 1); });
}

Value colon(Translator& t, Values& x) {
  const Expr from = t.let(as_scalar(t, x[0]));
  const Expr to = t.let(as_scalar(t, x[1]));
  t.require(negation(either(is_na(from), is_na(to))), "NA/NaN argument");
  const Expr first = t.let(as_index(t, from));
  if (!is_whole_or_na(from)) {
    if (t.room != nullptr && t.assume(negation(equal(convert(first, from->type), from))))
      return t.call_definition("range_from_fraction", {scalar_value(from), scalar_value(to)});
    t.expect(equal(convert(first, from->type), from),
             "the range starts at a fraction; add the fraction to a whole range");
  }
  Expr last = t.let(as_index(t, to));
  if (!is_whole_or_na(to) &&
      !t.assume_within(to, index(-kLargestInteger), index(kLargestInteger))) {
    last = t.let(operation(Type::kIndex, kRangeEnd,
                           {convert(first, Type::kDouble), convert(to, Type::kDouble)}));
    t.require(less(last, index(0x1p52)), "result would be too long a vector");
  }
  const bool rises =
      !first->uniform && t.assume_within(minus(last, first), index(0), index(0x1p52));
  const Expr step =
      rises ? index(1) : t.let(select(at_most(first, last), index(1), index(-1)), "step");
  Value result = integers(t, first, last, step, plus(times(step, minus(last, first)), index(1)));
  if (result.capacity != nullptr || !t.assume_within(first, index(0), index(kLargestInteger)) ||
      !t.assume_within(last, index(0), index(kLargestInteger))) {
    return result;
  }
  const Expr a = largest_value(first);
  const Expr b = largest_value(last);
  return bounded(t, result, a != nullptr && b != nullptr ? plus(larger(a, b), index(1)) : nullptr);
}

Value seq_len(Translator& t, Values& x) {
  const Expr count = as_count(t, x[0], "argument of length 0, NA or negative in seq_len()");
  return bounded(t, one_to(t, count), largest_value(count));
}

Value seq_along(Translator& t, Values& x) {
  if (x[0].is(Value::Kind::kList)) return with_labels(places_in(t, x[0]), {});
  Value result = one_to(t, length_of(t, x[0]));
  if (result.capacity == nullptr) result.capacity = x[0].capacity;
  return result;
}

Lower zeros(Type type) {
  return [type](Translator& t, Values& x) {
    const Expr count = as_count(t, x[0], "invalid 'length' argument");
    const auto zero = [type](const Expr&) { return constant(type, 0); };
    return bounded(t, vector_value(t, type, count, zero), largest_value(count));
  };
}

// x as a plain vector of that length.
Value filled(Translator& t, const Value& x, const Expr& length) {
  Value data = as_data(t, x);
  t.expect(either(less(index(0), data.length), equal(length, index(0))),
           "there is no data to repeat");
  if (data.is_scalar()) data.scalar = t.let(data.scalar);
  data = recycled(t, data, length);
  Value result =
      vector_value(t, data.type, length, [data](const Expr& k) { return data.at(k); }, {data});
  return bounded(t, result, largest_value(result.length));
}

Value repeated(Translator& t, const Values& x) {
  Value data = reusable(t, as_data(t, x[0]));
  // R ignores these two if they are NA.
  for (const Value& count : {x[2], x[3]}) {
    if (count.is_given()) t.expect(negation(is_na(as_scalar(t, count))), "a count is NA");
  }
  const Expr each = as_count(t, x[3], "invalid 'each' argument");
  if (!each->is_constant(1)) {
    const auto element = [&t, data, each](const Expr& k) {
      return data.at(t.let(quotient(k, each)));
    };
    data = vector_value(t, data.type, times(data.length, each), element, {data});
  }
  if (x[2].is_given()) return filled(t, data, as_count(t, x[2], "invalid 'length.out' argument"));
  return filled(t, data, times(data.length, as_count(t, x[1], "invalid 'times' argument")));
}

Value rep(Translator& t, Values& x) {
  if (x[1].is(Value::Kind::kData) && !x[2].is_given() &&
      t.assume(negation(equal(x[1].length, index(1))))) {
    t.expect(equal(as_index(t, as_scalar(t, x[3])), index(1)),
             "`each` and several `times` do not go together here");
    return t.call_definition("repeated_by_counts", {x[0], x[1]});
  }
  const Value result = repeated(t, x);
  x[0] = names_of(t, x[0]);
  return with_labels(result, {x[0].is_given() ? repeated(t, x) : Value()});
}

Value reverse(Translator& t, Values& x) {
  const Value data = as_data(t, x[0]);
  if (data.is_scalar()) return with_labels(with_dims(t, data, {}), {names_of(t, data)});
  const Expr last = t.let(minus(data.length, index(1)));
  Value result = vector_value(
      t, data.type, data.length,
      [&t, data, last](const Expr& k) { return data.at(t.let(minus(last, k), "k")); }, {data});
  result.is_distinct = data.is_distinct;
  const Value names = names_of(t, data);
  Values reversed = {names};
  return with_labels(result, {names.is_given() ? reverse(t, reversed) : names});
}

Value combine(Translator& t, Values& x) {
  Value result = concatenate(t, x);
  std::vector<std::string> names;
  bool named = false;
  bool labelled = false;
  for (const Value& part : x) {
    named |= !part.tag.empty() || !part.names.empty();
    labelled |= !part.labels.empty() && part.dims.size() < 2;
    if (part.is_scalar() && part.names.empty()) names.push_back(part.tag);
    for (const std::string& name : part.names) {
      if (part.tag.empty() || !name.empty())
        names.push_back(part.tag.empty() ? name : part.tag + "." + name);
    }
  }
  if (!result.is_given()) return result;
  if (named && result.length->is_constant(static_cast<double>(names.size()))) result.names = names;
  if (labelled || (named && result.names.empty())) result.labels = {joined_labels(t, x)};
  return result;
}

Value append(Translator& t, Values& x) {
  return x[2].is_given() ? t.call_definition("inserted_after", x) : lower(t, "c", {x[0], x[1]});
}

Value matrix(Translator& t, Values& x) {
  if (x[4].is_given())
    return lower(t, "dimnames<-", {lower(t, "matrix", {x[0], x[1], x[2], x[3]}), x[4]});
  const Value data = as_data(t, x[0]);
  const auto extent = [&](const Value& given) {
    return as_count(t, given, "invalid matrix extents");
  };
  const auto rest = [&](const Expr& other) {
    t.expect(less(index(0), other), "an extent is 0; give both `nrow` and `ncol`");
    return t.let(quotient(plus(data.length, minus(other, index(1))), other));
  };
  Expr rows = x[1].is_given() ? extent(x[1]) : nullptr;
  const Expr columns = x[2].is_given() ? extent(x[2]) : rows == nullptr ? index(1) : rest(rows);
  if (rows == nullptr) rows = rest(columns);
  const Expr length = t.let(times(rows, columns));
  t.expect(either(equal(data.length, index(1)),
                  either(equal(data.length, length),
                         either(equal(data.length, rows), equal(data.length, columns)))),
           "the data does not fit the matrix; use rep_len() to give it the right length");
  const Value all = filled(t, data, length);
  const Expr by_row = as_flag(t, x[3]);
  if (by_row->is_constant(0)) return with_dims(t, all, {rows, columns});
  t.expect(by_row, "`byrow` varies between iterations");
  return lower(t, "t", {with_dims(t, all, {columns, rows})});
}

Value array(Translator& t, Values& x) {
  if (x[2].is_given()) return lower(t, "dimnames<-", {lower(t, "array", {x[0], x[1]}), x[2]});
  const Value extents = as_data(t, x[1]);
  std::vector<Expr> dims;
  Expr length = index(1);
  for (int rank = 1; rank <= 8 && dims.empty(); ++rank) {
    if (!t.assume(equal(extents.length, index(rank)))) continue;
    for (int k = 0; k < rank; ++k) {
      dims.push_back(as_count(t, scalar_value(extents.at(index(k))), "invalid array extents"));
      length = times(length, dims.back());
    }
  }
  if (dims.empty()) t.refuse("the number of extents must be known at the launch");
  return with_dims(t, filled(t, x[0], t.let(length)), dims);
}

Value identity(Translator&, Values& x) { return x[0]; }

Builtin marker(const char* name, Lower lower) {
  return {name, "x", Role::kMarker, Labels::kNone, std::move(lower)};
}

const Rows kRows = {
    maker(":", "from, to", colon),
    maker("seq_len", "length.out", seq_len),
    maker("seq_along", "along.with", seq_along),
    maker("gpu_blocks", "n", seq_len),
    maker("gpu_threads", "n", seq_len),
    maker("numeric", "length = 0", zeros(Type::kDouble)),
    maker("double", "length = 0", zeros(Type::kDouble)),
    maker("integer", "length = 0", zeros(Type::kInteger)),
    maker("logical", "length = 0", zeros(Type::kLogical)),
    maker("rep", "x, times = 1, length.out?, each = 1", rep, Labels::kUnknown),
    maker("rep_len", "x, length.out",
          [](Translator& t, Values& x) {
            return filled(t, x[0], as_count(t, x[1], "invalid 'length.out' value"));
          }),
    maker("rev", "x", reverse, Labels::kUnknown),
    maker("c", "...", combine, Labels::kUnknown),
    maker("matrix", "data = NA, nrow?, ncol?, byrow = FALSE, dimnames?", matrix),
    maker("array", "data = NA, dim, dimnames?", array),
    only_in_loops(maker("append", "x, values, after?", append)),
    maker(
        "as.vector", "x",
        [](Translator& t, Values& x) { return with_dims(t, as_data(t, x[0]), {}); },
        Labels::kUnknown),

    marker("identity", identity),
    marker("invisible", identity),
    marker("gpu_independent", identity),
    marker("gpu_constant", identity),
    marker("gpu_shared", [](Translator& t, Values& x) { return t.share(x[0], "shared"); }),
};

}  // namespace
}  // namespace cudr::compiler
