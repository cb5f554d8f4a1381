// Assignment to a variable, or to some of its elements.

#include <algorithm>

#include "compiler/translate/subscripts.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

bool is_shared(const Value* x) { return x != nullptr && x->is_shared(); }

// x as it is now, even if `target` is written while it is being read.
Value apart_from(Builder& builder, Value x, const Storage* target) {
  if (x.is_scalar()) x.scalar = builder.let(x.scalar);
  if (std::count(x.sources.begin(), x.sources.end(), target) == 0) return x;
  return materialize(builder, x, "value", x.type);
}

Value fitted(Builder& builder, const Value& x, const Selection& selection, bool is_flat) {
  if (x.is_scalar()) return x;
  const Expr count = selection.length();
  if (builder.assume(equal(x.length, count))) return x;
  builder.when(less(index(0), count), [&] {
    builder.require(less(index(0), x.length), "replacement has length zero");
    const Expr is_multiple = equal(remainder(count, x.length), index(0));
    if (is_flat) return builder.warn(negation(is_multiple), "kReplacementLength");
    builder.require(is_multiple,
                    "number of items to replace is not a multiple of replacement length");
  });
  return recycled(builder, x, count);
}

// A total that is kept in place cannot take on the dims of what is added to it.
void require_shape(Builder& builder, const Value& total, const Value& addend) {
  if (addend.dims.empty()) return;
  if (total.dims.size() != addend.dims.size()) {
    builder.refuse("a matrix is added to a vector; start the total as a matrix, or use drop()");
  }
  for (std::size_t k = 0; k < total.dims.size(); ++k) {
    builder.require(equal(total.dims[k], addend.dims[k]), "non-conformable arrays");
  }
}

// Runs `write` on each selected position, with its number among them.
void for_selected(Builder& builder, const Selection& selection, bool may_skip, bool by_block,
                  FunctionRef<void(const Expr& position, const Expr& k)> write) {
  const auto one = [&](const Expr& k) {
    selection.locate(k, may_skip, [&](const Expr& position) { write(position, k); });
  };
  if (!by_block) return builder.repeat(selection.length(), one);
  if (selection.is_distinct() && !selection.is_single())
    return builder.together(selection.length(), one);
  builder.alone([&] { builder.repeat(selection.length(), one); });
}

}  // namespace

bool Translator::split_chain(const Node& chain, const Node& target, bool product,
                             std::vector<Addend>& terms) {
  const Node& node = bare(chain);
  if (same(node, target)) return true;
  const Builtin* row = node.arguments.size() == 2 ? row_called(node) : nullptr;
  if (row == nullptr || (product ? row->name != "*" : row->name != "+" && row->name != "-"))
    return false;
  const bool negative = row->name == "-";
  for (std::size_t side = 0; side < (negative ? 1U : 2U); ++side) {
    if (!split_chain(node[side], target, product, terms)) continue;
    terms.push_back({&node[1 - side], negative, side == 1});
    return true;
  }
  return false;
}

void Translator::require_type(const Value& target, const Values& stored, Type at_least) {
  const Type type = std::max(target.type, common_type(stored, at_least));
  if (type != target.type && target.type != Type::kFloat) {
    widen(widening_keys_.at(target.storage),
          {type == Type::kFloat ? Type::kDouble : type, false, nullptr});
  }
}

std::optional<Access::Kind> Translator::split_update(const Node& node, std::vector<Addend>& terms) {
  if (split_chain(node[1], node[0], false, terms) && !terms.empty())
    return Access::Kind::kIncrement;
  const Node& value = bare(node[1]);
  const Builtin* row = value.arguments.size() == 2 ? row_called(value) : nullptr;
  if (row == nullptr || has_named_arguments(value)) return std::nullopt;
  const bool raises = row->name == "max" || row->name == "pmax";
  if (!raises && row->name != "min" && row->name != "pmin") return std::nullopt;
  for (std::size_t side = 0; side < 2 && terms.empty(); ++side) {
    if (same(value[side], node[0])) terms.push_back({&value[1 - side], false});
  }
  if (terms.empty()) return std::nullopt;
  return raises ? Access::Kind::kRaise : Access::Kind::kLower;
}

