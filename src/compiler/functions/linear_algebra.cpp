// Systems, factors and determinants of one iteration's matrices.

#include <Rversion.h>

#include "compiler/functions/matrices.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

// A kernel is specialised on an extent up to this, so that the matrix fits in registers.
constexpr int kLargestUnrolled = 5;
constexpr int kMostNamedColumns = 64;
constexpr const char* kLu = "cudr/linear/lu.cuh";
constexpr const char* kTriangular = "cudr/linear/triangular.cuh";
constexpr const char* kNotPositive = R_VERSION < R_Version(4, 3, 0)
                                         ? "the leading minor of order \2 is not positive definite"
                                         : "the leading minor of order \2 is not positive";

Expr real(double x) { return constant(Type::kDouble, x); }

// A matrix of doubles that device code may overwrite.
struct Work {
  Storage* storage;
  Expr rows;
  Expr columns;

  Expr where() const { return address(*storage); }
};

Work room_for(Translator& t, const char* name, const Expr& rows, const Expr& columns,
              const Expr& capacity) {
  const Expr size = times(rows, columns);
  return {&t.new_local(name, Type::kDouble, size->uniform ? size : t.capacity_for(size, capacity)),
          rows, columns};
}

// What LAPACK makes of NA and infinities depends on its build, so R is left to say.
Work copy_of(Translator& t, const char* name, const Value& x) {
  const Matrix m = as_matrix(t, x);
  t.expect(less(index(0), m.data.length), "a matrix is empty");
  const Work copy = room_for(t, name, t.specialized(m.rows, kLargestUnrolled),
                             t.specialized(m.columns, kLargestUnrolled), m.data.capacity);
  const Variable& zero = t.declare("check", real(0));
  t.repeat(times(copy.rows, copy.columns), [&](const Expr& k) {
    const Expr element = t.let(convert(m.data.at(k), Type::kDouble));
    t.store(*copy.storage, k, element);
    t.assign(zero, operation(Type::kDouble, op::kMultiplyAdd, {element, real(0), read(zero)}));
  });
  t.expect(equal(read(zero), real(0)), "a matrix holds NA or an infinity");
  return copy;
}

Work square_copy(Translator& t, const Value& x) {
  Work copy = copy_of(t, "factors", x);
  t.expect(equal(copy.rows, copy.columns), "the matrix is not square");
  copy.columns = copy.rows;
  return copy;
}

// `b`, or if that is absent the identity.
Work right_side(Translator& t, const Work& a, const Value& b) {
  if (b.is(Kind::kAbsent)) {
    t.expect(equal(a.rows, a.columns), "the matrix is not square");
    const Work identity = room_for(t, "solution", a.rows, a.rows, a.storage->capacity);
    t.repeat(times(a.rows, a.rows), [&](const Expr& k) {
      t.store(*identity.storage, k, equal(remainder(k, plus(a.rows, index(1))), index(0)));
    });
    return identity;
  }
  const Work copy = copy_of(t, "solution", b);
  t.expect(equal(copy.rows, a.rows), "the two sides differ in their number of rows");
  return copy;
}

// Runs device code now, and keeps its result.
Expr outcome(Translator& t, Type type, const std::string& name, Exprs operands) {
  return known_present(t.outcome(type, procedure("cudr::linear::" + name), std::move(operands)));
}

Value as_result(Translator& t, const Work& work, bool is_matrix) {
  const Value all = stored_value(t, *work.storage, times(work.rows, work.columns));
  const Value result = all.length->is_constant(1) ? scalar_value(t.let(all.at(index(0)))) : all;
  return is_matrix ? with_dims(t, result, {work.rows, work.columns}) : result;
}

// The solution of a system, shaped and named as by solve(). `inverse_labels` are for the columns of
// an inverse.
Value solution(Translator& t, const Work& work, const Value& a, const Value& b,
               const Value& inverse_labels) {
  const bool is_matrix = b.is(Kind::kAbsent) || b.dims.size() == 2;
  Values labels = {matrix_labels(t, a, 1)};
  if (is_matrix) labels.push_back(b.is(Kind::kAbsent) ? inverse_labels : labels_along(b, 1));
  return with_labels(as_result(t, work, is_matrix), labels);
}

