// A rule that gives null has no case for its arguments. Matrix then makes the call, and words any
// error.

#include "compiler/plan/matrix_rules.h"

#include <algorithm>
#include <map>

#include "array/transfer.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/sparse_layouts.h"
#include "compiler/plan/whole_rules.h"

namespace cudr::compiler {
namespace {

using algorithm::SparseLines;

constexpr const char* kHow = "a kernel for sparse matrices";

// A plain vector over an array that others may hold.
Item slot_over(const ArrayPtr& array) {
  Item item = from_array(array);
  item->is_borrowed = true;
  item->shape = Shape(array->length());
  return item;
}

ArrayPtr as_doubles(const Item& x) { return as_type(x, Type::kDouble); }

bool is_worthwhile(const Item& x) {
  const auto parts = parts_of(x);
  return parts && suits_device(parts->values);
}

Item done_for(const Call& call, const MatrixParts& sparse, const Item& result) {
  done_on_device(call, kHow, sparse.values);
  return result;
}

// The matrix that the call's only argument is, if it has that class.
std::optional<MatrixParts> sole_operand(const Call& call, std::string_view matrix_class) {
  if (call.items.size() != 1 || (!call.tags[0].empty() && call.tags[0] != "x")) return std::nullopt;
  auto parts = parts_of(call.items[0]);
  return parts && parts->matrix_class == matrix_class ? parts : std::nullopt;
}

Offer scaled(const Call& call, const MatrixParts& x, const MatrixParts& y) {
  const bool scales_columns = x.is_sparse();
  MatrixParts result = scales_columns ? x : y;
  const auto columns = lines_of(result, false);
  if (!columns) return nullptr;
  const ArrayPtr factors = to_array((scales_columns ? y : x).values);
  const Item spread =
      slot_over(spread_over_entries(current_stream(), *columns, *factors, scales_columns));
  result.values = apply("*", {result.values, spread});
  result.row_names = x.row_names;
  result.column_names = y.column_names;
  return done_for(call, result, matrix_object(result));
}

template <bool kTransposeX, bool kTransposeY>
Offer product(const Call& call) {
  const Items given = call.matched();
  if (given.empty() || given[1] == nullptr) return nullptr;
  const auto x = parts_of(given[0]);
  const auto y = parts_of(given[1]);
  if (!x || !y || x->is_sparse() == y->is_sparse()) return nullptr;
  const MatrixParts& sparse = x->is_sparse() ? *x : *y;
  const MatrixParts& dense = x->is_sparse() ? *y : *x;
  // Matrix has rules of its own for which way these are turned.
  if (dense.is_vector && (kTransposeY || dense.rows == 1)) return nullptr;
  const bool flips_x = kTransposeX || x->is_vector;
  const MatrixParts a = flips_x ? x->flipped() : *x;
  const MatrixParts b = kTransposeY ? y->flipped() : *y;
  if (a.columns != b.rows) return nullptr;
  if (dense.matrix_class == kDiagonalClass)
    return kTransposeX || kTransposeY ? nullptr : scaled(call, a, b);
  // With the sparse factor on the right, the kernel finds the product's transpose.
  const bool is_on_left = x->is_sparse();
  const auto lines = lines_of(sparse, is_on_left ? !kTransposeX : kTransposeY);
  if (!lines) return nullptr;
  const ArrayPtr values = as_doubles(dense.values);
  const algorithm::Factor factor{values.get(), dense.rows, dense.columns,
                                 is_on_left ? kTransposeY : !flips_x};
  const Item result = slot_over(multiply_lines(current_stream(), *lines, factor, !is_on_left));
  return done_for(
      call, sparse,
      matrix_object({kDenseClass, false, a.rows, b.columns, a.row_names, b.column_names, result}));
}

template <bool kOfRows, bool kIsMean>
Offer margin(const Call& call) {
  const Items given = call.matched();
  const auto x = given.empty() ? std::nullopt : parts_of(given[0]);
  const auto skip_na = x ? flag_or(given[1], false) : std::nullopt;
  if (!skip_na) return nullptr;
  if (x->matrix_class == kDenseClass) {
    const Call plain{call.row,
                     {plain_matrix(*x), from_number(Type::kLogical, *skip_na ? 1 : 0)},
                     {"", ""},
                     call.code,
                     call.environment};
    return offer(plain);
  }
  const auto lines = x->is_sparse() ? lines_of(*x, kOfRows) : std::nullopt;
  if (!lines) return nullptr;
  const auto sums_of = [&](const Item& values) {
    const SparseLines changed{lines->line_length, lines->starts, lines->places, as_doubles(values)};
    return from_array(sum_lines(current_stream(), changed));
  };
  const Item values = slot_over(lines->values);
  const Item is_na = *skip_na ? apply("is.na", {values}) : nullptr;
  Item result =
      sums_of(*skip_na ? apply("ifelse", {is_na, from_number(Type::kDouble, 0), values}) : values);
  if (kIsMean) {
    const Item all = from_number(Type::kDouble, static_cast<double>(lines->line_length));
    result = apply("/", {result, *skip_na ? apply("-", {all, sums_of(is_na)}) : all});
  }
  set_labels(*result, 0, kOfRows ? x->row_names : x->column_names);
  return done_for(call, *x, result);
}

Offer transpose(const Call& call) {
  if (const auto dense = sole_operand(call, kDenseClass)) {
    MatrixParts result = dense->flipped();
    result.values = slot_over(algorithm::transpose(current_stream(), *to_array(dense->values),
                                                   dense->rows, dense->columns));
    return matrix_object(result);
  }
  const auto x = sole_operand(call, kSparseClass);
  const auto rows = x ? lines_of(*x, true) : std::nullopt;
  if (!rows) return nullptr;
  MatrixParts result = x->flipped();
  result.column_starts = slot_over(rows->starts);
  result.row_numbers = slot_over(rows->places);
  result.values = slot_over(rows->values);
  return done_for(call, *x, matrix_object(result));
}

Offer dense_values(const Call& call) {
  const auto x = sole_operand(call, kDenseClass);
  return x ? x->values : nullptr;
}

Offer dense_matrix(const Call& call) {
  const auto x = sole_operand(call, kDenseClass);
  return x ? plain_matrix(*x) : nullptr;
}

Offer dropped(const Call& call) {
  const auto x = sole_operand(call, kDenseClass);
  if (!x) return nullptr;
  return x->rows > 1 && x->columns > 1 ? call.items[0] : apply("drop", {plain_matrix(*x)});
}

// x[, j]
Offer column(const Call& call) {
  const auto x = call.items.size() == 3 ? parts_of(call.items[0]) : std::nullopt;
  if (!x || x->matrix_class != kDenseClass || x->rows == 1 || !join(call.tags, "").empty() ||
      !call.items[1]->is_absent() || !call.items[2]->is_scalar() || call.items[2]->is_factor) {
    return nullptr;
  }
  const double j = call.items[2]->value;
  if (call.items[2]->type == Type::kLogical || !(j >= 1 && j <= x->columns)) return nullptr;
  const Item result =
      slot_over(to_array(x->values)->view((static_cast<std::size_t>(j) - 1) * x->rows, x->rows));
  set_labels(*result, 0, x->row_names);
  return result;
}

Offer summary(const Call& call) {
  auto x = sole_operand(call, kDenseClass);
  if (!x && call.row->name == "sum") x = sole_operand(call, kSparseClass);
  return x ? offer({call.row, {x->values}, {""}, call.code, call.environment}) : nullptr;
}

// A function of a sparse matrix that leaves its zeros alone, as a product with one number, or with
// one for each row, does.
Offer on_entries(const Call& call, const MatrixParts& sparse, std::size_t place) {
  const std::string& name = call.row->name;
  Call plain = call;
  plain.items[place] = sparse.values;
  if (call.items.size() == 1) {
    if (name != "-" && name != "abs") return nullptr;
  } else {
    Item& other = plain.items[1 - place];
    const auto factors = parts_of(other);
    if (!factors || !factors->is_vector || other->has_labels() ||
        other->attributes.get() != R_NilValue ||
        (factors->rows != 1 && (factors->rows != sparse.rows || name == "^")) ||
        (name != "*" && (place != 0 || (name != "/" && name != "^")))) {
      return nullptr;
    }
    const Item zero = from_number(Type::kDouble, 0);
    if (apply("all", {apply("==", {apply(name, {zero, other}), zero})})->value != 1) return nullptr;
    const auto columns = lines_of(sparse, false);
    if (!columns) return nullptr;
    if (factors->rows > 1)
      other = slot_over(spread_over_entries(current_stream(), *columns, *as_doubles(other), false));
  }
  const Offer values = offer(plain);
  if (values.result == nullptr) return values;
  MatrixParts result = sparse;
  result.values = values.result;
  return matrix_object(result);
}

// A function of dense matrices of one shape, and of plain vectors that fit them.
Offer elementwise(const Call& call) {
  if (call.items.size() > 2 || !join(call.tags, "").empty()) return nullptr;
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    const auto parts = parts_of(call.items[k]);
    if (parts && parts->is_sparse()) return on_entries(call, *parts, k);
  }
  std::optional<MatrixParts> result;
  std::vector<MatrixParts> operands;
  for (const Item& item : call.items) {
    const auto parts = parts_of(item);
    if (!parts || item->attributes.get() != R_NilValue || item->has_labels()) return nullptr;
    if (parts->matrix_class != (parts->is_vector ? "" : kDenseClass)) return nullptr;
    operands.push_back(*parts);
    if (!parts->is_vector && !result) result = parts;
  }
  if (!result) return nullptr;
  Call plain = call;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const MatrixParts& x = operands[k];
    const bool fits =
        x.is_vector ? x.rows == 1 || x.rows == result->rows || x.size() == result->size()
                    : x.rows == result->rows && x.columns == result->columns &&
                          (!x.has_names() || (x.row_names.get() == result->row_names.get() &&
                                              x.column_names.get() == result->column_names.get()));
    if (!fits) return nullptr;
    plain.items[k] = x.values;
  }
  const Offer values = offer(plain);
  if (values.result == nullptr) return values;
  result->values = values.result;
  return result->values->type == Type::kDouble ? matrix_object(*result) : nullptr;
}

