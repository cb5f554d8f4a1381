// Values of any form that leave the iterations, each for the host to put together.

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

// The call, if the assignment is `name <- rbind(name, ...)` or the like.
const Node* extension_in(const Node& assignment) {
  static const Names kBinders = {"rbind", "cbind", "c", "append"};
  const Node& value = bare(assignment[1]);
  const bool extends = assignment[0].is(Node::Kind::kName) && value.is(Node::Kind::kCall) &&
                       kBinders.count(value.text) != 0 && !value.arguments.empty() &&
                       value[0].is_name(assignment[0].text);
  return extends ? &value : nullptr;
}

void find_assignments(const Node& node, const std::string& name, std::vector<const Node*>& found) {
  if (!node.is(Node::Kind::kCall)) return;
  if ((node.is_assignment() || node.calls("for", 3)) && assigned_variable(node[0]).text == name)
    found.push_back(&node);
  for (const Branch& argument : node.arguments) find_assignments(*argument.value, name, found);
}

// The field that the target changes, or empty if that may be any.
std::string field_assigned(const Node& target) {
  if (!target.is(Node::Kind::kCall) || target.arguments.size() < 2) return "";
  if (target[0].is(Node::Kind::kCall)) return field_assigned(target[0]);
  const Node& last = target[target.arguments.size() - 1];
  return target.calls("$") || last.is(Node::Kind::kString) ? last.text : "";
}

}  // namespace

Storage& Translator::new_output(const char* name, Type type, const Expr& size) {
  Storage& storage = new_storage(name, type, Storage::Space::kOutput, size);
  storage.starts_at_zero = true;
  return storage;
}

Collected Translator::collect_data(const Value& given, const Expr& position, const Expr& count) {
  if (!given.attributes_of.empty()) refuse_attributes_of(given);
  const Value data = with_room(*this, as_data(*this, given));
  const auto keep = [&](const char* name, const Value& part, const Expr& room) {
    Storage& storage = new_output(name, part.type, times(room, count));
    const Expr first = let(times(room, position));
    expect(at_most(part.length, room), "a result is empty, but has names");
    repeat(part.length, [&](const Expr& k) { store(storage, plus(first, k), part.at(k)); });
    return &storage;
  };
  Values extents = {scalar_value(convert(data.length, Type::kDouble))};
  for (const Expr& extent : data.dims)
    extents.push_back(scalar_value(convert(extent, Type::kDouble)));
  Collected result;
  result.kind = Collected::Kind::kData;
  result.values = keep("result", data, data.capacity);
  result.extents =
      keep("extents", concatenate(*this, extents), index(static_cast<double>(extents.size())));
  result.names = data.names;
  for (const Value& labels : data.labels) {
    result.labels.push_back(
        labels.is_given()
            ? keep("names", labels, labels.length->uniform ? labels.length : data.capacity)
            : nullptr);
  }
  return result;
}

Collected Translator::collect(const Value& x, const Expr& position, const Expr& count) {
  Collected result;
  if (x.is(Kind::kString)) {
    result.kind = Collected::Kind::kString;
    result.text = x.text;
  } else if (x.is(Kind::kText)) {
    result = collect_data(with_dims(*this, codes_of(*this, x), {}), position, count);
    result.kind = Collected::Kind::kText;
  } else if (x.is(Kind::kOptional)) {
    const Expr is_there = let(negation(is_true(x.fields[1].scalar)));
    if (x.text != kNullOrEmpty && !x.text.empty())
      expect(is_there, "a result is an error, which only R can make; use tryCatch() to give NA");
    if (!x.fields[0].is_given()) return result;
    Storage& marks = new_output("present", Type::kLogical, count);
    when(is_there, [&] {
      result = collect(x.fields[0], position, count);
      store(marks, position, boolean(true));
    });
    result.presence = &marks;
  } else if (x.is_factor && x.factor_lookup >= 0) {
    Value codes = x;
    codes.is_factor = false;
    Value made = value_of(Kind::kList);
    made.recipe = recipe_for("factor_like_input", {codes}, x.factor_lookup);
    result = collect(made, position, count);
  } else if (x.is(Kind::kList)) {
    if (is_changed_later(x)) refuse("a result is a list that the loop assigns to");
    const Value list = x.recipe != nullptr ? *x.recipe
                       : x.lookup >= 0     ? *recipe_for("input_itself", {}, x.lookup)
                                           : x;
    if (x.recipe == nullptr && x.lookup < 0 && (!x.text.empty() || x.item != nullptr))
      refuse("a result is a list that only R can make whole; return the fields that are needed");
    result.kind = Collected::Kind::kList;
    result.text = list.text;
    result.input = list.factor_lookup;
    for (const Value& field : list.fields) result.fields.push_back(collect(field, position, count));
  } else if (!x.is(Kind::kNull)) {
    result = collect_data(x, position, count);
  }
  result.tag = x.tag;
  return result;
}