// A list that lacks some of what R's has, so that only its fields can leave the loop.
Value partial_list(const char* function,
                   std::initializer_list<std::pair<const char*, Value>> fields) {
  Value list = value_of(Kind::kList, function);
  for (const auto& [name, field] : fields) list.fields.emplace_back(field).tag = name;
  return list;
}

Value matrix_of(Translator& t, const Value& x) {
  const Matrix m = as_matrix(t, x);
  return with_dims(t, m.data, {m.rows, m.columns});
}

Value square_matrix_of(Translator& t, const Value& x) {
  Value m = matrix_of(t, x);
  t.expect(both(equal(m.dims[0], m.dims[1]), less(index(0), m.length)),
           "the matrix is empty or not square");
  m.dims[1] = m.dims[0];
  return m;
}

// Calls a definition of R/function-differentiable.R for a system, with further `options`.
Work smooth_solution(Translator& t, const char* definition, const Value& a, const Value& b,
                     const Values& options) {
  Values operands = {square_matrix_of(t, a)};
  const Expr n = operands[0].dims[0];
  const auto identity = [](const Expr& i, const Expr& j) {
    return convert(equal(i, j), Type::kDouble);
  };
  operands.push_back(b.is(Kind::kAbsent) ? generate(t, Type::kDouble, n, n, identity, {})
                                         : matrix_of(t, b));
  t.expect(equal(operands[1].dims[0], n), "the two sides differ in their number of rows");
  const Expr columns = operands[1].dims[1];
  operands.insert(operands.end(), options.begin(), options.end());
  return {
      materialize(t, t.call_definition(definition, operands), "solution", Type::kDouble).storage, n,
      columns};
}

Value solve(Translator& t, Values& x) {
  if (t.derivative_order() > 0)
    return solution(t, smooth_solution(t, "smooth_solve", x[0], x[1], {x[2]}), x[0], x[1],
                    matrix_labels(t, x[0], 0));
  t.include(kLu);
  const Work a = square_copy(t, x[0]);
  const Work b = right_side(t, a, x[1]);
  const Expr& n = a.rows;
  const Expr norm = outcome(t, Type::kDouble, "one_norm", {a.where(), n});
  t.run(procedure("cudr::linear::factorize"), {a.where(), n, b.where(), b.columns});
  const Expr zero = outcome(t, Type::kInteger, "first_zero_on_diagonal", {a.where(), n});
  t.require_of_iteration(equal(zero, constant(Type::kInteger, 0)),
                         "Lapack routine dgesv: system is exactly singular: U[\2,\2] = 0",
                         {zero, zero});
  const Expr tolerance = t.let(convert(as_scalar(t, x[2]), Type::kDouble));
  const Work work = room_for(t, "work", n, index(1), a.storage->capacity);
  const Expr condition = outcome(t, Type::kDouble, "reciprocal_condition",
                                 {a.where(), n, norm, tolerance, work.where()});
  // R only estimates the number, and may be out by a small factor.
  t.require_of_iteration(negation(less(times(condition, real(4)), tolerance)),
                         "system is computationally singular: reciprocal condition number = \3",
                         {condition});
  t.expect(at_most(tolerance, condition), "the matrix is on the verge of being singular");
  t.run(procedure("cudr::linear::solve_factored"), {a.where(), n, b.where(), b.columns});
  return solution(t, b, x[0], x[1], matrix_labels(t, x[0], 0));
}

struct Determinant {
  Expr modulus;
  Expr sign;
  Expr product{};  // both in one, which has a derivative at 0 too
};

