// Products and margins that one thread for each element of the result would do badly: those that
// reread much, those with a few long sums, and those whose threads would not read side by side.
// The rest stay lazy, and fuse.

#include "algorithm/matrix.h"
#include "array/transfer.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/whole_rules.h"
#include "compiler/plan/whole_summaries.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using algorithm::Factor;

// A thread sums this many terms quickly, however they lie in memory.
constexpr Count kShortSum = 16;
// With no more rows or columns than this, the other factor is read only a few times.
constexpr Count kSkinny = 4;
// This many threads, each with a sum of its own, keep a GPU busy.
constexpr Count kManySums = 32768;
// A thread can keep a row of this many doubles in registers.
constexpr Count kWidestRow = 64;

// A factor before its elements are computed. A vector counts as a column.
struct Operand {
  Item item;
  Factor factor;
};

bool is_matrix(const Object& x) { return x.shape.dim.size() == 2; }

Operand operand_of(Item x, bool transposed) {
  while (x->is_pending() && x->call.row->name == "t" && is_matrix(*x->call.items[0])) {
    x = x->call.items[0];
    transposed = !transposed;
  }
  if (!is_matrix(*x)) return {x, {nullptr, static_cast<Count>(x->shape.length), 1, transposed}};
  return {x, {nullptr, x->shape.dim[0], x->shape.dim[1], transposed}};
}

bool sums_well_by_threads(const Factor& a, Count sums) {
  return a.width() <= kShortSum || (!a.transposed && (sums >= kManySums || sums >= 16 * a.width()));
}

bool should_fuse(const Factor& a, const Factor& b) {
  if (a.width() <= kSkinny) return true;
  const Count sums = a.height() * b.width();
  return std::min(a.height(), b.width()) <= kSkinny && sums_well_by_threads(a, sums);
}

Type real_type(const Object& x, const Object& y) {
  return std::max(x.type, y.type) == Type::kFloat ? Type::kFloat : Type::kDouble;
}

// Computes `weights`, and for each warp of 32 rows their part of crossprod(matrix, weights).
void weigh_rows(Translator& t, const Value& weights, const Value& matrix, Count width) {
  const Expr& rows = matrix.dims[0];
  const Expr& columns = matrix.dims[1];
  t.assume(equal(columns, index(static_cast<double>(width))));
  const Expr warps = t.let(quotient(plus(rows, index(31)), index(32)), "warps");
  Kernel& kernel = t.kernel();
  kernel.name = "weigh_rows";
  kernel.result = &t.new_storage("result", weights.type, Storage::Space::kOutput, weights.length);
  kernel.result->dims = weights.dims;
  kernel.side_result =
      &t.new_storage("sums", weights.type, Storage::Space::kOutput, times(warps, columns));
  t.include("cudr/weighted_rows.cuh");
  const Expr k = t.spread(times(warps, index(32)));
  const Expr row = t.declare_object(
      "row", concat("cudr::WeightedRow<", cuda_name(weights.type), ", ", width, ">"));
  const Variable& weight = t.declare("weight", constant(weights.type, 0));
  t.when(less(k, rows), [&] {
    t.run(method("load"), {row, address(*matrix.storage), k, rows, columns});
    const Expr position = t.let_between(k, index(0), minus(rows, index(1)));
    t.assign(weight, weights.at(position));
    t.store(*kernel.result, position, read(weight));
  });
  t.run(method("sum"), {row, read(weight), address(*kernel.side_result), k, warps});
}

// A model's gradient, crossprod(x, f(x %*% b)), with one reading of x. Null for other products.
ArrayPtr gradient(const Operand& a, const Operand& b) {
  const Factor& x = a.factor;
  if (!x.transposed || x.rows < kManySums || x.columns > kWidestRow || b.factor.width() != 1 ||
      !b.item->is_pending() || a.item->is_pending() || !is_matrix(*a.item) ||
      !is_real(a.item->type) || a.item->type != b.item->type) {
    return nullptr;
  }
  const ArrayPtr sums = compute_with(*b.item, a.item, "g",
                                     [&](Translator& t, const Value& weights, const Value& matrix) {
                                       weigh_rows(t, weights, matrix, x.columns);
                                     });
  if (sums == nullptr) return nullptr;
  const Factor parts{sums.get(), algorithm::length_of(*sums) / x.columns, x.columns, true};
  return algorithm::row_sums(current_stream(), parts)
      ->seen_as(sums->element_type(), Shape::with_dim({static_cast<int>(x.columns), 1}));
}