bool Translator::try_increment(const Node& node, const Value& target, const Values& subscripts) {
  std::vector<Addend> terms;
  const auto kind = split_update(node, terms);
  if (!kind) return false;
  const Selection selection(*this, target, subscripts);
  if (!selection.is_distinct() || selection.reads(target.storage)) return false;
  const Builtin& row = *row_called(bare(node[1]));
  if (row.role == Role::kSummary && !selection.is_single()) return false;
  Values addends;
  for (const Addend& term : terms) {
    Value addend = as_data(*this, translate(*term.node));
    if (term.negative) addend = lower(*this, "-", {addend});
    if (row.role == Role::kSummary) addend = lower(*this, row.name, {addend});
    if (!addend.is_scalar()) {
      expect(equal(addend.length, selection.length()), "the two sides differ in length");
    }
    if (node[0].is(Node::Kind::kName) && !addend.attributes_of.empty())
      refuse_attributes_of(addend);
    if (node[0].is(Node::Kind::kName) && !addend.is_scalar()) require_shape(*this, target, addend);
    target.storage->is_total |= node[0].is(Node::Kind::kName) && !addend.is_scalar();
    const bool lends_labels = node[0].is(Node::Kind::kName) && !target.is_shared() &&
                              target.labels.empty() && target.dims.size() == addend.dims.size() &&
                              is_labelled(addend) && is_as_long(*this, addend, target);
    // Only the first name is sent to the host, so the others must follow from it.
    const bool is_whole = !addend.labels.empty() && have_fixed_labels(addend, addend);
    const Values labels = !lends_labels ? Values()
                          : is_whole    ? addend.labels
                                        : with_unknown_labels(*this, addend).labels;
    for (std::size_t axis = 0; axis < labels.size(); ++axis)
      offer_name(node[0].text, static_cast<int>(axis), "FirstBest", index(0), labels[axis]);
    addends.push_back(apart_from(*this, addend, target.storage));
  }
  require_type(target, addends, Type::kInteger);
  for_selected(*this, selection, false, true, [&](const Expr& position, const Expr& k) {
    for (const Value& addend : addends) update(*kind, *target.storage, position, addend.at(k));
  });
  return true;
}

Value Translator::writable(const std::string& name, Type type) {
  const Value* local = bound(name);
  if (local != nullptr && local->owned && (is_shared(local) || local->type >= type)) return *local;
  const Value current = narrowed(*this, read_name(name));
  if (current.is(Kind::kNull) && local == nullptr) {
    refuse(concat("`", name, "` would have to grow; make it at its full length first"));
  }
  const Value data = as_data(*this, current);
  if (local == nullptr && (at_root() || name == outer_target_)) {
    treat(name, Effect::Kind::kWritten, "").effect.storage = current.storage;
    return current;
  }
  const Type wider = current.type == Type::kFloat ? current.type : std::max(current.type, type);
  scope_->bindings[name] = std::make_shared<Value>(own(data, name, wider));
  if (at_root()) note_private(name, *bound(name));
  return *bound(name);
}

Value Translator::assign_part(const Node& node, bool wanted) {
  const Node& place = node[0];
  const Builtin* row = row_called(place);
  if (row == nullptr || (row->name != "[" && row->name != "[[") || place.arguments.size() < 2 ||
      !place[0].is(Node::Kind::kName)) {
    refuse(
        "only the elements of a plain vector or matrix can be assigned; give it a name of its own");
  }
  if (find(row->name + "<-", Lookup::Mode::kFunction).text != "primitive") {
    refuse("the assignment function has been redefined");
  }
  const std::string& name = place[0].text;
  if (const Value* old = bound(name); old != nullptr && row->name == "[[") {
    constexpr const char* kMakesList = "`[[` turns NULL into a list; use `[`";
    if (old->is(Kind::kNull)) refuse(kMakesList);
    if (old->is(Kind::kOptional)) expect(negation(is_true(old->fields[1].scalar)), kMakesList);
  }
  Value target = writable(name, Type::kLogical);
  const int draws = draw_count_;
  Values subscripts = translate_arguments(place, 1);
  settle_subscripts(*this, target, subscripts);
  for (Value& subscript : subscripts) subscript = apart_from(*this, subscript, target.storage);
  if (target.storage->is_public() && !wanted && draws == draw_count_ &&
      try_increment(node, target, subscripts)) {
    return value_of(Kind::kNull);
  }
  for (const std::string& changed : assigned_in(node[1]).whole) {
    if (count_mentions(place, changed) != 0) refuse("assign one thing at a time");
  }
  const Value value = apart_from(*this, as_data(*this, translate(node[1])), target.storage);
  grow_for(name, place, subscripts);
  target = writable(name, value.type);
  if (target.storage->is_public()) require_type(target, {value}, Type::kLogical);
  const Selection selection(*this, target, subscripts);
  if (row->name == "[[") {
    expect(both(equal(selection.length(), index(1)), equal(value.length, index(1))),
           "`[[` assigns one value to one element; use `[`");
  }
  const Value source = fitted(*this, value, selection, subscripts.size() == 1);
  for_selected(
      *this, selection, value.is_scalar(), target.storage->is_public(),
      [&](const Expr& position, const Expr& k) { store(*target.storage, position, source.at(k)); });
  return value;
}

