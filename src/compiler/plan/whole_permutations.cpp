// array() and aperm() outside loops. A kernel is specialised on the rank and the permutation.

#include <algorithm>
#include <numeric>

#include "compiler/plan/labels.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/whole_rules.h"

namespace cudr::compiler {
namespace {

// The operands are the array, and then the axes one by one.
const Builtin kByAxes("aperm", "a, ...", Role::kRearranging, Labels::kNone,
                      [](Translator& t, Values& x) {
                        return lower(t, "aperm", {x[0], concatenate(t, {x.begin() + 1, x.end()})});
                      });

Offer permute(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !x[0]->is_data || x[0]->is_factor) return nullptr;
  const Object& array = *x[0];
  if (array.in_r) return only_moved();
  std::vector<double> axes(array.shape.dim.size());
  std::iota(axes.rbegin(), axes.rend(), 1);
  std::vector<double> order = axes;
  if (x[1] != nullptr && !x[1]->is_null()) {
    const bool is_numbers = x[1]->type == Type::kInteger || x[1]->type == Type::kDouble;
    if (!is_numbers || x[1]->shape.length != axes.size()) return nullptr;
    to_r(x[1]);
    for (std::size_t k = 0; k < axes.size(); ++k) order[k] = element_in_r(*x[1], k);
  }
  // R words the error.
  if (axes.empty() || !std::is_permutation(axes.begin(), axes.end(), order.begin()))
    return Offer::Left::kAsTrivial;
  if (Rf_getAttrib(array.shape.dimnames, R_NamesSymbol) != R_NilValue)
    return unable(
        "the device does not carry the titles of its dimnames; remove them with unname()");
  Call by_axes{
      &kByAxes, {x[0]}, std::vector<std::string>(axes.size() + 1), call.code, call.environment};
  for (const double axis : order) {
    by_axes.items.push_back(from_number(Type::kInteger, axis));
    by_axes.items.back()->is_literal = true;
  }
  const Item result = pending_call(by_axes);
  if (result == nullptr) return nullptr;
  for (std::size_t k = 0; k < order.size(); ++k)
    set_labels(*result, k, labels_of(array, static_cast<std::size_t>(order[k]) - 1));
  workload.add(result->shape.length);
  return result;
}

// The operands are the data, and then the extents one by one.
const Builtin kByExtents(
    "array", "data, ...", Role::kRearranging, Labels::kNone, [](Translator& t, Values& x) {
      return lower(t, "array", {x[0], concatenate(t, {x.begin() + 1, x.end()})});
    });

Offer make_array(const Call& call) {
  constexpr std::size_t kHighestRank = 8;
  const Items x = call.matched();
  if (x.empty() || x[0] == nullptr) return nullptr;
  if (!x[0]->is_data || x[0]->is_factor || x[0]->in_r) return nullptr;
  // A list of dimnames never gets here, so R words the error.
  if (x[2] != nullptr && !x[2]->is_null()) return Offer::Left::kAsTrivial;
  const Object& dim = *x[1];
  if (!dim.is_data || (dim.type != Type::kInteger && dim.type != Type::kDouble) || dim.is_factor ||
      dim.has_labels() || dim.shape.length < 2 || dim.shape.length > kHighestRank) {
    return nullptr;
  }
  to_r(x[1]);
  Call by_extents{&kByExtents,
                  {x[0]},
                  std::vector<std::string>(dim.shape.length + 1),
                  call.code,
                  call.environment};
  for (std::size_t k = 0; k < dim.shape.length; ++k) {
    const double extent = element_in_r(dim, k);
    // R words the error, or makes an empty array.
    if (!(extent >= 1 && extent <= kLargestInteger)) return Offer::Left::kAsTrivial;
    by_extents.items.push_back(from_number(Type::kInteger, extent));
  }
  const Item result = pending_call(by_extents);
  if (result != nullptr) workload.add(result->shape.length);
  return result;
}

const WholeArrayRules kRules = {{"aperm", permute}, {"array", make_array}};

}  // namespace
}  // namespace cudr::compiler
