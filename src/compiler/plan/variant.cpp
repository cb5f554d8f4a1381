#include "compiler/plan/variant.h"

#include <algorithm>

#include "compiler/plan/frame.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;
using Mode = Lookup::Mode;

constexpr std::size_t kMostVariants = 32;

Found unusable(std::string why) {
  Found found;
  found.kind = Kind::kUnset;
  found.text = std::move(why);
  return found;
}

Found describe_function(const Item& item, const std::string& name, SEXP frame) {
  Found found;
  found.kind = Kind::kFunction;
  SEXP function = original_of(item->r);
  const Builtin* row = row_of(function);
  if (row != nullptr && row->role != Role::kMacro) {
    found.builtin = row;
    return found;
  }
  if (row != nullptr) function = macro_of(*row);
  if (ends_with(name, "[<-") && TYPEOF(function) == SPECIALSXP) return unusable("primitive");
  if (TYPEOF(function) != CLOSXP ||
      (row == nullptr && is_standard_environment(closure_environment(function)))) {
    return unusable(concat("`", name,
                           "` is not among the functions that work in a parallel loop. "
                           "Compute it before the loop, or see ?\"gpu-subset\""));
  }
  item->r = Root(function);
  found.function = read_closure(function);
  found.in_frame = closure_environment(function) == frame;
  return found;
}

Found describe(const Item& item, const std::string& name, SEXP frame, bool as_array) {
  Found found;
  if (item == nullptr || item->is_absent()) return found;
  SEXP value = item->r;
  if (item->is_data()) {
    found.kind = Kind::kData;
    found.type = item->type;
    found.rank =
        item->is_scalar() && !as_array ? Found::kScalar : static_cast<int>(item->shape.dim.size());
    found.labelled = labelled_axes(*item);
    found.is_factor = item->is_factor;
    found.is_constant = item->is_constant && !as_array;
  } else if (item->kind == Object::Kind::kList || TYPEOF(value) == VECSXP ||
             TYPEOF(value) == ENVSXP) {
    found.kind = Kind::kList;
  } else if (item->is_null()) {
    found.kind = Kind::kNull;
  } else if (Rf_isFunction(value) == TRUE) {
    return describe_function(item, name, frame);
  } else if (is_one_string(value)) {
    found.kind = Kind::kString;
    found.text = utf8(STRING_ELT(value, 0));
  } else if (item->kind == Object::Kind::kLost) {
    return unusable(
        concat("`", name, "` was private to an earlier parallel loop; assign it again"));
  } else {
    return unusable(concat("`", name,
                           "` is not a plain logical, integer or real vector; convert "
                           "it with as.numeric()"));
  }
  return found;
}

SEXP symbol_of(const Lookup& lookup) {
  if (lookup.symbol == nullptr) lookup.symbol = symbol_named(lookup.name);
  return static_cast<SEXP>(lookup.symbol);
}

// Whether the search for a symbol gets as far as `frame`.
bool reaches(SEXP frame, SEXP symbol, SEXP from) {
  for (; from != R_GlobalEnv && from != R_EmptyEnv; from = parent_environment(from)) {
    if (from == frame) return true;
    if (R_existsVarInFrame(from, symbol) == TRUE) return false;
  }
  return false;
}

bool fits(const Variant& variant, Resolver& resolver) {
  if (variant.lookups.size() < resolver.given.size()) return false;
  resolver.rewind();
  for (std::size_t k = 0; k < variant.lookups.size(); ++k) {
    const Lookup& lookup = variant.lookups[k];
    if ((lookup.mode == Mode::kGiven) != (k < resolver.given.size())) return false;
    const bool is_same = lookup.mode == Mode::kGiven ? resolver.given[k].found == lookup.found
                                                     : resolver.resolve(lookup) == lookup.found;
    if (!is_same) return false;
  }
  const auto& guards = variant.kernel->guards;
  return std::all_of(guards.begin(), guards.end(),
                     [&](const Guard& guard) { return holds(guard, resolver.inputs); });
}

}  // namespace

Item field_of(const Item& list, const std::string& name, SEXP accessor) {
  if (list->kind == Object::Kind::kList) {
    const auto& names = list->call.tags;
    const auto place = std::find(names.begin(), names.end(), name);
    if (place != names.end()) return list->call.items[place - names.begin()];
  }
  const Protected label(r_string(name));
  Item field =
      from_r(evaluate(Rf_lang3(accessor, Protected(quoted(to_r(list))), label), R_GlobalEnv));
  field->name = name;
  field->is_argument = list->is_argument;
  field->may_change_in_place = Rf_inherits(list->r, "data.table") == TRUE;
  if (field->is_argument && field->array != nullptr) Frame::innermost()->has_array_argument = true;
  return field;
}