Determinant determinant_of(Translator& t, const Value& x, const Expr& as_logarithm) {
  t.include(kLu);
  if (x.dims.size() != 2) t.refuse("its operand must be a matrix");
  if (t.derivative_order() > 0) {
    const Values parts = t.call_definition("smooth_determinant",
                                           {square_matrix_of(t, x), scalar_value(as_logarithm)})
                             .fields;
    return {as_scalar(t, parts[0]), as_scalar(t, parts[1]), as_scalar(t, parts[2])};
  }
  const Work a = square_copy(t, x);
  const Expr sign =
      outcome(t, Type::kInteger, "factorize", {a.where(), a.rows, a.where(), index(0)});
  return {t.outcome(Type::kDouble, procedure("cudr::linear::modulus"),
                    {a.where(), a.rows, as_logarithm}),
          outcome(t, Type::kInteger, "determinant_sign", {a.where(), a.rows, sign})};
}

Value determinant(Translator& t, Values& x) {
  const Determinant parts = determinant_of(t, x[0], as_flag(t, x[1]));
  Value modulus = scalar_value(parts.modulus);
  modulus.attributes_of = "determinant";
  return partial_list("determinant", {{"modulus", modulus}, {"sign", scalar_value(parts.sign)}});
}

// Through the logarithm, as R goes, so that the product cannot overflow on the way.
Value det(Translator& t, Values& x) {
  const Determinant parts = determinant_of(t, x[0], boolean(true));
  if (parts.product != nullptr) return scalar_value(parts.product);
  return lower(t, "*", {scalar_value(parts.sign), lower(t, "exp", {scalar_value(parts.modulus)})});
}

Value chol(Translator& t, Values& x) {
  const Values labels = {matrix_labels(t, x[0], 0), matrix_labels(t, x[0], 1)};
  if (t.derivative_order() > 0)
    return with_labels(t.call_definition("smooth_chol", {square_matrix_of(t, x[0])}), labels);
  t.include(kTriangular);
  const Work a = square_copy(t, x[0]);
  const Expr minor = outcome(t, Type::kInteger, "cholesky", {a.where(), a.rows});
  t.require_of_iteration(equal(minor, constant(Type::kInteger, 0)), kNotPositive, {minor});
  return with_labels(as_result(t, a, true), labels);
}

Value chol2inv(Translator& t, Values& x) {
  if (t.derivative_order() > 0)
    return t.call_definition("smooth_chol2inv", {square_matrix_of(t, x[0])});
  t.include(kTriangular);
  const Work a = square_copy(t, x[0]);
  const Expr zero = outcome(t, Type::kInteger, "first_zero_on_diagonal", {a.where(), a.rows});
  t.require_of_iteration(equal(zero, constant(Type::kInteger, 0)),
                         "element (\2, \2) is zero, so the inverse cannot be computed",
                         {zero, zero});
  t.run(procedure("cudr::linear::invert_by_cholesky"), {a.where(), a.rows});
  return as_result(t, a, true);
}

// x[2] is `k`, and the rest are `upper.tri` and `transpose`.
Value triangular_solve(Translator& t, Values& x) {
  t.include(kTriangular);
  if (x[2].is_given()) {
    t.expect(equal(as_index(t, as_scalar(t, x[2])), as_matrix(t, x[0]).rows),
             "`k` must be the order of the matrix");
  }
  if (t.derivative_order() > 0) {
    return as_result(
        t, smooth_solution(t, "smooth_triangular_solve", x[0], as_data(t, x[1]), {x[3], x[4]}),
        x[1].dims.size() == 2);
  }
  const Work a = square_copy(t, x[0]);
  const Work b = right_side(t, a, as_data(t, x[1]));
  const Expr zero = outcome(t, Type::kInteger, "first_zero_on_diagonal", {a.where(), a.rows});
  t.require_of_iteration(equal(zero, constant(Type::kInteger, 0)),
                         "singular matrix in 'backsolve'. First zero in diagonal [\2]", {zero});
  t.run(procedure("cudr::linear::solve_triangular"),
        {a.where(), a.rows, as_flag(t, x[3]), as_flag(t, x[4]), b.where(), b.columns});
  return as_result(t, b, x[1].dims.size() == 2);
}

