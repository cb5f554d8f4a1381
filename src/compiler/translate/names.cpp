// Finding what names stand for, and binding them.

#include <cudr/error.h>

#include "compiler/passes/passes.h"
#include "compiler/translate/lists.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {

using Kind = Value::Kind;
using Mode = Lookup::Mode;

// A kernel's arguments may take 4 KiB in all.
constexpr int kMostConstants = 3;
// A loop is specialised on a matrix's extent up to this, so that its rows or columns are registers.
constexpr int kLargestKnownExtent = 4;

Translator::Translator(Kernel& kernel, Outside& outside, std::vector<Lookup>& lookups,
                       Widenings& widenings)
    : Builder(kernel, outside.inputs),
      outside_(outside),
      lookups_(lookups),
      widenings_(widenings),
      root_(&scopes_.emplace_back()),
      scope_(root_) {}

std::unique_ptr<Kernel> Translator::build(Outside& outside, std::vector<Lookup>& lookups,
                                          FunctionRef<void(Translator&)> job) {
  Widenings widenings;
  for (;;) {
    auto kernel = std::make_unique<Kernel>();
    Translator translator(*kernel, outside, lookups, widenings);
    try {
      job(translator);
    } catch (const Restart&) {
      continue;
    } catch (const Error& error) {
      if (!error.is(kTranslateError)) throw;
      kernel->refusal = error.what();
    }
    for (const Lookup& lookup : lookups) kernel->input_names.push_back(lookup.name);
    if (kernel->refusal.empty()) optimize(translator, outside.resident_threads());
    return kernel;
  }
}

void Translator::widen(const std::string& key, Widening wider) {
  widenings_[key] = std::move(wider);
  throw Restart();
}

Scope& Translator::new_scope(const Node& body, Scope* parent, int lookup) {
  Scope& scope = scopes_.emplace_back();
  scope.body = &body;
  scope.parent = parent;
  scope.lookup = lookup;
  scope.is_cudrs =
      parent != nullptr ? parent->is_cudrs : lookup >= 0 && lookups_[lookup].found.is_cudrs;
  scope.assigned = assigned_in(body);
  scope.label = ++labels_;
  return scope;
}

Storage& Translator::input_storage(int number) {
  Storage*& storage = input_storages_[number];
  if (storage != nullptr) return *storage;
  const Lookup& lookup = lookups_[number];
  storage = &new_storage(lookup.name, lookup.found.type, Storage::Space::kInput, nullptr);
  storage->input = number;
  storage->capacity = extent(number, -1);
  storage->written = lookup.mode == Mode::kArray;
  storage->is_constant = lookup.found.is_constant && ++constants_ <= kMostConstants;
  const std::string& key = widening_keys_[storage] = concat("input ", number);
  if (const auto wider = widenings_.find(key); wider != widenings_.end()) {
    storage->type = wider->second.type;
    storage->flag = new_flag();
  }
  return *storage;
}

Value Translator::value_from(int number) {
  const Found found = lookups_[number].found;
  Value value = value_of(found.kind, found.text);
  if (found.kind == Kind::kData && found.rank == Found::kScalar) {
    value = scalar_value(input(found.type, number));
  } else if (found.kind == Kind::kData) {
    Exprs dims;
    Expr cells = index(1);
    for (int axis = 0; axis < found.rank; ++axis) {
      const Expr whole = extent(number, axis);
      dims.push_back(
          lookups_[number].mode == Mode::kGiven ? whole : specialized(whole, kLargestKnownExtent));
      cells = times(cells, dims.back());
    }
    const bool is_known = found.rank > 0 && cells->is_constant();
    value = stored_value(*this, input_storage(number), is_known ? cells : extent(number, -1));
    value.dims = std::move(dims);
  }
  for (int axis = 0; found.labelled != 0 && axis < std::max(found.rank, 1); ++axis) {
    const Expr& length = found.rank > 0 ? value.dims[axis] : value.length;
    const bool has_names = axis < kLevels && (found.labelled >> axis & 1U) != 0;
    value.labels.push_back(has_names ? input_labels(*this, number, axis, length) : Value());
  }
  value.is_factor = found.is_factor;
  value.may_be_function = found.kind == Kind::kUnset;
  value.builtin = found.builtin;
  value.function = found.function.get();
  value.scope = found.in_frame ? root_ : nullptr;
  value.lookup = number;
  value.factor_lookup = found.is_factor ? number : -1;
  return value;
}