// The package's own function keeps only the values of `x`, too.
Offer diagonal(const Call& call) {
  const auto x =
      call.tags == std::vector<std::string>{"x"} ? parts_of(call.items[0]) : std::nullopt;
  if (!x || !x->is_vector || x->rows == 1 || x->values->type == Type::kLogical) return only_moved();
  const Item values = slot_over(as_doubles(x->values));
  return matrix_object({kDiagonalClass, false, x->rows, x->rows, {}, {}, values});
}

const std::map<std::string_view, Offer (*)(const Call&)> kRules = {
    {"%*%", product<false, false>},
    {"crossprod", product<true, false>},
    {"tcrossprod", product<false, true>},
    {"rowSums", margin<true, false>},
    {"rowMeans", margin<true, true>},
    {"colSums", margin<false, false>},
    {"colMeans", margin<false, true>},
    {"t", transpose},
    {"Diagonal", diagonal},
    {"as.vector", dense_values},
    {"as.double", dense_values},
    {"as.matrix", dense_matrix},
    {"drop", dropped},
    {"[", column},
    {"sum", summary},
    {"max", summary},
    {"min", summary},
    {"+", elementwise},
    {"-", elementwise},
    {"*", elementwise},
    {"/", elementwise},
    {"^", elementwise},
    {"abs", elementwise},
    {"exp", elementwise},
    {"tanh", elementwise},
};

}  // namespace

bool has_matrix_rule(std::string_view name) { return kRules.count(name) != 0; }

Offer offer_for_matrix(std::string_view name, const Call& call) {
  Offer outcome;
  if (std::any_of(call.items.begin(), call.items.end(), is_worthwhile))
    outcome = kRules.at(name)(call);
  if (outcome.is_decided()) return outcome;
  return name == "Diagonal"
             ? only_moved()
             : unable(
                   "the device has no rule for these operands of the package Matrix; "
                   "?\"gpu-statistics\" lists the forms that it takes");
}

}  // namespace cudr::compiler
