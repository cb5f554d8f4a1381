// The variables that a serial loop carries from one iteration to the next.

#include <algorithm>

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

Value null_or(const Value& x, bool is_null) {
  Value optional = value_of(Kind::kOptional, kNullOrEmpty);
  optional.fields = {x, scalar_value(boolean(is_null))};
  return optional;
}

// x, with each part that can change as a field.
Value in_parts(Translator& t, const Value& x) {
  Value parts = is_text(x) ? text_value(with_dims(t, comparable_codes(t, x), {})) : x;
  if (x.is(Kind::kList) && x.lookup >= 0) parts = expanded(t, x);
  if (parts.item != nullptr) t.refuse("a list from lapply() cannot change in a loop");
  parts.recipe = nullptr;
  parts.tag = x.tag;
  return parts;
}

// x, in the form of `held`.
Value conformed(Translator& t, const std::string& name, const Value& held, const Value& x) {
  if (held.is(Kind::kData)) return x;
  if (held.is(Kind::kUnset)) return held;
  if (x.is(Kind::kUnset)) t.refuse(x.text);
  Value parts = in_parts(t, x);
  if (held.text == kNullOrEmpty && held.is(Kind::kOptional) && !x.is(Kind::kOptional))
    parts = null_or(x.is(Kind::kNull) ? as_data(t, x) : x, x.is(Kind::kNull));
  const auto same_tag = [](const Value& a, const Value& b) { return a.tag == b.tag; };
  if (parts.kind != held.kind || parts.text != held.text || parts.function != held.function ||
      parts.builtin != held.builtin || parts.scope != held.scope ||
      !std::equal(parts.fields.begin(), parts.fields.end(), held.fields.begin(), held.fields.end(),
                  same_tag)) {
    t.refuse(concat("`", name, "` changes its kind or its fields in the loop; give it one form"));
  }
  if (held.length != nullptr)
    t.expect(equal(held.length, parts.length), "a data frame changes its number of rows in a loop");
  for (std::size_t k = 0; k < held.fields.size(); ++k)
    parts.fields[k] = conformed(t, name, held.fields[k], parts.fields[k]);
  return parts;
}

template <typename Whole>
Whole& part_at(Whole& whole, const std::vector<std::size_t>& path) {
  Whole* part = &whole;
  for (const std::size_t place : path) part = &part->fields[place];
  return *part;
}

Values gained_labels(Translator& t, const Widening& wider, const Exprs& extents) {
  Values labels;
  for (const auto& [source, names] : wider.labels) {
    labels.push_back(source > 0 ? input_labels(t, input_of_source(source), axis_of_source(source),
                                               extents[labels.size()])
                                : written_labels(t, names));
  }
  return labels;
}

Values all_labels(Translator& t, const Value& x) {
  return x.dims.size() > 1 ? x.labels : with_labels(x, {names_of(t, x)}).labels;
}

}  // namespace

Slot Translator::open_slot(const std::string& name, const Value& initial, bool is_whole) {
  Slot slot{name, concat("slot ", ++widenable_), nullptr, nullptr};
  const Widening wider = widenings_[slot.key];
  const bool stays_weak = initial.is_scalar() && initial.scalar->weak && !wider.is_strong;
  const Type type = wider.type == Type::kFloat ? wider.type : std::max(initial.type, wider.type);
  hold_as(*this, initial, type);
  Value value;
  if (wider.capacity != nullptr) {
    Value roomy = with_room(*this, initial);
    roomy.capacity =
        larger(roomy.capacity, wider.grows ? larger(wider.capacity, room()) : wider.capacity);
    Storage& storage = *own(roomy, name, type).storage;
    // The passes take a vector that only a loop mentions to start afresh in each turn.
    when(equal(initial.length, index(0)), [&] {
      when(less(index(0), storage.capacity), [&] { store(storage, index(0), constant(type, 0)); });
    });
    slot.variable = &declare(name + "_length", initial.length);
    value = stored_value(*this, storage, read(*slot.variable));
    value.owned = true;
  } else if (initial.is_scalar() && (!is_whole || scope_->assigned.part.count(name) == 0)) {
    slot.variable = &declare(name, convert(initial.scalar, type));
    value = scalar_value(stays_weak ? weakened(read(*slot.variable)) : read(*slot.variable));
  } else {
    value = initial.owned && initial.type == type ? initial : own(initial, name, type);
  }
  if (wider.capacity == nullptr && is_labelled(initial) && !is_labelled(value) &&
      initial.dims.empty() && have_fixed_labels(initial, initial)) {
    value.names = initial.names;
    value.labels = initial.labels;
  }
  if (wider.changes_labels || (is_labelled(initial) && !is_labelled(value))) {
    value.names.clear();
    value = with_unknown_labels(*this, std::move(value));
  } else if (!wider.labels.empty() && (wider.dims.empty() || !value.dims.empty())) {
    value.labels =
        gained_labels(*this, wider, value.dims.empty() ? Exprs{value.length} : value.dims);
  }
  if (!wider.dims.empty() || (!wider.labels.empty() && !wider.changes_labels))
    slot.was_updated = &declare("was_updated", boolean(false));
  value.attributes_of = std::max(initial.attributes_of, wider.attributes_of);
  value.factor_lookup = initial.factor_lookup;
  value.may_be_logical = type != Type::kLogical && may_be_logical(initial);
  value.may_be_plain_na = may_be_plain_na(initial);
  value.is_factor = initial.is_factor;
  value.may_be_integer = is_real(type) && may_be_integer(initial);
  slot.binding = std::make_shared<Value>(std::move(value));
  return slot;
}