void Translator::start_loop() {
  is_single = outside_.is_single;
  room = [this] {
    const Value guess = look_outside(Mode::kRoom, "room", Lookup::kFrame);
    kernel().room = guess.lookup;
    return let(convert(guess.scalar, Type::kIndex), "room");
  };
}

Value Translator::derived(const Value& input, const char* function, const std::string& argument) {
  static const Names kOfForm = {"class_of_list", "field_names"};
  if (kOfForm.count(function) == 0 && is_changed_later(input))
    refuse("the loop assigns to the list, so it can read only other fields, by their names");
  Value value = look_outside(Mode::kDerived, function, input.lookup, argument);
  if (value.is(Kind::kUnset)) refuse("a part of a list is not a plain vector");
  return value;
}

Value Translator::field_if_usable(const Value& list, const std::string& name, int position) {
  const Value value = is_changed_later(list, name) ? value_of(Kind::kUnset)
                                                   : look_outside(Mode::kDerived, "element_at",
                                                                  list.lookup, concat(position));
  if (!value.is(Kind::kUnset)) return value;
  return value_of(Kind::kUnset, concat("the field `", name,
                                       "` is not a plain vector, or the loop assigns to it"));
}

Value Translator::look_outside(Mode mode, const std::string& name, int parent,
                               const std::string& argument) {
  for (std::size_t k = 0; k < lookups_.size(); ++k) {
    const Lookup& old = lookups_[k];
    if (old.mode == mode && old.parent == parent && old.name == name && old.argument == argument) {
      return value_from(static_cast<int>(k));
    }
  }
  Lookup lookup{mode, name, parent, {}, argument};
  lookup.found = outside_.resolve(lookup);
  lookups_.push_back(std::move(lookup));
  return value_from(static_cast<int>(lookups_.size()) - 1);
}

Value Translator::find(const std::string& name, Mode mode) {
  Scope* scope = scope_;
  for (;; scope = scope->parent) {
    if (scope->defaults.count(name) != 0) {
      const Setting<Scope*> setting(scope_, scope);
      bind_default(name);
    }
    const auto binding = scope->bindings.find(name);
    const bool is_bound = binding != scope->bindings.end();
    if (is_bound && binding->second->is_promise()) {
      const Setting<Scope*> setting(scope_, binding->second->scope);
      Value value = translate(*binding->second->function);
      if (mode != Mode::kFunction || value.is(Kind::kFunction)) return value;
      refuse(concat("`", name, "` is an argument, and is called as well; rename it"));
    }
    // R's own functions take an operator by its name, as in Reduce("+", x).
    if (is_bound && mode == Mode::kFunction && scope->is_cudrs &&
        binding->second->is(Kind::kString) &&
        binding->second->text.find_first_of("+-*/^%<>=!&|") == 0) {
      return find(binding->second->text, mode);
    }
    if (is_bound && (mode != Mode::kFunction || binding->second->is(Kind::kFunction))) {
      return *binding->second;
    }
    if (mode == Mode::kFunction &&
        (is_bound ? binding->second->is(Kind::kUnset) : scope->assigned.whole.count(name) != 0)) {
      scope->called_while_unset.insert(name);
      require_known_function(*scope, name);
    }
    if (scope->parent == nullptr) break;
  }
  if (scope == root_ && mode == Mode::kVariable) {
    const auto late = late_variables_.find(name);
    if (root_->assigned.whole.count(name) != 0 ||
        (late != late_variables_.end() && late->second.fields.empty()))
      refuse_carried(name);
    if (root_->assigned.part.count(name) != 0) mode = Mode::kArray;
  }
  const Value value = look_outside(mode, name, scope->lookup);
  if (!value.is(Kind::kAbsent)) return value;
  if (value.scope == nullptr) return value_of(Kind::kUnset, concat("`", name, "` was not found"));
  const Setting<Scope*> setting(scope_, value.scope);
  return find(name, mode);
}

void Translator::require_known_function(const Scope& scope, const std::string& name) const {
  if (scope.held_function.count(name) == 0 || scope.called_while_unset.count(name) == 0) return;
  refuse(concat("`", name,
                "` is not one known function of those that work in a parallel loop; "
                "choose it before the loop, or call each in its own branch"));
}

