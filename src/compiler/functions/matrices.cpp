// Matrix functions, as rules for one element of the result.

#include "compiler/functions/matrices.h"

#include "compiler/translate/subscripts.h"

namespace cudr::compiler {

Matrix as_matrix(Translator& t, const Value& x) {
  Value data = as_data(t, x);
  if (data.dims.size() > 2) t.refuse("an operand has more than two dimensions");
  if (data.is_scalar()) data.scalar = t.let(data.scalar);
  if (data.dims.size() == 2) return {data, data.dims[0], data.dims[1]};
  return {data, data.length, index(1)};
}

Value generate(Translator& t, Type type, const Expr& rows, const Expr& columns,
               std::function<Expr(const Expr&, const Expr&)> rule, const Values& operands) {
  if (rows->is_constant(1) && columns->is_constant(1)) {
    return with_dims(t, scalar_value(rule(index(0), index(0))), {rows, columns});
  }
  const auto element = [&t, rows, columns, rule = std::move(rule)](const Expr& k) {
    if (columns->is_constant(1)) return rule(k, index(0));
    const auto [i, j] = split_position(t, k, rows);
    return rule(i, j);
  };
  return with_dims(t, vector_value(t, type, times(rows, columns), element, operands),
                   {rows, columns});
}

Value matrix_labels(Translator& t, const Value& x, std::size_t axis) {
  if (x.dims.size() == 2) return labels_along(x, axis);
  return axis == 0 ? names_of(t, x) : Value();
}

namespace {

Value transpose(Translator& t, Values& x) {
  const Matrix m = as_matrix(t, x[0]).flipped();
  return generate(t, m.data.type, m.rows, m.columns,
                  [m](const Expr& i, const Expr& j) { return m.at(i, j); }, {m.data});
}

Value multiply(Translator& t, Matrix a, Matrix b) {
  t.require(equal(a.columns, b.rows), "non-conformable arguments");
  if (!b.columns->is_constant(1)) a.data = reusable(t, a.data);
  if (!a.rows->is_constant(1)) b.data = reusable(t, b.data);
  const Type type = common_type({a.data, b.data}, Type::kDouble);
  const auto dot = [&t, a, b, type](const Expr& i, const Expr& j) {
    const Variable& sum = t.declare("dot", constant(type, 0));
    t.repeat(a.columns, [&](const Expr& k) {
      const Expr left = convert(a.at(i, k), type);
      t.assign(sum,
               operation(type, op::kMultiplyAdd, {left, convert(b.at(k, j), type), read(sum)}));
    });
    return read(sum);
  };
  Value result = generate(t, type, a.rows, b.columns, dot, {a.data, b.data});
  if (!result.is_scalar()) result.cost = Value::Cost::kLoop;
  return result;
}

bool is_vector(const Matrix& m) { return m.data.dims.size() != 2; }

bool differ(Translator& t, const Expr& a, const Expr& b) { return t.assume(negation(equal(a, b))); }

// R turns a vector whichever way makes the product conform.
Matrix conforming(Translator& t, const Matrix& a, const Matrix& b) {
  return is_vector(b) && differ(t, a.columns, b.rows) ? b.flipped() : b;
}

Value product(Translator& t, Values& x) {
  Matrix a = as_matrix(t, x[0]);
  Matrix b = as_matrix(t, x[1]);
  if (is_vector(a) && (is_vector(b) || !differ(t, a.rows, b.rows))) a = a.flipped();
  return multiply(t, a, conforming(t, a, b));
}

Value cross_product(Translator& t, Values& x) {
  const Matrix a = as_matrix(t, x[0]).flipped();
  return multiply(t, a, conforming(t, a, as_matrix(t, x[x[1].is_given() ? 1 : 0])));
}

Value transposed_product(Translator& t, Values& x) {
  Matrix a = as_matrix(t, x[0]);
  Matrix b = as_matrix(t, x[x[1].is_given() ? 1 : 0]);
  if (!is_vector(a) && is_vector(b) && t.assume(equal(a.rows, index(1)))) b = b.flipped();
  if (is_vector(a) && !is_vector(b) && !differ(t, a.rows, b.columns)) a = a.flipped();
  return multiply(t, a, b.flipped());
}

Value outer(Translator& t, Values& x) {
  const Value a = reusable(t, as_data(t, x[0]));
  const Value b = reusable(t, as_data(t, x[1]));
  if (!a.dims.empty() || !b.dims.empty()) t.refuse("its operands must be plain vectors");
  const auto spread = [&](const Value& v, bool by_row) {
    const auto rule = [v, by_row](const Expr& i, const Expr& j) { return v.at(by_row ? i : j); };
    return with_dims(t, generate(t, v.type, a.length, b.length, rule, {v}), {});
  };
  Values operands = {spread(a, true), spread(b, false)};
  const bool multiplies = !x[2].is_given() || (x[2].is(Value::Kind::kString) && x[2].text == "*");
  if (multiplies) operands[0] = lower(t, "as.double", {operands[0]});
  operands.insert(operands.end(), x.begin() + 3, x.end());
  const Value result = as_data(t, multiplies ? lower(t, "*", operands) : t.call(x[2], operands));
  t.require(equal(result.length, operands[0].length), "dims do not match the length of object");
  return with_dims(t, result, {a.length, b.length});
}

Builtin margin(const char* name, bool of_rows, const char* reducer) {
  const auto rule = [of_rows, reducer](Translator& t, Values& x) {
    if (x[0].dims.size() != 2) t.refuse("its operand must be a matrix");
    const Matrix whole = as_matrix(t, x[0]);
    const Matrix m = of_rows ? whole : whole.flipped();
    const Expr skip_na = as_flag(t, x[1]);
    const Type type = common_type({m.data}, Type::kDouble);
    t.include("cudr/reduce.cuh");
    const auto element = [&t, m, skip_na, type, reducer](const Expr& i) {
      const Expr state = t.declare_object("reducer", reducer);
      t.repeat(m.columns, [&](const Expr& j) {
        const Expr value = t.let(m.at(i, j));
        t.when(negation(both(skip_na, is_na(value))), [&] {
          t.run(op::kAccumulate, {state, convert(value, Type::kDouble)});
        });
      });
      return convert(t.let(operation(Type::kDouble, op::kTotal, {state})), type);
    };
    Value result = vector_value(t, type, m.rows, element, {m.data});
    result.cost = Value::Cost::kLoop;
    return result;
  };
  // Each element is read once, so the operand can stay unevaluated.
  return {name, "x, na.rm = FALSE", Role::kElementwise, of_rows ? Labels::kRows : Labels::kColumns,
          rule};
}

Value map_lines(Translator& t, const Values& x, int axis) {
  Value matrix = reusable(t, as_data(t, x[0]));
  if (matrix.is_scalar()) matrix.scalar = t.let(matrix.scalar);
  t.expect(less(index(0), matrix.length), "the matrix is empty");
  const Value lines = with_labels(lower(t, "seq_len", {count_value(t, matrix.dims[axis])}),
                                  {labels_along(matrix, axis)});
  Values arguments(x.begin() + 3, x.end());
  Value all = t.stack_results(lines, {}, false, [&](const Expr& k) {
    arguments[0] = slice_at(t, matrix, {axis}, k);
    const Value result = as_data(t, t.call(x[2], arguments));
    return t.assume(equal(result.length, index(1))) ? with_dims(t, result, {}) : result;
  });
  t.expect(less(index(0), all.length), "the results are empty");
  return all;
}

// x[3] is `simplify`, and the rest are further arguments for x[2].
Value summarize_lines(Translator& t, Values& x) {
  if (x[0].dims.size() != 2) t.refuse("its operand must be a matrix");
  t.expect(as_flag(t, x[3]), "`simplify = FALSE` is not supported");
  const Expr margin = convert(as_scalar(t, x[1]), Type::kDouble);
  const bool of_rows = t.assume(equal(margin, constant(Type::kDouble, 1)));
  if (!of_rows)
    t.expect(equal(margin, constant(Type::kDouble, 2)), "`MARGIN` must always be 1, or always 2");
  if (x[2].builtin == nullptr || x[2].builtin->role != Role::kSummary)
    return map_lines(t, x, of_rows ? 0 : 1);
  const Matrix whole = as_matrix(t, x[0]);
  const Matrix m = of_rows ? whole : whole.flipped();
  Values operands(x.begin() + 3, x.end());
  operands[0] = m.data;
  const auto summary = [&t, m, operands, function = x[2]](const Expr& i, const Expr& length) {
    Values arguments = operands;
    arguments[0] = vector_value(t, m.data.type, length, [&](const Expr& j) { return m.at(i, j); });
    return t.call(function, arguments).scalar;
  };
  // A line with no elements shows the type, and its code is thrown away.
  Type type = Type::kLogical;
  t.nested([&] { type = summary(index(0), index(0))->type; });
  Value result = vector_value(
      t, type, m.rows, [summary, m](const Expr& i) { return summary(i, m.columns); }, operands);
  result.cost = Value::Cost::kLoop;
  return with_labels(result, {labels_along(x[0], of_rows ? 0 : 1)});
}

const Rows kRows = {
    {"t", "x", Role::kRearranging, Labels::kTransposed, transpose},
    {"drop", "x", Role::kRearranging, Labels::kDropped,
     [](Translator& t, Values& x) { return dropped(t, as_data(t, x[0])); }},
    {"%*%", "x, y", Role::kCombining, Labels::kProduct, product},
    {"crossprod", "x, y = NULL", Role::kCombining, Labels::kCrossProduct, cross_product},
    {"tcrossprod", "x, y = NULL", Role::kCombining, Labels::kTransposedProduct, transposed_product},
    {"outer", "X, Y, FUN?, ...", Role::kCombining, Labels::kOuter, outer},
    {"apply", "X, MARGIN, FUN, ..., simplify = TRUE", Role::kElementwise, Labels::kNone,
     summarize_lines},
    margin("rowSums", true, "cudr::Sum"),
    margin("colSums", false, "cudr::Sum"),
    margin("rowMeans", true, "cudr::Mean"),
    margin("colMeans", false, "cudr::Mean"),
};

}  // namespace
}  // namespace cudr::compiler
