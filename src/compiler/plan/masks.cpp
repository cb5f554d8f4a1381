#include "compiler/plan/masks.h"

#include <algorithm>

#include "algorithm/scan.h"
#include "array/r_vector.h"
#include "compiler/plan/call_graph.h"
#include "compiler/plan/checked_subscripts.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/whole_rules.h"
#include "compiler/plan/whole_summaries.h"

namespace cudr::compiler {
namespace {

// x[0], with NA where the mask x[1] has it.
Value lower_picked(Translator& t, Values& x) {
  const auto element = [&t, data = x[0], mask = x[1]](const Expr& k) {
    return t.let(select(is_na(t.let(mask.at(k))), missing(data.type), data.at(k)));
  };
  return vector_value(t, x[0].type, x[0].length, element, x);
}

// x[0], computed only where the mask x[1] chooses it.
Value lower_guarded(Translator& t, Values& x) {
  const auto element = [&t, data = x[0], mask = x[1]](const Expr& k) {
    return t.choose(
        convert(mask.at(k), Type::kBool), [&] { return data.at(k); },
        [&] { return missing(data.type); });
  };
  return vector_value(t, x[0].type, x[0].length, element, x);
}

template <bool kForNa>
Value lower_without_na(Translator& t, Values& x) {
  return map_elements(t, x, Type::kLogical, Recycling::kQuiet, [](const Exprs& e) {
    return kForNa ? convert(e[0], Type::kBool) : is_true(e[0]);
  });
}

const Builtin kPicked("picked", "x, mask", Role::kElementwise, Labels::kNone, lower_picked);
const Builtin kGuarded("guarded", "x, mask", Role::kElementwise, Labels::kNone, lower_guarded);
const Builtin kTrue("is_true", "x", Role::kElementwise, Labels::kNone, lower_without_na<false>);
const Builtin kNotFalse("not_false", "x", Role::kElementwise, Labels::kNone,
                        lower_without_na<true>);

const ComplexRules kForComplexToo({"picked", "guarded"}, nullptr);

Item internal_call(const Builtin& row, Items operands, const Call& origin) {
  const std::size_t count = operands.size();
  return pending_call({&row, std::move(operands), std::vector<std::string>(count), origin.code,
                       origin.environment});
}

Item without_na(const Builtin& row, const Item& mask, const Call& origin) {
  if (is_complete(mask)) return mask;
  Item complete = internal_call(row, {mask}, origin);
  complete->facts.has_no_na = true;
  return complete;
}

Item masked_value(Type type, Masked parts) {
  const auto item = std::make_shared<Object>();
  item->is_data = true;
  item->type = type;
  item->masked = std::make_shared<Masked>(std::move(parts));
  return item;
}

bool is_plain_vector(const Object& x) {
  return x.is_vector() && x.masked == nullptr && !x.is_factor && !x.has_labels() &&
         x.shape.length > 1 && x.shape.dim.size() != 1;
}

Item chosen_elements(const Call& call) {
  if (call.items.size() != 2 || !join(call.tags, "").empty()) return nullptr;
  const Item& x = call.items[0];
  const Item& subscript = call.items[1];
  if (!is_plain_vector(*x) || (is_at_hand_in_r(x) && is_at_hand_in_r(subscript))) return nullptr;
  const Item mask = as_mask(subscript, x->shape.length);
  if (mask == nullptr) return nullptr;
  // R warns of the elements that are not chosen too.
  if (x->owes_warning()) compute(*x);
  const Item values = internal_call(kPicked, {x, mask}, call);
  if (values == nullptr || values->pending.cannot_wait) return nullptr;
  workload.add(x->shape.length);
  return masked_value(x->type, {mask, values, values->call.items[0]});
}

Item chosen_positions(const Call& call) {
  if (call.items.size() != 1 || !call.tags[0].empty()) return nullptr;
  const Item& test = call.items[0];
  if (!is_plain_vector(*test) || test->type != Type::kLogical || !suits_device(test) ||
      static_cast<double>(test->shape.length) > kLargestInteger) {
    return nullptr;
  }
  const Item mask = without_na(kTrue, as_mask(test, test->shape.length), call);
  if (!preserve(mask)) return nullptr;
  workload.add(test->shape.length);
  return masked_value(Type::kInteger, {mask});
}

// The operands at their full length, if all are single numbers or are chosen by one mask.
Item at_full_length(Call& call) {
  Item mask;
  for (Item& item : call.items) {
    if (item->masked == nullptr) {
      const bool is_bare = item->is_scalar() && !item->is_factor && !item->has_labels() &&
                           other_attributes(item->r).get() == R_NilValue;
      if (!is_bare && !item->is_device_number()) return nullptr;
      continue;
    }
    const Masked parts = *item->masked;
    if (parts.values == nullptr || (mask != nullptr && !is_same_value(mask, parts.mask)))
      return nullptr;
    mask = parts.mask;
    item = parts.values;
  }
  return mask;
}

// Only the guard holds `values`, so they are never computed without it.
Item guarded(const Item& values, const Item& mask) {
  const auto result = std::make_shared<Object>(*values);
  result->call = {&kGuarded, {values, mask}, {"", ""}, values->call.code, values->call.environment};
  return result;
}

Item arithmetic_on_chosen(Call call) {
  const Item mask = at_full_length(call);
  const Item values = mask == nullptr ? nullptr : offer(call).result;
  if (values == nullptr || !values->is_pending() || values->pending.cannot_wait) return nullptr;
  return masked_value(values->type,
                      {mask, values->pending.may_warn ? guarded(values, mask) : values});
}

Item summary_of_chosen(Call call) {
  if (!is_plain_summary(call) || call.items[0]->masked == nullptr) return nullptr;
  const Item mask = at_full_length(call);
  if (mask == nullptr || call.items[0]->type == Type::kComplex) return nullptr;
  call.items.push_back(mask);
  call.tags.emplace_back(kWhere);
  return offer_fused(call).result;
}

Item count_chosen(const Call& call) {
  if (call.items.size() != 1 || !call.tags[0].empty()) return nullptr;
  Call count = call;
  count.row = &builtin_named("sum");
  count.items = {without_na(kNotFalse, call.items[0]->masked->mask, {})};
  return offer_fused(count).result;
}

// Several vectors are often picked by one mask.
Item positions_in(const Item& mask) {
  if (mask->facts.chosen == nullptr)
    mask->facts.chosen = from_array(algorithm::which(current_stream(), *to_array(mask), true));
  return mask->facts.chosen;
}

Item gathered(const Masked& parts, Type type) {
  const bool is_plain_pick = parts.source != nullptr;
  const Item positions =
      positions_in(is_plain_pick ? parts.mask : without_na(kNotFalse, parts.mask, {}));
  if (positions->shape.length == 0) return from_r(new_vector(vector_type_of(type), 0));
  if (parts.values == nullptr) {
    const Item result = std::make_shared<Object>(*positions);
    result->facts.range = Range{1, static_cast<double>(parts.mask->shape.length)};
    result->facts.is_distinct = true;
    return result;
  }
  Call pick{&builtin_named("["),
            {is_plain_pick ? parts.source : parts.values, positions},
            {"", ""},
            parts.origin};
  pick.read_once = 0;
  return pending_call(pick);
}

}  // namespace

Item as_mask(const Item& subscript, std::size_t length) {
  if (const auto& parts = subscript->masked)
    return parts->values == nullptr && parts->mask->shape.length == length ? parts->mask : nullptr;
  if (!subscript->is_vector() || subscript->type != Type::kLogical || length < 2 ||
      subscript->shape.length != length) {
    return nullptr;
  }
  if (!subscript->in_r || subscript->is_pending()) return subscript;
  const Item mask = unlabelled(subscript);
  if (is_at_hand(*subscript))
    mask->facts.has_no_na = Rf_asLogical(call_r("base", "anyNA", {subscript->r})) == FALSE;
  return mask;
}

bool is_complete(const Item& mask) { return mask->facts.has_no_na || facts_of(mask).has_no_na; }

bool has_na(const Item& mask) {
  if (is_complete(mask)) return false;
  to_array(mask);
  facts_of(mask).has_no_na = apply("any", {apply("is.na", {unlabelled(mask)})})->value == 0;
  return !is_complete(mask);
}

Item offer_masked(const Call& call) {
  const Builtin& row = *call.row;
  Item result;
  if (row.name == "[") {
    result = chosen_elements(call);
  } else if (row.name == "which") {
    result = chosen_positions(call);
  } else if (std::none_of(call.items.begin(), call.items.end(),
                          [](const Item& item) { return item->masked != nullptr; })) {
    return nullptr;
  } else if (row.name == "length") {
    result = count_chosen(call);
  } else if (row.role == Role::kSummary) {
    result = summary_of_chosen(call);
  } else if (is_by_position(row)) {
    result = arithmetic_on_chosen(call);
  }
  if (result != nullptr && result->masked != nullptr) result->masked->origin = call.code;
  return result;
}

void gather_chosen(Object& x) {
  const std::shared_ptr<Masked> parts = x.masked;
  note_call({nullptr, {}, {}, parts->origin}, "device", "a count, a scan and a scatter");
  const Item result = gathered(*parts, x.type);
  // A warning's handler may have asked for it.
  if (x.masked == nullptr) return;
  result->name = x.name;
  result->pending.is_exposed = x.pending.is_exposed;
  x = *result;
  if (x.shape.length == 1) to_r(x.shared_from_this());
}

}  // namespace cudr::compiler
