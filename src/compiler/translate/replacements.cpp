// Assignments that make a new value of an iteration's own variable: to a field of a list, by a
// replacement function, and past the end of a vector.

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

Value no_value() {
  return value_of(Kind::kUnset, "this assignment has no value; make it a statement");
}

constexpr const char* kShared =
    "the iterations share the variable; change a copy that each makes for itself";

// The assignment, with `variable` in the place of `part` of its target.
Tree with_target(const Node& assignment, const Node& part, const std::string& variable) {
  const auto replace = [&](const Node& node, const auto& self) -> Tree {
    auto copy = std::make_shared<Node>(&node == &part ? assigned_variable(node) : node);
    if (&node == &part) copy->text = variable;
    if (&node != &part) copy->arguments[0].value = self(node[0], self);
    return copy;
  };
  return replace(assignment, replace);
}

}  // namespace

Value Translator::assign_by_function(const Node& node) {
  const Node& place = node[0];
  if (place.arguments.empty() || !place[0].is(Node::Kind::kName) || place.text.empty())
    refuse("only a variable can be changed in this way; give the value a name of its own");
  const std::string& name = place[0].text;
  if ((at_root() && bound(name) == nullptr) || (bound(name) != nullptr && bound(name)->is_shared()))
    refuse(kShared);
  Value value = translate(node[1]);
  value.tag = "value";
  Values arguments = translate_arguments(place);
  arguments.push_back(value);
  bind(name, call(find(place.text + "<-", Lookup::Mode::kFunction), arguments));
  note_private(name, *bound(name));
  return no_value();
}

Value Translator::assign_field(const Node& node) {
  const Node* step = &node[0];
  while ((*step)[0].is(Node::Kind::kCall)) step = &(*step)[0];
  const std::string& name = (*step)[0].text;
  if (at_root() && bound(name) == nullptr) refuse(kShared);
  const bool is_field = step->calls("$", 2) || step->calls("[[", 2);
  const Value key = !is_field          ? Value()
                    : step->calls("$") ? value_of(Kind::kString, (*step)[1].text)
                                       : translate((*step)[1]);
  if (!key.is(Kind::kString) ||
      find(step->text + "<-", Lookup::Mode::kFunction).text != "primitive")
    refuse(
        "within an iteration, only a field of a list can be assigned, by a name that does not "
        "vary");
  if (assigned_in(node[1]).has(name)) refuse("assign one thing at a time");
  const auto current = [&] {
    return narrowed(*this, bound(name) != nullptr ? *bound(name) : read_name(name));
  };
  Value value;
  if (step == &node[0]) {
    value = frozen(*this, translate(node[1]), key.text);
  } else {
    // The field is a variable for as long as the rest of the assignment takes.
    const std::string variable = concat(name, "$", key.text);
    const Value list = expanded(*this, current());
    const auto old = std::find_if(list.fields.begin(), list.fields.end(),
                                  [&](const Value& x) { return x.tag == key.text; });
    if (old == list.fields.end())
      refuse(concat("the list has no field `", key.text, "` on the device"));
    const Binding before = scope_->bindings[variable] = std::make_shared<Value>(*old);
    kernel().rewritten.push_back(with_target(node, *step, variable));
    translate(*Tree(kernel().rewritten.back()), false);
    const Binding after = scope_->bindings.at(variable);
    scope_->bindings.erase(variable);
    treatments_.erase(variable);
    if (after == before && list.recipe == nullptr) return no_value();
    value = *after;
  }
  scope_->bindings[name] = std::make_shared<Value>(with_field(*this, current(), key.text, value));
  note_private(name, *bound(name));
  return no_value();
}

// A vector that starts empty, or whose subscript counts from its length, is one that is to grow.
void Translator::grow_for(const std::string& name, const Node& place, const Values& subscripts) {
  const Value* local = bound(name);
  if (local == nullptr || local->is_shared() || subscripts.size() != 1 ||
      !subscripts[0].is_scalar() || subscripts[0].type == Type::kLogical ||
      subscripts[0].negated != nullptr || !local->dims.empty()) {
    return;
  }
  const bool counts_from_end = bare(place[1]).calls("+") && calls_any(place[1], {"length"}) &&
                               count_mentions(place[1], name) != 0;
  if (scope_->growing.count(name) == 0 && !counts_from_end) return;
  const Value old = *local;
  const Expr length = let(larger(old.length, as_index(*this, subscripts[0].scalar)), "n");
  if (same(length, old.length)) return;
  Value longer = vector_value(*this, old.type, length, [this, old](const Expr& k) {
    return choose(
        less(k, old.length), [&] { return old.at(k); }, [&] { return missing(old.type); });
  });
  if (is_labelled(old)) longer = with_unknown_labels(*this, longer);
  scope_->bindings[name] = std::make_shared<Value>(own(longer, name, old.type));
}

}  // namespace cudr::compiler
