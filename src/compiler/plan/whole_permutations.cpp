// aperm() outside loops. Its kernel is specialised on the permutation.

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

const WholeArrayRules kRules = {{"aperm", permute}};

}  // namespace
}  // namespace cudr::compiler
