// aperm()

#include <algorithm>
#include <tuple>

#include "compiler/translate/subscripts.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

// For each axis of the result, that of the array, from 0.
std::vector<std::size_t> order_of_axes(Translator& t, const Value& given, std::size_t rank) {
  std::vector<std::size_t> order;
  if (given.is_given() &&
      !t.assume(equal(as_data(t, given).length, index(static_cast<double>(rank)))))
    t.refuse("`perm` must have a number for each axis");
  for (std::size_t k = 0; k < rank; ++k) {
    const Expr axis = given.is_given() ? given.at(index(static_cast<double>(k)))
                                       : index(static_cast<double>(rank - k));
    if (!axis->is_constant() || !(axis->value >= 1 && axis->value <= static_cast<double>(rank)))
      t.refuse("`perm` must be written out, as in c(2, 1, 3)");
    const std::size_t place = static_cast<std::size_t>(axis->value) - 1;
    if (std::count(order.begin(), order.end(), place) != 0) t.refuse("`perm` names an axis twice");
    order.push_back(place);
  }
  return order;
}

Value permute(Translator& t, Values& x) {
  const Value array = as_data(t, x[0]);
  if (array.dims.empty()) t.refuse("its operand must be an array");
  const std::vector<std::size_t> order = order_of_axes(t, x[1], array.dims.size());
  Exprs dims;
  Values labels;
  for (const std::size_t axis : order) {
    dims.push_back(array.dims[axis]);
    labels.push_back(labels_along(array, axis));
  }
  const auto element = [&t, array, order](Expr rest) {
    Exprs along(order.size());
    for (std::size_t k = 0; k + 1 < order.size(); ++k)
      std::tie(along[order[k]], rest) = split_position(t, Expr(rest), array.dims[order[k]]);
    along[order.back()] = rest;
    Expr position = along.back();
    for (std::size_t axis = along.size() - 1; axis-- > 0;)
      position = offset(along[axis], array.dims[axis], position);
    return array.at(position);
  };
  const Value cells =
      array.is_scalar() ? array : vector_value(t, array.type, array.length, element, {array});
  return with_labels(with_dims(t, cells, dims), labels);
}

const Rows kRows = {{"aperm", "a, perm = NULL", Role::kRearranging, Labels::kUnknown, permute}};
const ComplexRules kForComplexToo({"aperm"}, nullptr);

}  // namespace
}  // namespace cudr::compiler