ArrayPtr multiply(Operand a, Operand b) {
  if (ArrayPtr result = gradient(a, b)) return result;
  const Type type = real_type(*a.item, *b.item);
  const ArrayPtr left = as_type(a.item, type);
  const ArrayPtr right = a.item == b.item ? left : as_type(b.item, type);
  a.factor.array = left.get();
  b.factor.array = right.get();
  return algorithm::multiply(current_stream(), a.factor, b.factor);
}

template <bool kTransposeX, bool kTransposeY>
Offer product(const Call& call) {
  Items x = call.matched();
  if (x.empty()) return nullptr;
  if ((kTransposeX || kTransposeY) && (x[1] == nullptr || x[1]->is_null())) x[1] = x[0];
  for (const Item& item : x) {
    if (!item->is_data || item->is_factor || item->shape.dim.size() > 2) return nullptr;
  }
  if (kTransposeY && !is_matrix(*x[1])) return nullptr;
  const Operand a = operand_of(x[0], kTransposeX || !is_matrix(*x[0]));
  const Operand b = operand_of(x[1], kTransposeY);
  if (a.factor.width() != b.factor.height() || should_fuse(a.factor, b.factor)) return nullptr;
  const auto cells = static_cast<std::size_t>(a.factor.height() * b.factor.width());
  if (!suits_device(x[0]) && !suits_device(x[1]) && cells < smallest_large()) {
    return Offer::Left::kAsTrivial;
  }
  const Item result = from_array(multiply(a, b));
  copy_labels(call, *result);
  return done_on_device(call, "a matrix product with a kernel of its own", result);
}

Item line_sums(const Item& x, Factor lines) {
  const ArrayPtr array = as_type(x, real_type(*x, *x));
  lines.array = array.get();
  return from_array(algorithm::row_sums(current_stream(), lines));
}

template <bool kOfColumns, bool kIsMean>
Offer margin(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !suits_device(x[0]) || !is_matrix(*x[0])) return nullptr;
  const auto skip_na = flag_or(x[1], false);
  const Factor lines{nullptr, x[0]->shape.dim[0], x[0]->shape.dim[1], kOfColumns};
  if (!skip_na || sums_well_by_threads(lines, lines.height())) return nullptr;
  const Item is_na = *skip_na ? apply("is.na", {x[0]}) : nullptr;
  Item result = line_sums(
      *skip_na ? apply("ifelse", {is_na, from_number(Type::kDouble, 0), x[0]}) : x[0], lines);
  if (kIsMean) {
    const Item all = from_number(Type::kDouble, static_cast<double>(lines.width()));
    result = apply("/", {result, *skip_na ? line_sums(apply("!", {is_na}), lines) : all});
  }
  copy_labels(call, *result);
  return done_on_device(call, "each sum is shared among many threads", result);
}

// apply() of a summary to each row or column. The hand-over makes a loop of what this leaves.
Offer summarize_lines(const Call& call) {
  const Items x = call.matched();
  const Offer left = Offer::Left::kUnable;
  if (x.empty() || !suits_device(x[0]) || !is_matrix(*x[0])) return left;
  const Builtin* summary = row_of(x[2]->r);
  const double axis = scalar_or(x[1], 0).value_or(0);
  const bool has_other_options = x.size() > 4 && call.tags.back() != "na.rm";
  if (summary == nullptr || summary->role != Role::kSummary || x.size() > 5 || has_other_options ||
      (axis != 1 && axis != 2) || !has_fixed_type(*summary, x[0]->type, x.size() > 4) ||
      has_users_method(*summary, x[2]->r, call.environment)) {
    return left;
  }
  const Factor lines{nullptr, x[0]->shape.dim[0], x[0]->shape.dim[1], axis == 2};
  if (x[3] == nullptr && x.size() == 4 && is_real(x[0]->type)) {
    if (summary->name == "sum")
      return apply({&builtin_named(axis == 1 ? "rowSums" : "colSums"), {x[0]}, {""}, call.code});
    if (summary->name == "mean")
      return apply({&builtin_named(axis == 1 ? "rowMeans" : "colMeans"), {x[0]}, {""}, call.code});
  }
  // A thread takes a whole line.
  if (lines.width() > kManySums) return left;
  const Item result = offer_fused(call).result;
  if (result == nullptr) return left;
  set_labels(*result, 0, labels_of(*x[0], axis == 1 ? 0 : 1));
  return result;
}

const WholeArrayRules kRules = {
    {"apply", summarize_lines},          {"%*%", product<false, false>},
    {"crossprod", product<true, false>}, {"tcrossprod", product<false, true>},
    {"rowSums", margin<false, false>},   {"rowMeans", margin<false, true>},
    {"colSums", margin<true, false>},    {"colMeans", margin<true, true>},
};

}  // namespace
}  // namespace cudr::compiler