// No kernel can write to a list, or add rows to a matrix. Such a variable is left alone until the
// loop has ended, and R then makes each assignment to it, from values that the iterations kept.
void Translator::find_late_variables(const Node& loop) {
  for (const std::string& name : root_->assigned.all()) {
    std::vector<const Node*> assignments;
    find_assignments(loop, name, assignments);
    const auto is_late = [](const Node* node) {
      return node->is_assignment() &&
             ((*node)[0].is(Node::Kind::kCall) || extension_in(*node) != nullptr);
    };
    if (!std::all_of(assignments.begin(), assignments.end(), is_late)) continue;
    const bool is_whole = root_->assigned.whole.count(name) != 0;
    const Value initial = look_outside(is_whole ? Lookup::Mode::kVariable : Lookup::Mode::kArray,
                                       name, Lookup::kFrame);
    const Node& first = *assignments[0];
    const Node* extension = extension_in(first);
    const bool is_list = initial.is(Kind::kList) && derived(initial, "class_of_list").is_given();
    const bool binds = extension != nullptr && ends_with(extension->text, "bind") &&
                       (initial.is(Kind::kNull) || initial.is(Kind::kData));
    if (!is_list && !binds && !is_text(initial) &&
        !(initial.is(Kind::kNull) && first[0].calls("[[")))
      continue;
    Names fields;
    for (const Node* node : assignments) fields.insert(field_assigned((*node)[0]));
    late_variables_[name] = {initial.lookup, is_list && fields.count("") == 0 ? fields : Names()};
  }
}

bool Translator::is_changed_later(const Value& x, const std::string& field) const {
  for (const auto& [name, variable] : late_variables_) {
    if (x.lookup != variable.lookup) continue;
    // `$` takes the start of a name too.
    const auto is_it = [&](const std::string& assigned) { return starts_with(assigned, field); };
    return variable.fields.empty() ||
           std::any_of(variable.fields.begin(), variable.fields.end(), is_it);
  }
  return false;
}

bool Translator::try_late_assignment(const Node& node) {
  const std::string& name = assigned_variable(node[0]).text;
  if (!at_root() || late_variables_.count(name) == 0) return false;
  if (scope_->loop != nullptr || kernel().by_blocks)
    refuse("an inner loop cannot assign to a list; fill a vector, and assign that after it");
  Replay replay{name, &node};
  Value parts = value_of(Kind::kList);
  const auto take = [&](const Node& code, bool may_mention) {
    if (count_mentions(code, name) != 0 && may_mention) {
      // R evaluates this itself, as it does length(x) + 1.
      const auto is_fixed = [&](const std::string& other) {
        return other == name || !root_->assigned.has(other);
      };
      const Names read = read_first(code);
      if (std::all_of(read.begin(), read.end(), is_fixed)) return;
    }
    if (!code.is(Node::Kind::kCall) && !code.is(Node::Kind::kName)) return;
    parts.fields.push_back(frozen(*this, translate(code), "part"));
    parts.fields.back().tag.clear();
    replay.parts.push_back(&code);
  };
  if (const Node* extension = extension_in(node)) {
    if (row_called(*extension) == nullptr) refuse("the function has been redefined");
    for (std::size_t k = 1; k < extension->arguments.size(); ++k) take((*extension)[k], false);
  } else {
    take(node[1], false);
  }
  for (const Node* target = &node[0]; target->is(Node::Kind::kCall); target = &(*target)[0]) {
    if (!target->calls("[") && !target->calls("[[") && !target->calls("$"))
      refuse("only the elements of a list can be assigned");
    for (std::size_t k = 1; k < target->arguments.size() && !target->calls("$"); ++k)
      take((*target)[k], true);
  }
  Expr position = index(0);
  Expr count = index(1);
  for (const Counter& counter : kernel().grid.counters) {
    position = plus(times(position, counter.count), read(*counter.variable));
    count = times(count, counter.count);
  }
  Value kept = value_of(Kind::kOptional);
  kept.fields = {parts, scalar_value(boolean(false))};
  replay.values = collect(kept, let(position), let(count));
  kernel().replays.push_back(std::move(replay));
  return true;
}

}  // namespace cudr::compiler
