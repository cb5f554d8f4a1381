#include "compiler/plan/precision.h"

#include <algorithm>

#include "compiler/plan/fusion.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/uploads.h"
#include "compiler/translate/precision.h"

namespace cudr::compiler {
namespace {

bool makes_whole_numbers(const Call& call);

bool holds_whole_numbers(const Item& x) {
  if (!x->is_data || is_whole(x->type)) return true;
  if (x->is_scalar()) return x->value == std::trunc(x->value);
  return x->type == Type::kDouble && x->is_pending() && makes_whole_numbers(x->call);
}

bool makes_whole_numbers(const Call& call) {
  return rounding_of(*call.row) == Rounding::kUnlessWhole &&
         std::all_of(call.items.begin(), call.items.end(), holds_whole_numbers);
}

// An R vector is rounded on its way, which halves the transfer.
Item rounded(const Item& x) {
  if (!x->in_r || x->type != Type::kDouble) return apply("as_single", {x});
  auto copy = std::make_shared<Object>(*x);
  copy->type = Type::kFloat;
  copy->array = uploaded(*copy);
  copy->is_borrowed = true;
  copy->in_r = copy->is_constant = false;
  copy->r = {};
  copy->call = {};
  copy->facts = {};
  return copy;
}

}  // namespace

bool computes_in_single = false;

Call in_single(Call call) {
  if (parent_environment(call.environment) == cudr_namespace()) return call;
  if (call.row->name == "[") require_exact_subscripts(call.items, call.items.size());
  call.row = &sampler_in_single(*call.row);
  const auto is_large = [](const Object& x) {
    return x.is_vector() && !x.is_device_number() &&
           (!x.in_r || x.shape.length >= smallest_large());
  };
  const auto is_odd = [](const Object& x) {
    return x.type == Type::kComplex || x.is_factor || x.masked != nullptr ||
           (x.is_data && x.shape.length == 0);
  };
  if (rounding_of(*call.row) == Rounding::kNever || !any_item(call, is_large) ||
      any_item(call, is_odd) || makes_whole_numbers(call)) {
    return call;
  }
  for (Item& x : call.items) {
    const bool is_wide = x->type == Type::kDouble || x->type == Type::kInteger;
    if (is_wide && x->is_vector() && !x->is_device_number()) x = rounded(x);
  }
  return call;
}

void require_exact_subscripts(const Items& items, std::size_t count) {
  if (!computes_in_single || items.empty() || items[0]->shape.length <= kWholeFloats) return;
  const std::vector<int>& dim = items[0]->shape.dim;
  for (std::size_t k = 1; k < count; ++k) {
    const bool is_short = count == dim.size() + 1 && dim[k - 1] <= kWholeFloats;
    if (items[k]->type == Type::kFloat && !is_short)
      fail(kTranslateError, "The vector is too long for a subscript that was computed in single ",
           "precision, which is exact only up to 16,777,216. Compute the subscript from integers.");
  }
}

}  // namespace cudr::compiler
