#include "compiler/plan/whole_rules.h"

#include "array/transfer.h"
#include "compiler/plan/launch.h"

namespace cudr::compiler {

bool suits_device(const Item& x) {
  return x != nullptr && x->is_data && !x->is_factor && x->shape.length > 0 &&
         (!x->in_r || x->shape.length >= smallest_large());
}

Item unlabelled(const Item& x) {
  Item bare = from_array(to_array(x));
  bare->is_borrowed = true;
  bare->shape = x->shape.dim.empty() ? Shape(x->shape.length) : Shape::with_dim(x->shape.dim);
  return bare;
}

ArrayPtr as_type(const Item& x, Type type) {
  const ArrayPtr& array = to_array(x);
  return x->type == type ? array : cast(*array, element_type_of(type), current_stream(), "x");
}

std::optional<double> scalar_or(const Item& x, double fallback) {
  if (x == nullptr) return fallback;
  return x->is_scalar() && !x->is_factor ? std::optional(x->value) : std::nullopt;
}

std::optional<bool> flag_or(const Item& x, bool fallback) {
  const std::optional<double> value = scalar_or(x, fallback ? 1 : 0);
  if (!value || ISNAN(*value) || (x != nullptr && x->type != Type::kLogical)) return std::nullopt;
  return *value != 0;
}

Item done_on_device(const Call& call, const char* how, Item result) {
  note_call(call, "device", how);
  std::size_t longest = result->shape.length;
  for (const Item& item : call.items) longest = std::max(longest, item->shape.length);
  workload.add(longest);
  return result;
}

}  // namespace cudr::compiler