Value Translator::read_name(const std::string& name) {
  Value value = find(name, Mode::kVariable);
  if (value.is(Kind::kUnset)) refuse(value.text);
  if (value.is_cell) return scalar_value(value.at(index(0)));
  value.owned = false;
  return value;
}

Value Translator::field(const Value& given, const std::string& name, Mode mode) {
  const Value list = narrowed(*this, given);
  if (list.lookup >= 0) {
    if (is_changed_later(list, name) || (name == "length" && is_changed_later(list)))
      refuse(
          concat("the loop assigns to `", name, "`, so it cannot read it; use another variable"));
    Value value = look_outside(mode, name, list.lookup);
    if (value.is(Kind::kUnset)) refuse(value.text);
    return value;
  }
  if (!list.is(Kind::kList) || list.item != nullptr) refuse("only a list has fields");
  Values matches;
  for (const Value& value : list.fields) {
    if (value.tag == name) {
      matches = {value};
      break;
    }
    // `$` takes the start of a name too.
    if (mode == Mode::kField && starts_with(value.tag, name)) matches.push_back(value);
  }
  const bool is_complete = list.text.empty() || (list.text == kFrame && list.recipe != nullptr);
  if (matches.size() != 1 && is_complete) return value_of(Kind::kNull);
  if (matches.size() != 1) refuse(concat("the list has no field `", name, "` on the device"));
  Value& found = matches[0];
  if (found.is(Kind::kUnset)) refuse(found.text);
  // A definition puts off a field that is dear and seldom read, by making it a function.
  if (!is_complete && found.function != nullptr && found.function->arguments.empty())
    return call(found, {});
  found.tag.clear();
  found.owned = false;
  return found;
}

Value Translator::callee(const Node& call) {
  Value function = call.text.empty() ? translate(*call.head) : find(call.text, Mode::kFunction);
  if (function.is(Kind::kFunction)) return function;
  refuse(function.is(Kind::kUnset) ? function.text : "what it calls is not a function");
}

const Builtin* Translator::row_called(const Node& call) {
  if (!call.is(Node::Kind::kCall)) return nullptr;
  if (call.text.empty()) return call.head->calls("::") ? translate(*call.head).builtin : nullptr;
  return find(call.text, Mode::kFunction).builtin;
}

Names Translator::read_after(const Node& call) {
  return later_reads_.try_emplace(scope_->body, *scope_->body).first->second.after(call);
}

const Value* Translator::bound(const std::string& name) const {
  const auto binding = scope_->bindings.find(name);
  return binding == scope_->bindings.end() ? nullptr : binding->second.get();
}

Value Translator::own(const Value& x, const std::string& name, Type type) {
  Value result = materialize(*this, x, name, type);
  result.storage->written = true;
  result.sources = {result.storage};
  result.owned = true;
  return result;
}

void Translator::bind(const std::string& name, const Value& x, bool is_argument) {
  Value value = x;
  if (x.is(Kind::kNull) || (x.is(Kind::kData) && x.length->is_constant(0)))
    scope_->growing.insert(name);
  if (!x.is(Kind::kData)) {
    value = frozen(*this, x, name);
  } else if (x.is_scalar()) {
    value.scalar = snapshot(x.scalar, name);
  } else if (!kernel().grid.counters.empty()) {
    const bool may_change = !x.sources.empty() && !is_argument;
    const int reads = x.is_cheap_draw ? 2 : 1;
    const bool is_reread = x.cost == Value::Cost::kLoop || scope_->body == nullptr ||
                           count_mentions(*scope_->body, name) > reads + (is_argument ? 0 : 1);
    if (scope_->assigned.part.count(name) != 0) {
      value = own(x, name, x.type);
    } else if (may_change || (x.cost != Value::Cost::kLoad && is_reread && x.capacity != nullptr)) {
      value = materialize(*this, x, name, x.type);
    }
  }
  if (x.is(Kind::kFunction) || x.may_be_function) {
    scope_->held_function.insert(name);
    require_known_function(*scope_, name);
  }
  value.tag.clear();
  // An argument may be a subscript that leaves elements out.
  const bool stays_negated = is_argument && x.negated != nullptr && x.negated->sources.empty();
  value.negated =
      stays_negated ? std::make_shared<Value>(frozen(*this, *x.negated, name)) : nullptr;
  scope_->bindings[name] = std::make_shared<Value>(std::move(value));
}

}  // namespace cudr::compiler
