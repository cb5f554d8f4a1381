// The algorithms as R calls them, with R's rules for types, shapes and names.
#include <cudr/guard.h>

#include <climits>

#include "algorithm/matrix.h"
#include "algorithm/scan.h"
#include "algorithm/sort.h"
#include "array/transfer.h"

namespace cudr::algorithm {
namespace {

// The narrowest of the kernels' four types that holds an array's values.
ElementType working_type(const Array& x) {
  const ElementInfo& info = element_info(x.element_type());
  if (info.kind == ElementKind::kFloat && info.size < sizeof(float)) return ElementType::kFloat32;
  if (info.type == ElementType::kFloat32) return info.type;
  if (info.r_type == ElementType::kInt64 || info.r_type == ElementType::kComplex128) {
    fail(kArgumentError, "The device does not compute with ", info.name,
         " arrays. Convert with gpu_array(x, \"float64\"), or download with gpu_read(x).");
  }
  return info.r_type;
}

ArrayPtr converted(const ArrayPtr& x, ElementType type, Stream& stream) {
  return x->element_type() == type ? x : cast(*x, type, stream, "x");
}

// An array or an R vector, on the device and in its working type.
ArrayPtr operand(SEXP value, const Argument& where, Stream& stream) {
  const Array* array = find_array(value, where);
  const ArrayPtr x = array != nullptr ? array->seen_as(array->element_type(), array->shape())
                                      : upload(value, std::nullopt, stream, where);
  return converted(x, working_type(*x), stream);
}

Stream& stream_for(SEXP value) {
  const Array* array = find_array(value, "x");
  return array != nullptr ? array->stream() : current_stream();
}

SEXP array_cumulate(SEXP values, SEXP operation) {
  Stream& stream = stream_for(values);
  const auto kind = static_cast<Cumulative>(as_integer<int>(operation, "operation", 0, 3));
  ArrayPtr x = operand(values, "x", stream);
  if (kind == Cumulative::kProduct && x->element_type() != ElementType::kFloat32) {
    x = converted(x, ElementType::kFloat64, stream);
  }
  return wrap_array(cumulate(stream, *x, kind));
}
CUDR_EXPORT(array_cumulate);

Missing as_missing(SEXP na_last) {
  const bool is_na = TYPEOF(na_last) == LGLSXP && Rf_xlength(na_last) == 1 &&
                     LOGICAL_ELT(na_last, 0) == NA_LOGICAL;
  if (is_na) return Missing::kDrop;
  return as_bool(na_last, "na.last") ? Missing::kLast : Missing::kFirst;
}

SEXP array_sort(SEXP x, SEXP decreasing, SEXP na_last) {
  Stream& stream = stream_for(x);
  return wrap_array(sort(stream, *operand(x, "x", stream), as_bool(decreasing, "decreasing"),
                         as_missing(na_last)));
}
CUDR_EXPORT(array_sort);

SEXP array_order(SEXP x, SEXP decreasing, SEXP na_last) {
  Stream& stream = stream_for(x);
  return wrap_array(order(stream, *operand(x, "x", stream), as_bool(decreasing, "decreasing"),
                          as_missing(na_last)));
}
CUDR_EXPORT(array_order);

SEXP array_which(SEXP values, SEXP keep_na) {
  Stream& stream = stream_for(values);
  const ArrayPtr mask = operand(values, "x", stream);
  if (mask->element_type() != ElementType::kLogical) {
    fail(kArgumentError, "argument to 'which' is not logical");
  }
  return wrap_array(which(stream, *mask, as_bool(keep_na, "keep_na")));
}
CUDR_EXPORT(array_which);

SEXP array_tabulate(SEXP bin, SEXP bins) {
  Stream& stream = stream_for(bin);
  const ArrayPtr x = converted(operand(bin, "bin", stream), ElementType::kInt32, stream);
  return wrap_array(tabulate(stream, *x, as_integer<int>(bins, "nbins", 0)));
}
CUDR_EXPORT(array_tabulate);

bool is_matrix(const Array& x) { return x.shape().dim.size() == 2; }

// Anything but a matrix starts as a column.
Factor as_factor(const Array& x, bool transposed) {
  if (is_matrix(x)) return {&x, x.shape().dim[0], x.shape().dim[1], transposed};
  if (x.length() > INT_MAX) fail(kArgumentError, "A matrix cannot have ", x.length(), " rows.");
  return {&x, length_of(x), 1, transposed};
}

void lay_flat(Factor& vector) { std::swap(vector.rows, vector.columns); }

// Makes rows of the vectors that R would.
void orient_vectors(Factor& a, Factor& b) {
  const bool a_is_vector = !is_matrix(*a.array);
  const bool b_is_vector = !is_matrix(*b.array);
  if (a_is_vector && !a.transposed && (b_is_vector ? !b.transposed : a.rows == b.height())) {
    lay_flat(a);
  }
  if (b_is_vector && (b.transposed ? !a_is_vector && a.rows == 1 : b.rows != a.width())) {
    lay_flat(b);
  }
}

// Plain R values are weak, as scalars are elsewhere: they do not widen a float32 array.
bool needs_double(SEXP value, const Array& array) {
  return array.element_type() == ElementType::kFloat64 && find_array(value, "x") != nullptr;
}

SEXP array_multiply(SEXP x, SEXP y, SEXP transpose_x, SEXP transpose_y) {
  Stream& stream = stream_for(find_array(x, "x") != nullptr ? x : y);
  ArrayPtr left = operand(x, "x", stream);
  ArrayPtr right = operand(y, "y", stream);
  const bool has_float = left->element_type() == ElementType::kFloat32 ||
                         right->element_type() == ElementType::kFloat32;
  const bool is_single = has_float && !needs_double(x, *left) && !needs_double(y, *right);
  const ElementType type = is_single ? ElementType::kFloat32 : ElementType::kFloat64;
  left = converted(left, type, stream);
  right = converted(right, type, stream);
  Factor a = as_factor(*left, as_bool(transpose_x, "transpose_x"));
  Factor b = as_factor(*right, as_bool(transpose_y, "transpose_y"));
  orient_vectors(a, b);
  if (a.width() != b.height()) fail(kArgumentError, "non-conformable arguments");
  return wrap_array(multiply(stream, a, b));
}
CUDR_EXPORT(array_multiply);

SEXP array_transpose(SEXP values) {
  const Array& x = as_array(values, "x");
  if (x.shape().dim.size() > 2) fail(kArgumentError, "argument is not a matrix");
  const Factor matrix = as_factor(x, true);
  return wrap_array(transpose(x.stream(), x, matrix.rows, matrix.columns));
}
CUDR_EXPORT(array_transpose);

}  // namespace
}  // namespace cudr::algorithm