void Translator::whole_assignment(const Value& x, const Values& subscripts, const Value& value) {
  kernel().name = "assign";
  x.storage->written = true;
  require_type(x, {value}, Type::kLogical);
  const Selection selection(*this, x, subscripts);
  const Value source = fitted(*this, value, selection, subscripts.size() == 1);
  const Expr k = spread_over(selection.extents());
  selection.locate(k, false,
                   [&](const Expr& position) { store(*x.storage, position, source.at(k)); });
  kernel().grid.promised = true;
  kernel().effects.push_back({Effect::Kind::kWritten, "", -1, x.storage});
}

Value Translator::share(const Value& x, const std::string& name) {
  if (!at_block_level()) return x;
  Value initial = as_data(*this, x);
  if (!initial.length->uniform) refuse("the length of a shared vector must be known at the launch");
  if (initial.is_scalar()) initial.scalar = let(initial.scalar);
  const std::string key = concat("shared ", ++widenable_);
  Storage& storage = new_storage(name, std::max(initial.type, widenings_[key].type),
                                 Storage::Space::kShared, initial.length);
  widening_keys_[&storage] = key;
  storage.first_type = initial.type;
  storage.written = true;
  together(initial.length, [&](const Expr& k) { store(storage, k, initial.at(k)); });
  Value result = stored_value(*this, storage, initial.length);
  result.dims = initial.dims;
  result.owned = true;
  result.is_cell = initial.is_scalar();
  return result;
}

void Translator::assign_shared(const std::string& name, const Node& node) {
  const Value target = *bound(name);
  const Values all = {target.is_cell ? scalar_value(constant(Type::kInteger, 1)) : Value()};
  if (try_increment(node, target, all)) return;
  const Value value = apart_from(*this, as_data(*this, translate(node[1])), target.storage);
  require_type(target, {value}, Type::kLogical);
  expect(equal(value.length, target.length),
         "a shared vector cannot change its length; use a new name");
  for_selected(
      *this, Selection(*this, target, all), false, true,
      [&](const Expr& position, const Expr& k) { store(*target.storage, position, value.at(k)); });
}

// In the function that a mapping calls, `<<-` does what `<-` does in the body of a `for` loop.
Value Translator::outer_assignment(const Node& node, bool wanted) {
  const std::string& name = assigned_variable(node[0]).text;
  if (scope_->body != outer_assigner_ || scope_->parent != root_ || bound(name) != nullptr ||
      scope_->assigned.has(name) || find("<<-", Lookup::Mode::kFunction).text != "primitive") {
    refuse(
        "only the function that sapply() or its kin call can use `<<-`, on a variable of the "
        "function that made it; return the value instead");
  }
  if (try_reduction(node))
    return value_of(Kind::kUnset, "the running total has no value; make the call a statement");
  if (!node[0].is(Node::Kind::kCall)) refuse_carried(name);
  const Setting<std::string> target(outer_target_, name);
  return assign_part(node, wanted);
}

Value Translator::assignment(const Node& node, bool wanted) {
  const Value unusable =
      value_of(Kind::kUnset, "this assignment has no value; make it a statement");
  if (assigned_variable(node[0]).is(Node::Kind::kCall)) refuse("it does not assign to a variable");
  const std::string& variable = assigned_variable(node[0]).text;
  if (try_late_assignment(node) || (at_root() && bound(variable) == nullptr && try_reduction(node)))
    return unusable;
  if (node[0].is(Node::Kind::kCall)) {
    const Node& place = node[0];
    const bool has_subscripts = place.calls("[") || place.calls("[[");
    if (!has_subscripts && !place.calls("$")) return assign_by_function(node);
    const bool is_of_list = !has_subscripts || place[0].is(Node::Kind::kCall) ||
                            (bound(variable) != nullptr && bound(variable)->is(Kind::kList));
    return is_of_list ? assign_field(node) : assign_part(node, wanted);
  }
  const std::string& name = node[0].text;
  if (is_shared(bound(name))) {
    assign_shared(name, node);
    return unusable;
  }
  const Value value = translate(node[1]);
  if (!reachable_) return value;
  if (value.is(Kind::kUnset) && node[1].is_assignment()) refuse(value.text);
  if (is_shared(&value)) {
    value.storage->name = name;
    scope_->bindings[name] = std::make_shared<Value>(value);
  } else {
    bind(name, value);
  }
  if (at_root()) note_private(name, *bound(name));
  Value result = *bound(name);
  result.owned = false;
  return result.is_cell ? unusable : result;
}

}  // namespace cudr::compiler