struct Fit {
  Work coefficients;
  Work residuals;
  Expr rank;
};

Fit least_squares(Translator& t, const Value& x, const Value& y, const Value& tolerance,
                  bool wants_residuals) {
  t.include("cudr/linear/least_squares.cuh");
  const Work a = copy_of(t, "factors", x);
  const Work b = right_side(t, a, y);
  const Work diagonal = room_for(t, "diagonal", a.columns, index(1), a.storage->capacity);
  const Work coefficients = room_for(t, "coefficients", a.columns, b.columns,
                                     b.columns->is_constant(1) ? a.storage->capacity : nullptr);
  const Expr rank = outcome(t, Type::kInteger, "factorize_orthogonally",
                            {a.where(), a.rows, a.columns,
                             convert(as_scalar(t, tolerance), Type::kDouble), diagonal.where()});
  t.run(procedure("cudr::linear::fit"),
        {a.where(), a.rows, a.columns, diagonal.where(), b.where(), b.columns, coefficients.where(),
         boolean(wants_residuals)});
  return {coefficients, b, rank};
}

Expr has_full_rank(const Fit& fit) {
  return equal(convert(fit.rank, Type::kIndex), fit.coefficients.rows);
}

Value qr_solve(Translator& t, Values& x) {
  const Fit fit = least_squares(t, x[0], x[1], x[2], false);
  t.expect(at_most(fit.coefficients.rows, fit.residuals.rows),
           "there are more unknowns than equations");
  t.require_of_iteration(has_full_rank(fit), "singular matrix 'a' in solve");
  return solution(t, fit.coefficients, x[0], x[1], {});
}

// lm.fit() calls columns x1, x2 and so on if they have no names.
Value named_coefficients(Translator& t, const Fit& fit, const Value& x) {
  const Value plain = as_result(t, fit.coefficients, false);
  if (const Value names = labels_along(x, 1); names.is_given()) return with_labels(plain, {names});
  const Expr count = t.specialized(fit.coefficients.rows, kMostNamedColumns);
  if (!count->is_constant()) return with_unknown_labels(t, plain);
  Value named = plain;
  if (!named.is_scalar()) named.length = count;
  for (int k = 1; k <= static_cast<int>(count->value); ++k) named.names.push_back(concat("x", k));
  return named;
}

// The bare form is .lm.fit().
Lower linear_model(bool is_bare) {
  return [is_bare](Translator& t, Values& x) {
    if (x[0].dims.size() != 2 || !x[1].dims.empty())
      t.refuse("`x` must be a matrix and `y` a plain vector; use drop() on `y`");
    if (!is_bare && (x[2].is_given() || x[3].is_given()))
      t.refuse("it takes no `offset` or `method`; take the offset from `y`");
    const Value y = reusable(t, as_data(t, x[1]));
    const Fit fit = least_squares(t, x[0], y, x.back(), true);
    const Value residuals = with_labels(as_result(t, fit.residuals, false), {names_of(t, y)});
    if (is_bare) {
      t.expect(has_full_rank(fit),
               "the matrix lacks full rank, so the coefficients are pivoted; use lm.fit()");
      return partial_list(".lm.fit", {{"coefficients", as_result(t, fit.coefficients, false)},
                                      {"residuals", residuals},
                                      {"rank", scalar_value(fit.rank)}});
    }
    t.expect(less(constant(Type::kInteger, 0), fit.rank), "the matrix is all zeros");
    Value fitted = lower(t, "-", {y, residuals});
    if (!fitted.sources.empty()) fitted = materialize(t, fitted, "fitted", fitted.type);
    const Expr freedom = minus(convert(fit.residuals.rows, Type::kInteger), fit.rank);
    return partial_list("lm.fit", {{"coefficients", named_coefficients(t, fit, x[0])},
                                   {"residuals", residuals},
                                   {"rank", scalar_value(fit.rank)},
                                   {"fitted.values", fitted},
                                   {"df.residual", scalar_value(t.let(freedom))}});
  };
}