Found Resolver::add(Item item, const std::string& name, bool as_array) {
  Input input;
  if (item != nullptr && item->is_data()) {
    input = {item->value, static_cast<Count>(item->shape.length), &item->shape.dim};
  } else if (item != nullptr && Rf_isFunction(item->r) == TRUE) {
    item = std::make_shared<Object>(*item);
  }
  inputs.push_back(input);
  items.push_back(item);
  return describe(item, name, environment_, as_array);
}

void Resolver::give(Item item, std::string name, bool as_array) {
  Found found = add(std::move(item), name, as_array);
  given.push_back({Mode::kGiven, std::move(name), Lookup::kFrame, std::move(found)});
}

void Resolver::rewind() {
  items.resize(given.size());
  inputs.resize(given.size());
}

Item Resolver::find(const Lookup& lookup) {
  const Item parent = lookup.parent == Lookup::kFrame ? nullptr : items[lookup.parent];
  if (lookup.mode == Mode::kField) return field_of(parent, lookup.name, R_DollarSymbol);
  if (lookup.mode == Mode::kElement) return field_of(parent, lookup.name, R_Bracket2Symbol);
  if (lookup.mode == Mode::kPart) return field_of(parent, lookup.name, R_BracketSymbol);
  if (lookup.mode == Mode::kQuery) return apply(lookup.name, {parent});
  if (lookup.mode == Mode::kLevel || lookup.mode == Mode::kRow || lookup.mode == Mode::kColumn) {
    SEXP levels = lookup.mode == Mode::kLevel
                      ? Rf_getAttrib(parent->r, R_LevelsSymbol)
                      : labels_of(*parent, lookup.mode == Mode::kRow ? 0 : 1);
    return from_r(call_r("base", "match",
                         {Protected(r_string(lookup.name)), levels, Protected(r_number(0))}));
  }
  if (lookup.mode == Mode::kExported) {
    const std::size_t colons = lookup.name.find("::");
    return from_r(
        evaluate(Rf_lang3(R_DoubleColonSymbol, symbol_named(lookup.name.substr(0, colons)),
                          symbol_named(lookup.name.substr(colons + 2))),
                 R_BaseEnv));
  }
  SEXP environment = parent == nullptr ? environment_ : closure_environment(parent->r);
  // Only a name that was not there before needs asking about; otherwise R's error is the right one.
  const bool is_doubtful = lookup.found.kind == Kind::kAbsent;
  SEXP symbol = symbol_of(lookup);
  if (lookup.mode == Mode::kFunction) return from_r(Frame::function_named(symbol, environment));
  if (lookup.name == "...") return nullptr;
  if (is_doubtful && !Frame::exists(symbol, environment)) return nullptr;
  Item item = Frame::get(symbol, environment);
  if (item->is_data() && item->shape.length == 1 && lookup.mode != Mode::kArray) to_r(item);
  return item;
}

Found Resolver::resolve(const Lookup& lookup) {
  const bool is_name = lookup.mode == Mode::kVariable || lookup.mode == Mode::kFunction;
  if (is_name && lookup.parent != Lookup::kFrame &&
      reaches(environment_, symbol_of(lookup), closure_environment(items[lookup.parent]->r))) {
    Found found = add(nullptr, lookup.name, false);
    found.in_frame = true;
    return found;
  }
  const Item item = find(lookup);
  if (item != nullptr && item->is_vector() && item->name.empty()) item->name = lookup.name;
  return add(item, lookup.name, lookup.mode == Mode::kArray);
}

std::shared_ptr<Variant> Variants::find(Resolver& resolver, Job job) {
  // Resolving runs R code, which may come back here.
  for (std::size_t k = 0; k < variants_.size(); ++k) {
    auto variant = variants_[k];
    if (fits(*variant, resolver)) return variant;
  }
  resolver.rewind();
  auto variant = std::make_shared<Variant>();
  variant->lookups = resolver.given;
  variant->kernel =
      Translator::build(resolver, variant->lookups, [&](Translator& t) { job(t, *variant); });
  if (variants_.size() == kMostVariants) variants_.erase(variants_.begin());
  variants_.push_back(variant);
  return variant;
}

}  // namespace cudr::compiler