Value Translator::open_parts(const std::string& name, const Value& initial,
                             std::vector<std::size_t>& path, SerialLoop& loop) {
  if (initial.is(Kind::kData)) {
    loop.slots.push_back(open_slot(name, initial, path.empty()));
    loop.slots.back().path = path;
    Value held = *loop.slots.back().binding;
    held.tag = initial.tag;
    return held;
  }
  Value whole = initial.is(Kind::kNull) && path.empty() ? null_or(as_data(*this, initial), true)
                                                        : in_parts(*this, initial);
  for (std::size_t k = 0; k < whole.fields.size(); ++k) {
    path.push_back(k);
    whole.fields[k] = open_parts(name, whole.fields[k], path, loop);
    path.pop_back();
  }
  return whole;
}

// The first update gave the variable its dims or its names.
void Translator::finish_slot(const Slot& slot, bool has_run) {
  const Widening& wider = widenings_[slot.key];
  const Expr is_updated =
      has_run ? boolean(true) : snapshot(read(*slot.was_updated), "was_updated");
  Value whole = *bound(slot.name);
  if (whole.is(Kind::kUnset)) return;
  Value& part = part_at(whole, slot.path);
  if (!wider.dims.empty()) {
    expect(is_updated,
           concat("the loop leaves `", slot.name,
                  "` a vector in some iterations, and a matrix in others; start it as a matrix"));
    part = with_dims(*this, part, wider.dims);
    part = wider.changes_labels ? with_unknown_labels(*this, part)
                                : with_labels(part, gained_labels(*this, wider, part.dims));
  } else if (!has_run) {
    for (Value& labels : part.labels) {
      if (!labels.is_given()) continue;
      labels =
          vector_value(*this, Type::kDouble, labels.length, [labels, is_updated](const Expr& k) {
            return select(is_updated, labels.at(k), constant(Type::kDouble, 0));
          });
    }
  }
  scope_->bindings[slot.name] = std::make_shared<Value>(whole);
}

SerialLoop Translator::open_slots(const Node& node, const Names& live) {
  const Names carried = read_first(node);
  SerialLoop loop;
  for (const std::string& name : assigned_in(node).all()) {
    // A helper may start from a variable that it sees, and go on with its own copy.
    if (bound(name) == nullptr && !at_root() && carried.count(name) != 0) {
      bind(name, find(name, Lookup::Mode::kVariable));
    }
    const Value* value = bound(name);
    if (value == nullptr || value->is_shared()) continue;
    if (carried.count(name) + live.count(name) != 0 && !value->is(Kind::kUnset) &&
        !value->is(Kind::kFunction) && !value->is(Kind::kAbsent)) {
      std::vector<std::size_t> path;
      loop.carried[name] = std::make_shared<Value>(open_parts(name, Value(*value), path, loop));
      scope_->bindings[name] = loop.carried[name];
    } else if (!value->is(Kind::kUnset)) {
      bind(name,
           value_of(Kind::kUnset,
                    concat("`", name, "` changes in a loop, and only vectors and lists can")));
    }
  }
  return loop;
}