Value eigen(Translator& t, Values& x) {
  t.include("cudr/linear/eigen.cuh");
  // A second derivative is refused, since it then has to pass through the procedure.
  const bool is_smooth = t.derivative_order() == 1;
  const Work a = square_copy(t, is_smooth ? lower(t, "without_derivative", {x[0]}) : x[0]);
  t.expect(x[1].is_given() ? as_flag(t, x[1])
                           : outcome(t, Type::kBool, "is_symmetric", {a.where(), a.rows}),
           "the matrix is not symmetric");
  const Expr only_values = as_flag(t, x[2]);
  if (!only_values->is_constant()) t.refuse("`only.values` varies between iterations");
  const bool wants_vectors = only_values->value == 0;
  const Work values = room_for(t, "values", a.rows, index(1), a.storage->capacity);
  const bool needs_vectors = wants_vectors || is_smooth;
  const Work vectors =
      needs_vectors ? room_for(t, "vectors", a.rows, a.rows, a.storage->capacity) : a;
  t.run(procedure("cudr::linear::eigen"),
        {a.where(), a.rows, values.where(), vectors.where(), boolean(needs_vectors)});
  Values parts = {as_result(t, values, false),
                  needs_vectors ? as_result(t, vectors, true) : value_of(Kind::kNull)};
  if (is_smooth) {
    parts =
        t.call_definition("eigen_to_first_order", {square_matrix_of(t, x[0]), parts[0], parts[1],
                                                   scalar_value(boolean(x[1].is_given())),
                                                   scalar_value(boolean(wants_vectors))})
            .fields;
  }
  return partial_list("eigen", {{"values", parts[0]}, {"vectors", parts[1]}});
}

// The rules in this file work out their own labels.
Builtin in_thread(const char* name, const char* formals, Lower lower) {
  return {name, formals, Role::kInThread, Labels::kNone, std::move(lower)};
}

// Outside loops, NVIDIA's libraries do the work.
Builtin factorization(Builtin row, const char* definition) {
  row.uses_libraries = true;
  return defined_whole(std::move(row), definition);
}

Builtin factorization(const char* name, const char* formals, Lower lower, const char* definition) {
  return factorization(in_thread(name, formals, std::move(lower)), definition);
}

const Rows kRows = {
    factorization("solve", "a, b?, tol = 2.220446049250313e-16", solve, "whole_solve"),
    factorization("det", "x", det, "whole_det"),
    factorization("determinant", "x, logarithm = TRUE", determinant, "whole_determinant"),
    factorization("chol", "x", chol, "whole_chol"),
    factorization("chol2inv", "x", chol2inv, "whole_chol2inv"),
    factorization("backsolve", "r, x, k?, upper.tri = TRUE, transpose = FALSE", triangular_solve,
                  "whole_backsolve"),
    factorization("forwardsolve", "l, x, k?, upper.tri = FALSE, transpose = FALSE",
                  triangular_solve, "whole_forwardsolve"),
    factorization("qr.solve", "a, b?, tol = 1e-7", qr_solve, "whole_qr_solve"),
    factorization("eigen", "x, symmetric?, only.values = FALSE", eigen, "whole_eigen"),
    factorization(loop_macro("qr", "macro_qr"), "whole_qr"),
    factorization(loop_macro("svd", "macro_svd"), "whole_svd"),
    factorization(loop_macro("prcomp", "macro_prcomp"), "whole_prcomp"),
    factorization("lm.fit", "x, y, offset = NULL, method?, tol = 1e-7", linear_model(false),
                  "whole_lm_fit"),
    factorization(".lm.fit", "x, y, tol = 1e-7", linear_model(true), "whole_bare_fit"),
    macro("mahalanobis", "macro_mahalanobis"),
    search_macro("optimize", "macro_optimize"),
    search_macro("uniroot", "macro_uniroot"),
};

}  // namespace
}  // namespace cudr::compiler
