// Loops that run within one thread.

#include <algorithm>

#include "compiler/translate/translator.h"

namespace cudr::compiler {

using Kind = Value::Kind;

namespace {

// Whether a loop only sums numbers and writes elements by its own variable.
bool is_plainly_parallel(const Node& loop) {
  const auto sums = [&](const std::string& name) {
    const Node& update = *find_assignment(loop, name);
    return count_mentions(loop, name) == 2 && update[1].calls("+", 2) && update[1][0].is_name(name);
  };
  const auto writes_own = [&](const std::string& name) {
    const auto& subscripts = (*find_assignment(loop, name))[0].arguments;
    const auto is_own = [&](const Branch& subscript) {
      return subscript.value->is_name(loop[0].text);
    };
    return count_mentions(loop, name) == 1 &&
           std::any_of(subscripts.begin(), subscripts.end(), is_own);
  };
  const Names carried = carried_by(loop);
  const Names written = assigned_in(loop).part;
  return !calls_any(loop, {"break", "return"}) &&
         std::all_of(carried.begin(), carried.end(), sums) &&
         std::all_of(written.begin(), written.end(), writes_own);
}

}  // namespace

Slot Translator::open_slot(const std::string& name, const Value& first) {
  Slot slot{name, concat("slot ", ++widenable_), nullptr, nullptr};
  const Widening wider = widenings_[slot.key];
  const Value initial = first.is_factor ? first : as_data(*this, first);
  const bool stays_weak = initial.is_scalar() && initial.scalar->weak && !wider.is_strong;
  const Type type = wider.type == Type::kFloat ? wider.type : std::max(initial.type, wider.type);
  hold_as(*this, initial, type);
  Value value;
  if (wider.capacity != nullptr) {
    Value roomy = initial;
    roomy.capacity =
        initial.capacity == nullptr ? nullptr : larger(initial.capacity, wider.capacity);
    Storage& storage = *own(roomy, name, type).storage;
    slot.variable = &declare(name + "_length", initial.length);
    value = stored_value(*this, storage, read(*slot.variable));
    value.owned = true;
  } else if (initial.is_scalar() && scope_->assigned.part.count(name) == 0) {
    slot.variable = &declare(name, convert(initial.scalar, type));
    value = scalar_value(stays_weak ? weakened(read(*slot.variable)) : read(*slot.variable));
  } else {
    value = initial.owned && initial.type == type ? initial : own(initial, name, type);
  }
  if (wider.changes_labels || (is_labelled(initial) && !is_labelled(value))) {
    value = with_unknown_labels(*this, std::move(value));
  }
  value.may_be_logical = type != Type::kLogical && may_be_logical(initial);
  value.may_be_plain_na = may_be_plain_na(initial);
  value.is_factor = first.is_factor;
  value.may_be_integer = is_real(type) && may_be_integer(initial);
  slot.binding = scope_->bindings[name] = std::make_shared<Value>(std::move(value));
  return slot;
}

std::vector<Slot> Translator::open_slots(const Node& node, const Names& live) {
  const Names carried = read_first(node);
  std::vector<Slot> slots;
  for (const std::string& name : assigned_in(node).all()) {
    // A helper may start from a variable that it sees, and go on with its own copy.
    if (bound(name) == nullptr && !at_root() && carried.count(name) != 0) {
      bind(name, find(name, Lookup::Mode::kVariable));
    }
    const Value* value = bound(name);
    if (value == nullptr || value->is_shared()) continue;
    if (carried.count(name) + live.count(name) != 0 &&
        (value->is(Kind::kData) || value->is(Kind::kNull))) {
      slots.push_back(open_slot(name, Value(*value)));
    } else if (!value->is(Kind::kUnset)) {
      bind(name, value_of(Kind::kUnset, concat("`", name,
                                               "` changes in a loop, and only numbers "
                                               "and vectors can")));
    }
  }
  return slots;
}

void Translator::update_slot(const Slot& slot, const Value& x) {
  const Value& held = *slot.binding;
  if (x.is(Kind::kUnset)) refuse(x.text);
  if (!x.is(Kind::kData) || x.is_factor != held.is_factor) {
    refuse(concat("`", slot.name, "` changes its kind in the loop; keep it numeric"));
  }
  if (!names_agree(held, x)) refuse(concat("`", slot.name, "` changes its names in the loop"));
  Widening wider = widenings_[slot.key];
  const Type type = common_type({held, x});
  const bool turns_strong = held.is_scalar() && held.scalar->weak && is_real(x.type) &&
                            !(x.is_scalar() && x.scalar->weak);
  const bool varies = wider.capacity == nullptr && !(held.is_scalar() && x.is_scalar()) &&
                      held.dims.empty() && x.capacity != nullptr &&
                      (held.is_scalar() || !assume(equal(held.length, x.length)));
  const bool changes_labels = !wider.changes_labels && (is_labelled(held) || is_labelled(x)) &&
                              !(have_fixed_labels(held, x) && held.names == x.names);
  if (type != held.type || turns_strong || varies || changes_labels) {
    wider.changes_labels |= changes_labels;
    wider.is_strong |= turns_strong;
    wider.type = type;
    if (varies) wider.capacity = without_variables(x.capacity);
    widen(slot.key, wider);
  }
  // Code that has read the variable was translated without this care.
  if (type == Type::kComplex && x.type != type && !kernel().widens_to_complex)
    refuse(concat("`", slot.name, "` turns from complex to real in the loop; use as.complex()"));
  if (held.is_scalar()) return assign(*slot.variable, as_scalar(*this, x));
  const std::string changes = concat("`", slot.name,
                                     "` grows or changes its shape in an inner "
                                     "loop; make it at its full size first");
  expect(slot.variable != nullptr ? at_most(x.length, held.storage->capacity)
                                  : equal(x.length, held.length),
         changes);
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
  for (const bool scalars : {false, true}) {
    for (const Slot& slot : loop.slots) {
      const Binding now = scope_->bindings.at(slot.name);
      if (now == slot.binding || slot.binding->is_scalar() != scalars) continue;
      update_slot(slot, *now);
      if (!scalars && slot.variable != nullptr) {
        lengths.emplace_back(slot.variable, snapshot(now->length, "n"));
      }
    }
  }
  for (const auto& [variable, length] : lengths) assign(*variable, length);
  if (exits || loop.ends_are_exits) {
    loop.exits.back().leaves_loop = true;
    for (const Slot& slot : loop.slots) loop.exits.back().bindings[slot.name] = slot.binding;
  }
}

void Translator::jump(bool is_break) {
  const bool is_parallel = scope_->loop == nullptr || scope_->loop->is_parallel;
  if (scope_->loop == nullptr && !at_root()) refuse("it is not in a loop");
  if (is_parallel && is_break) {
    refuse(
        "whether an iteration runs would depend on those before it; test every element, or "
        "use `next`");
  }
  if (!is_parallel) end_iteration(is_break);
  if (scope_->loop == nullptr) {
    emit({Statement::Kind::kLeave, nullptr, {}, {}, {}, root_->label});
  } else {
    emit({is_break ? Statement::Kind::kBreak : Statement::Kind::kContinue});
  }
  reachable_ = false;
}

Statement Translator::counted_loop(const Node& node, const Value& sequence, const Expr& count) {
  return for_statement(count, [&](const Expr& position) {
    bind(node[0].text, scalar_value(sequence.at(position)));
    note_private(node[0].text, *bound(node[0].text));
    translate(node[2], false);
    if (reachable_) end_iteration(false);
  });
}

Statement Translator::conditional_loop(const Node& node) {
  return {Statement::Kind::kForever, nullptr, {}, nested([&] {
            if (node.calls("while", 2)) {
              const Expr ends = negation(condition(node[0]));
              when(ends, [&] { jump(true); });
              reachable_ = !ends->is_constant(1);
            }
            if (reachable_) translate(node[node.arguments.size() - 1], false);
            if (reachable_) end_iteration(false);
          })};
}

void Translator::serial_loop(const Node& node) {
  const bool counts = node.calls("for", 3);
  Value sequence;
  if (counts) {
    const Header header = read_header(node, [&](const Node& call) { return row_called(call); });
    if (header.threads && at_block_level()) return threads_loop(node);
    if (header.blocks) refuse("gpu_blocks() loops must be outermost, with nothing between them");
    sequence = as_data(*this, translate(node[1]));
    if (sequence.is_scalar()) sequence.scalar = snapshot(sequence.scalar, "t");
    if (!sequence.sources.empty()) sequence = materialize(*this, sequence, "over", sequence.type);
  }
  kernel().has_serial_loops = true;
  const bool is_parallel = counts && sequence.length->uniform && is_plainly_parallel(node);
  if (counts && sequence.length->uniform) kernel().serial_lengths.push_back(sequence.length);
  const bool has_carried = kernel().has_carried_loops || !is_parallel;
  const Names live = read_after(*scope_->body, node);
  SerialLoop loop{open_slots(node, live), {}};
  const Bindings before = scope_->bindings;
  for (const std::string& name : assigned_in(node).whole) {
    const bool is_new = bound(name) == nullptr || bound(name)->is(Kind::kUnset);
    loop.ends_are_exits |= counts && is_new && live.count(name) != 0;
  }
  const auto declarations = placeholder();
  const Setting<SerialLoop*> setting(scope_->loop, &loop);
  emit(counts ? counted_loop(node, sequence, sequence.length) : conditional_loop(node));
  kernel().has_carried_loops = has_carried;
  reachable_ = counts || !loop.exits.empty();
  if (counts && !loop.ends_are_exits) loop.exits.clear();
  merge_bindings(loop.exits, before, *declarations, live);
  for (const auto& [name, binding] : scope_->bindings) {
    const auto old = before.find(name);
    if (!counts || binding->is(Kind::kUnset) || (old != before.end() && old->second == binding))
      continue;
    expect(less(index(0), sequence.length),
           concat("the loop is empty, so it leaves `", name, "` unassigned; assign it first"));
  }
}

}  // namespace cudr::compiler
