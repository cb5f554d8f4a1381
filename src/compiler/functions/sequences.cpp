// Sequences, and the binding and trimming of vectors.

#include <algorithm>
#include <tuple>

#include "compiler/functions/matrices.h"

namespace cudr::compiler {
namespace {

Value number(double x) { return scalar_value(constant(Type::kDouble, x)); }
Value integer(double x) { return scalar_value(constant(Type::kInteger, x)); }

Value finite_scalar(Translator& t, const Value& x) {
  const Expr value = t.let(as_scalar(t, x));
  const Expr wide = convert(value, Type::kDouble);
  t.require(both(less(number(-1e308).scalar, wide), less(wide, number(1e308).scalar)),
            "the arguments of seq() must be finite numbers");
  return scalar_value(value);
}

// from, from + by, and so on.
Value stepped(Translator& t, const Value& from, const Value& by, const Value& count) {
  const Value steps = lower(t, "-", {lower(t, "seq_len", {count}), integer(1)});
  return lower(t, "+", {from, lower(t, "*", {steps, by})});
}

Value by_step(Translator& t, const Value& from, const Value& to, const Value& by) {
  const Expr zero = number(0).scalar;
  const Expr step = convert(by.scalar, Type::kDouble);
  if (t.assume(equal(convert(from.scalar, Type::kDouble), convert(to.scalar, Type::kDouble))))
    return t.assume(equal(convert(to.scalar, Type::kDouble), zero)) ? to : from;
  t.expect(negation(equal(step, zero)), "`by` is zero");
  const Value span = lower(t, "/", {lower(t, "-", {lower(t, "as.double", {to}), from}), by});
  t.require(at_most(zero, span.scalar), "wrong sign in 'by' argument");
  // R forgives an end that falls short by a rounding error, and does not go past it.
  const Value count =
      lower(t, "+", {lower(t, "floor", {lower(t, "+", {span, number(1e-10)})}), number(1)});
  const Value all = stepped(t, from, by, count);
  const Type type = common_type({all, to});
  return map_elements(
      t, {all}, type, Recycling::kQuiet,
      [&t, step, zero, type, end = convert(to.scalar, type)](const std::vector<Expr>& e) {
        const Expr x = t.let(convert(e[0], type));
        return select(less(zero, step), smaller(x, end), larger(x, end));
      });
}

Value by_length(Translator& t, const Value& from, const Value& to, const Value& count) {
  t.expect(boolean(common_type({from, to, count}) != Type::kInteger),
           "its type would depend on its values; make `from` a double");
  const Value gaps = lower(t, "max", {lower(t, "-", {count, number(1)}), number(1)});
  const Value all = stepped(t, from, lower(t, "/", {lower(t, "-", {to, from}), gaps}), count);
  const Expr last = t.let(convert(gaps.scalar, Type::kIndex));
  const auto element = [&t, all, last, end = convert(to.scalar, all.type)](const Expr& k) {
    return t.choose(
        equal(k, last), [&] { return end; }, [&] { return all.at(k); });
  };
  return vector_value(t, all.type, all.length, element, {all});
}

Value seq(Translator& t, Values& x) {
  const auto& [from, to, by, count] = std::tie(x[0], x[1], x[2], x[3]);
  if (from.is_given() && !to.is_given() && !by.is_given() && !count.is_given()) {
    if (as_data(t, from).type == Type::kLogical || t.assume(negation(equal(from.length, index(1)))))
      return lower(t, "seq_along", {from});
    return lower(t, ":", {integer(1), from});
  }
  for (Value& given : x) given = given.is_given() ? finite_scalar(t, given) : given;
  if (!count.is_given()) {
    if (!from.is_given() || !to.is_given()) t.refuse("give `from` and `to`, or `length.out`");
    return by.is_given() ? by_step(t, from, to, by) : lower(t, ":", {from, to});
  }
  if (!from.is_given() && !to.is_given() && !by.is_given())
    return lower(t, "seq_len", {lower(t, "ceiling", {count})});
  if (!from.is_given() || (to.is_given() && by.is_given())) {
    t.refuse("with `length.out`, give `from` and one of `to` and `by`");
  }
  const Value whole = is_real(count.type) ? lower(t, "ceiling", {count}) : count;
  if (to.is_given()) return by_length(t, from, to, whole);
  if (by.is_given()) return stepped(t, from, by, whole);
  if (!is_whole(from.type) || !is_whole(count.type)) return stepped(t, from, number(1), whole);
  const Expr end = plus(convert(from.scalar, Type::kDouble), convert(count.scalar, Type::kDouble));
  t.expect(at_most(end, number(kLargestInteger + 1).scalar), "the range goes beyond the integers");
  return stepped(t, from, integer(1), whole);
}

Value row_difference(Translator& t, const Value& data, const Expr& lag) {
  const Matrix m = as_matrix(t, data);
  t.expect(less(lag, m.rows), "the matrix has too few rows");
  const Expr rows = t.let(minus(m.rows, lag));
  const auto from = [&](const Expr& first) {
    const auto rule = [m, first](const Expr& i, const Expr& j) { return m.at(plus(i, first), j); };
    Value part = generate(t, data.type, rows, m.columns, rule, {data});
    if (part.capacity == nullptr) part.capacity = data.capacity;
    const auto position = [first](const Expr& k) { return plus(k, first); };
    return with_labels(
        part, {labels_at(t, labels_along(data, 0), vector_value(t, Type::kIndex, rows, position)),
               labels_along(data, 1)});
  };
  return lower(t, "-", {from(lag), from(index(0))});
}

Value first_difference(Translator& t, const Value& x, const Expr& lag) {
  const Value data = reusable(t, as_data(t, x));
  if (data.dims.size() == 2) return row_difference(t, data, lag);
  if (!data.dims.empty()) t.refuse("its operand must be a plain vector or a matrix");
  const Expr length = t.let(larger(minus(data.length, lag), index(0)));
  const auto from = [&](const Expr& first) {
    Value part =
        vector_value(t, data.type, length,
                     [data, first](const Expr& k) { return data.at(plus(k, first)); }, {data});
    if (part.capacity == nullptr) part.capacity = data.capacity;
    const auto position = [first](const Expr& k) { return plus(k, first); };
    return with_labels(
        part, {labels_at(t, names_of(t, data), vector_value(t, Type::kIndex, length, position))});
  };
  return lower(t, "-", {from(lag), from(index(0))});
}

Value difference(Translator& t, Values& x) {
  // Each further difference doubles the elements that one result reads.
  constexpr int kMostDifferences = 4;
  constexpr const char* kComplaint = "'lag' and 'differences' must be integers >= 1";
  const Expr lag = as_count(t, x[1], kComplaint);
  const Expr order = t.specialized(as_count(t, x[2], kComplaint), kMostDifferences);
  t.require(less(index(0), smaller(lag, order)), kComplaint);
  if (!order->is_constant())
    t.refuse("`differences` must be at most 4, and the same in all iterations");
  Value result = as_data(t, x[0]);
  for (int done = 0; done < static_cast<int>(order->value); ++done)
    result = first_difference(t, result, lag);
  return result;
}

// The height of a matrix if there is one, and otherwise the length of the longest vector.
Expr bound_height(Translator& t, const Values& parts) {
  Expr longest = index(0);
  for (const Value& part : parts) {
    if (part.dims.size() == 2) return part.dims[0];
    longest = larger(longest, part.length);
  }
  return t.let(longest);
}

// Row names come from the first part that has a name for each row.
Value bound_row_labels(Translator& t, const Values& parts, const Expr& height) {
  for (const Value& part : parts) {
    if (part.dims.size() == 2 && labels_along(part, 0).is_given()) return labels_along(part, 0);
    if (part.dims.size() == 2 || !is_labelled(part)) continue;
    if (same(part.length, height) || t.assume(equal(part.length, height))) return names_of(t, part);
    if (!t.assume(negation(equal(part.length, height)))) return unknown_labels(t, height);
  }
  return {};
}

// R names a column after its argument's name, or after the variable that it is.
Value bound_column_labels(Translator& t, const Values& parts) {
  Values labels;
  std::vector<std::string> written;
  bool has_any = false;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Value& part = parts[k];
    if (!part.is_given()) continue;
    const Node* code = t.code_of_argument(k, parts.size());
    if (part.dims.size() == 2) {
      const Value own = labels_along(part, 1);
      labels.push_back(own.is_given() ? own : lower(t, "numeric", {count_value(t, part.dims[1])}));
      has_any |= own.is_given();
    } else if (code == nullptr && part.tag.empty()) {
      labels.push_back(unknown_labels(t, index(1)));
      has_any = true;
    } else {
      const std::string name = !part.tag.empty()             ? part.tag
                               : code->is(Node::Kind::kName) ? code->text
                                                             : "";
      labels.push_back(written_labels(t, {name}));
      has_any |= !name.empty();
    }
    written.insert(written.end(), labels.back().names.begin(), labels.back().names.end());
  }
  if (!has_any) return {};
  if (labels.size() == 1) return labels[0];
  const Value all = concatenate(t, labels);
  return all.length->is_constant(static_cast<double>(written.size())) ? written_labels(t, written)
                                                                      : all;
}

Value bind_columns(Translator& t, Values& x) {
  Values parts;
  for (const Value& part : x) {
    if (part.is_given()) parts.push_back(as_data(t, part));
  }
  if (parts.empty()) return value_of(Value::Kind::kNull);
  const Expr height = bound_height(t, parts);
  Expr width = index(0);
  for (Value& part : parts) {
    const bool is_matrix = part.dims.size() == 2;
    width = plus(width, is_matrix ? part.dims[1] : index(1));
    if (is_matrix) {
      t.require(equal(part.dims[0], height), "number of rows or columns of matrices must match");
      continue;
    }
    t.expect(either(equal(part.length, height), equal(part.length, index(1))),
             "the vectors differ in length; use rep_len() to make them agree");
    if (!same(part.length, height)) part = lower(t, "rep_len", {part, count_value(t, height)});
  }
  const Value matrix = with_dims(t, concatenate(t, parts), {height, width});
  return with_labels(matrix, {bound_row_labels(t, x, height), bound_column_labels(t, x)});
}

Value bind_rows(Translator& t, Values& x) {
  for (Value& part : x) part = part.dims.size() == 2 ? lower(t, "t", {part}) : part;
  const Value columns = bind_columns(t, x);
  return columns.is_given() ? lower(t, "t", {columns}) : columns;
}

const Rows kRows = {
    {"seq", "from?, to?, by?, length.out?", Role::kRearranging, Labels::kNone, seq},
    only_in_loops(
        {"seq.int", "from?, to?, by?, length.out?", Role::kRearranging, Labels::kNone, seq}),
    {"diff", "x, lag = 1, differences = 1", Role::kCombining, Labels::kUnknown, difference},
    {"cbind", "...", Role::kInThread, Labels::kUnknown, bind_columns},
    {"rbind", "...", Role::kInThread, Labels::kUnknown, bind_rows},
    defined_whole(loop_macro("head", "macro_head"), "whole_head"),
    defined_whole(loop_macro("tail", "macro_tail"), "whole_tail"),
};

}  // namespace
}  // namespace cudr::compiler