void Translator::update_slot(const Slot& slot, const Value& given) {
  const Value x = given.text == kNullOrEmpty ? given : narrowed(*this, given);
  const Value& held = *slot.binding;
  if (x.is(Kind::kUnset)) refuse(x.text);
  if (!x.is(Kind::kData) || x.is_factor != held.is_factor ||
      (x.is_factor && x.factor_lookup != held.factor_lookup)) {
    refuse(concat("`", slot.name, "` changes its kind in the loop; keep it numeric"));
  }
  Widening wider = widenings_[slot.key];
  const Type common = common_type({held, x});
  const bool has_float = held.type == Type::kFloat || x.type == Type::kFloat;
  const Type type = rounds_to_single() && has_float && is_real(common) ? Type::kFloat : common;
  const bool turns_strong = held.is_scalar() && held.scalar->weak && is_real(x.type) &&
                            !(x.is_scalar() && x.scalar->weak);
  const bool varies = wider.capacity == nullptr && !(held.is_scalar() && x.is_scalar()) &&
                      held.dims.empty() && !same(held.length, x.length) &&
                      (held.is_scalar() ? x.capacity != nullptr && !x.length->is_constant(1)
                                        : !assume(equal(held.length, x.length)));
  const bool grows =
      wider.capacity != nullptr && !wider.grows &&
      (x.capacity == nullptr || !assume(at_most(x.capacity, held.storage->capacity)));
  const bool gains_dims =
      wider.dims.empty() && held.dims.empty() && x.dims.size() > 1 && !x.length->is_constant(1);
  const bool gains_attributes = held.attributes_of.empty() && !x.attributes_of.empty();
  const Value old_names = with_labels(held, slot.was_updated == nullptr || wider.dims.empty()
                                                ? all_labels(*this, held)
                                                : gained_labels(*this, wider, wider.dims));
  const Value new_names = with_labels(x, all_labels(*this, x));
  const bool relabels = !wider.changes_labels && !have_fixed_labels(old_names, new_names);
  if (type != held.type || turns_strong || varies || grows || relabels || gains_dims ||
      gains_attributes) {
    const bool gains_labels = relabels && !is_labelled(old_names) && wider.labels.empty() &&
                              !varies && wider.capacity == nullptr &&
                              (x.dims.size() == held.dims.size() || gains_dims) &&
                              have_fixed_labels(new_names, new_names);
    for (const Value& labels : gains_labels ? new_names.labels : Values())
      wider.labels.emplace_back(labels.lookup, labels.names);
    wider.changes_labels |= relabels && !gains_labels;
    for (const Expr& extent : gains_dims ? x.dims : Exprs()) {
      if (!extent->uniform || varies || wider.capacity != nullptr)
        refuse(concat("`", slot.name,
                      "` becomes a matrix in an inner loop; make it at its full size first"));
      wider.dims.push_back(without_variables(extent));
    }
    wider.grows |= grows;
    if (gains_attributes) wider.attributes_of = x.attributes_of;
    wider.is_strong |= turns_strong;
    wider.type = type;
    if (varies) wider.capacity = x.capacity == nullptr ? index(0) : without_variables(x.capacity);
    widen(slot.key, wider);
  }
  // The code that reads the variable has already been translated as if it were always complex.
  if (type == Type::kComplex && x.type != type && !kernel().widens_to_complex)
    refuse(concat("`", slot.name, "` turns from complex to real in the loop; use as.complex()"));
  if (slot.was_updated != nullptr) assign(*slot.was_updated, boolean(true));
  if (held.is_scalar()) return assign(*slot.variable, as_scalar(*this, x));
  const std::string changes = concat("`", slot.name,
                                     "` grows or changes its shape in an inner "
                                     "loop; make it at its full size first");
  if (wider.grows) expect_room(x.length, held.storage->capacity);
  if (slot.variable == nullptr) expect(equal(x.length, held.length), changes);
  if (!wider.dims.empty() && x.dims.size() != wider.dims.size()) refuse(changes);
  if (!held.dims.empty() && x.dims.size() != held.dims.size()) refuse(changes);
  for (std::size_t k = 0; k < held.dims.size(); ++k)
    expect(equal(x.dims[k], held.dims[k]), changes);
  if (x.storage != held.storage) copy_elements(*this, x, *held.storage);
}

void Translator::end_iteration(bool exits) {
  SerialLoop& loop = *scope_->loop;
  // What leaves the loop, and the new vectors, may depend on the scalars as they are now.
  if (exits || loop.ends_are_exits) loop.exits.push_back(arm());
  std::vector<std::pair<const Variable*, Expr>> lengths;
  std::map<std::string, Value> changed;
  for (const auto& [name, held] : loop.carried) {
    const Binding now = scope_->bindings.at(name);
    if (now != held) changed[name] = conformed(*this, name, *held, *now);
  }
  for (const bool scalars : {false, true}) {
    for (const Slot& slot : loop.slots) {
      if (changed.count(slot.name) == 0 || slot.binding->is_scalar() != scalars) continue;
      const Value& now = part_at(changed[slot.name], slot.path);
      update_slot(slot, now);
      if (!scalars && slot.variable != nullptr) {
        lengths.emplace_back(slot.variable, snapshot(as_data(*this, now).length, "n"));
      }
    }
  }
  for (const auto& [variable, length] : lengths) assign(*variable, length);
  if (exits || loop.ends_are_exits) {
    loop.exits.back().leaves_loop = true;
    for (const auto& [name, held] : loop.carried) loop.exits.back().bindings[name] = held;
  }
}

}  // namespace cudr::compiler
