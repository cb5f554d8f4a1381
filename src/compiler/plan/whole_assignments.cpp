#include "compiler/plan/whole_assignments.h"

#include <algorithm>

#include "array/transfer.h"
#include "compiler/plan/late_checks.h"
#include "compiler/plan/masks.h"
#include "compiler/plan/overlap.h"
#include "compiler/plan/pass.h"
#include "compiler/plan/replaced.h"
#include "compiler/plan/temporaries.h"
#include "compiler/plan/uploads.h"
#include "compiler/plan/whole_rules.h"

namespace cudr::compiler {
namespace {

// Even an unshared x is held by its temporary and by the call.
constexpr long kUsualHolders = 2;

// x[mask] <- value, where the value is one number or is chosen by the same mask.
Item through_mask(const Call& call) {
  const Item& value = call.items.back();
  Item mask = as_mask(call.items[1], call.items[0]->shape.length);
  if (mask == nullptr) return nullptr;
  if (value->masked == nullptr)
    return value->shape.length == 1 ? replaced(call, {{{}, mask}}, value) : nullptr;
  const Masked chosen = *value->masked;
  if (chosen.values == nullptr || !is_same_value(chosen.mask, mask)) return nullptr;
  mask = chosen.mask;
  if (!is_complete(mask) && !facts_of(mask).is_checked) {
    const bool is_watched = are_warnings_watched();
    // R gives these warnings before the error.
    if (is_watched) give_owed_warnings(value);
    LateChecks* later = LateChecks::if_allowed(is_watched);
    if (later == nullptr && has_na(mask)) return nullptr;
    if (later != nullptr) later->queue(mask, call.code);
    facts_of(mask).is_checked = true;
  }
  return replaced(call, {{{}, mask}}, chosen.values);
}

// What the subscripts of an assignment pick.
struct Target {
  std::vector<Subscript> subscripts;
  // Empty unless each subscript is a run or a mask.
  std::vector<Span> spans;
  std::size_t count = 1;
  bool has_masks = false;
};

// With `keeps_masks`, masks on the device are only among the spans.
std::optional<Target> target_of(const Call& call, bool keeps_masks) {
  const std::size_t rank = call.items.size() - 2;
  const bool is_single = call.items.back()->shape.length == 1;
  Target target;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Item& given = call.items[axis + 1];
    const std::size_t extent = extent_for(*call.items[0], axis, rank);
    std::optional<Subscript> subscript = checked(given, extent);
    const Item mask = subscript ? nullptr : as_mask(given, extent);
    if (mask != nullptr && keeps_masks) {
      target.spans.push_back({{}, mask});
      target.has_masks = true;
      target.count *= extent;
      continue;
    }
    if (mask != nullptr && (is_single || !has_na(mask))) subscript = where_true(mask);
    if (!subscript || !picks_none_twice(given, *subscript)) return std::nullopt;
    if (subscript->runs && subscript->runs->size() == 1)
      target.spans.push_back({subscript->runs->front()});
    target.count *= subscript->count;
    target.subscripts.push_back(std::move(*subscript));
  }
  if (target.spans.size() != rank) target.spans.clear();
  return target.has_masks && target.spans.empty() ? target_of(call, false) : target;
}

bool owns_memory(const Object& x, Type type) {
  return !x.in_r && x.array != nullptr && !x.is_borrowed && x.array.use_count() == 1 &&
         x.array->allocation().weak_from_this().use_count() == 1 &&
         x.array->element_type() == element_type_of(type);
}

// Tries to leave x with no reader that a write to the target would disturb. That may take a
// temporary for the value, which is not worth it where most of x is assigned.
bool make_writable(const Call& call, const Target& target, bool is_most) {
  const Item& x = call.items[0];
  const Item& value = call.items.back();
  const auto is_writable = [&] {
    return is_read_only_by(value, x, kUsualHolders) && !overlaps(value, x, target.subscripts);
  };
  compute_summaries_beneath(call);
  if (is_writable()) return true;
  if (is_most && !target.spans.empty()) return false;
  Temporaries::compute_those([&](const Item& other) {
    return other->shape.length <= x->shape.length / 4 && reads(other, x);
  });
  if (!is_writable() && value->is_pending() && reads(value, x)) compute(*value);
  return is_writable();
}

Item copy_of(const Item& x, Type type) {
  // A copy of a pending value is computed, since another variable may hold the original.
  const ArrayPtr array = is_cheap_in_r(*x) && type == x->type
                             ? to_array(std::make_shared<Object>(*x))
                         : x->in_r && x->array == nullptr && !x->is_pending()
                             ? upload_afresh(*x, type)
                             : cast(*to_array(x), element_type_of(type), current_stream(), "x");
  const Item copy = from_array(array);
  copy->shape = x->shape;
  copy->attributes = x->attributes;
  return copy;
}

// One kernel computes the value and writes it to the memory of x.
Item scatter(const Call& call, const Item& x, const Target& target, bool fits) {
  Call operands = bundle_of({x, call.items.back()}, call.code);
  for (const Subscript& subscript : target.subscripts)
    operands.items.push_back(subscript.positions);
  operands.tags.resize(operands.items.size());
  Pass pass(std::move(operands), 0, WarningTime::kNow);
  const bool is_translated = pass.translate("a", [](Translator& t, Variant&, Values& values) {
    t.whole_assignment(values[0], {values.begin() + 2, values.end()}, values[1]);
  });
  if (!is_translated) return nullptr;
  note_call(call, "device", "a scatter");
  const Storage& storage = *pass.variant().kernel->effects[0].storage;
  return pass
      .run([&](Launch& launch) {
        launch.supply(storage, x->array);
        if (fits) launch.trust();
      })
      .written(storage);
}

Item assign_to(const Call& call, const Target& target, bool may_overwrite) {
  const Item& x = call.items[0];
  const Item& value = call.items.back();
  const Type type = type_after(x->type, value->type);
  if (target.count == 0) return value->shape.length == 1 && type == x->type ? x : nullptr;
  const bool fits = value->shape.length != 0 && target.count % value->shape.length == 0;
  if (value->is_pending() && (!fits || value->pending.may_fail)) compute(*value);
  const bool is_most = target.has_masks || 2 * target.count >= x->shape.length;
  // A loop that assigns a little at each turn is not to copy the rest each time.
  if (!is_most && has_work_of(*x, call.code)) compute(*x);
  const bool is_in_place = !target.has_masks && may_overwrite && owns_memory(*x, type) &&
                           make_writable(call, target, is_most);
  if (!is_in_place && fits && !target.spans.empty() && x->shape.length > 1)
    return replaced(call, target.spans, value);
  return scatter(call, is_in_place ? x : copy_of(x, type), target, fits);
}

}  // namespace

Item assign_elements(Call& call, bool may_overwrite) {
  const Item& x = call.items[0];
  const Item& value = call.items.back();
  const std::size_t rank = call.items.size() - 2;
  const auto is_data = [](const Item& item) { return item->is_data || item->is_absent(); };
  if (!std::all_of(call.items.begin(), call.items.end(), is_data) || !join(call.tags, "").empty() ||
      !x->is_data || !value->is_data || x->is_factor || value->is_factor || rank == 0 ||
      (rank > 1 && rank != x->shape.dim.size())) {
    return nullptr;
  }
  if (Item result = rank == 1 ? through_mask(call) : nullptr) {
    workload.add(x->shape.length);
    return result;
  }
  for (const Item& item : call.items) {
    if (item != value || item->masked != nullptr) settled(item);
  }
  const std::optional<Target> target = target_of(call, value->shape.length == 1);
  Item result = target ? assign_to(call, *target, may_overwrite) : nullptr;
  if (result != nullptr && target->count > 1) workload.add(target->count);
  return result;
}

}  // namespace cudr::compiler
