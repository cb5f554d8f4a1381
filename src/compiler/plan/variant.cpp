#include "compiler/plan/variant.h"

#include <algorithm>

#include "compiler/plan/fusion.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/late_checks.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/precision.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/temporaries.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;
using Mode = Lookup::Mode;

constexpr std::size_t kMostVariants = 32;
// Too much for registers, so that a kernel need not change when it is raised.
constexpr double kFirstRoom = 32;

Found unusable(std::string why) {
  Found found;
  found.kind = Kind::kUnset;
  found.text = std::move(why);
  return found;
}

// An item that describe() turns into unusable().
Item unusable_item(std::string why) {
  auto item = std::make_shared<Object>();
  item->name = std::move(why);
  return item;
}

Found describe_function(const Item& item, const std::string& name, SEXP frame) {
  Found found;
  found.kind = Kind::kFunction;
  SEXP function = original_of(item->r);
  const Builtin* row = row_of(function);
  if (row != nullptr && has_users_method(*row, function, frame)) {
    return unusable(concat("`", name, "` has a method of its own for plain vectors or matrices"));
  }
  if (row != nullptr && row->role != Role::kMacro) {
    found.builtin = row;
    return found;
  }
  if (row != nullptr) function = macro_of(*row);
  if (ends_with(name, "<-") && TYPEOF(function) == SPECIALSXP) return unusable("primitive");
  if (TYPEOF(function) != CLOSXP || Rf_isS4(function) != FALSE ||
      (row == nullptr && is_standard_environment(closure_environment(function)))) {
    return unusable(concat("`", name,
                           "` is not among the functions that work in a parallel loop. "
                           "Compute it before the loop, or see ?\"gpu-subset\""));
  }
  if (row != nullptr) found.text = row->name;
  item->r = Root(function);
  found.function = read_closure(function);
  found.in_frame = closure_environment(function) == frame;
  found.is_cudrs = closure_environment(function) == cudr_namespace();
  return found;
}

Found describe(const Item& item, const std::string& name, SEXP frame, bool as_array) {
  Found found;
  if (item == nullptr || item->is_absent()) return found;
  SEXP value = item->r;
  if (!item->in_r && !item->is_data && item->array == nullptr) return unusable(item->name);
  if (item->is_scalar() && !item->is_factor && other_attributes(value).get() != R_NilValue) {
    return unusable(concat("`", name, "` has attributes; remove them with as.vector()"));
  }
  if (item->is_data) {
    found.kind = Kind::kData;
    found.type = item->type;
    found.rank =
        item->is_scalar() && !as_array ? Found::kScalar : static_cast<int>(item->shape.dim.size());
    found.labelled = labelled_axes(*item);
    found.is_factor = item->is_factor;
    found.is_constant = item->is_constant && !as_array;
  } else if ((TYPEOF(value) == VECSXP || TYPEOF(value) == ENVSXP) && Rf_isS4(value) == FALSE) {
    found.kind = Kind::kList;
  } else if (item->is_null()) {
    found.kind = Kind::kNull;
  } else if (Rf_isFunction(value) == TRUE) {
    return describe_function(item, name, frame);
  } else if (TYPEOF(value) == STRSXP && other_attributes(value).get() == R_NilValue &&
             Rf_getAttrib(value, R_NamesSymbol) == R_NilValue && Rf_isArray(value) != TRUE) {
    found.kind = is_one_string(value) ? Kind::kString : Kind::kText;
    if (found.kind == Kind::kString) found.text = utf8(STRING_ELT(value, 0));
  } else if (is_one_string(value)) {
    return unusable(concat("`", name, "` has attributes; remove them with as.vector()"));
  } else if (TYPEOF(value) == STRSXP) {
    return unusable(concat("`", name, "` holds strings; give each a number first, with match()"));
  } else {
    return unusable(concat("`", name,
                           "` is not a plain vector of numbers or logicals; convert "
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
  if (variant.is_single != resolver.is_single || variant.lookups.size() < resolver.given.size())
    return false;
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

bool Resolver::is_expendable(const Object& item) const {
  return std::any_of(expendable.begin(), expendable.end(),
                     [&](const auto& entry) { return entry.lock().get() == &item; });
}

Item Resolver::value_found(SEXP value, Place place) {
  places_.resize(items.size());
  places_.push_back(place);
  if (place.first != nullptr && Rf_inherits(value, "gpu_array") == TRUE)
    arrays_found.push_back(place);
  return from_r(value);
}

Item Resolver::field(const Lookup& lookup) {
  SEXP accessor = lookup.mode == Mode::kField  ? R_DollarSymbol
                  : lookup.mode == Mode::kPart ? R_BracketSymbol
                                               : R_Bracket2Symbol;
  const Protected whole(to_r(items[lookup.parent]));
  const std::string why = lookup.mode == Mode::kFrameColumn
                              ? why_not_plain_column(whole, lookup.name)
                              : why_not_plain_field(whole, accessor, lookup.name, environment_);
  if (!why.empty()) return unusable_item(why);
  const Protected label(r_string(lookup.name));
  const Protected value(
      evaluate(Rf_lang3(accessor, Protected(quoted(whole)), label), environment_));
  places_.resize(items.size());
  return value_found(value, places_[lookup.parent]);
}

Item Resolver::variable(const Lookup& lookup, SEXP environment) {
  SEXP symbol = symbol_of(lookup);
  SEXP home = lookup.name == "..." ? nullptr : home_of(symbol, environment);
  const Reading reading = home == nullptr ? Reading::kMissing : reading_of(symbol, home);
  if (reading == Reading::kMissing) return nullptr;
  if (reading == Reading::kHasEffects) {
    return unusable_item(concat("reading `", lookup.name, "` runs code, so R must decide when; ",
                                "copy it to another variable before the loop"));
  }
  // A handler may assign to it.
  if (home != environment_ && R_BindingIsLocked(symbol, home) != TRUE) catch_up_handlers();
  const Protected value(evaluate(symbol, environment));
  const bool is_unshared =
      lookup.mode == Mode::kArray && home == environment_ && is_unshared_temporary(value);
  Item item = value_found(value, {symbol, environment});
  if (is_unshared) expendable.push_back(item);
  if (item->is_data && item->shape.length == 1 && lookup.mode != Mode::kArray) to_r(item);
  return item;
}

Found Resolver::add(Item item, const std::string& name, bool as_array) {
  Input input;
  if (item != nullptr && item->is_data) {
    input = {item->value, static_cast<Count>(item->shape.length), &item->shape.dim};
    if (item->is_scalar() && item->type == Type::kComplex) {
      input.value = COMPLEX_ELT(item->r, 0).r;
      input.imaginary = COMPLEX_ELT(item->r, 0).i;
    }
  } else if (item != nullptr && Rf_isFunction(item->r) == TRUE) {
    item = std::make_shared<Object>(*item);
  }
  inputs.push_back(input);
  items.push_back(item);
  return describe(item, name, environment_, as_array);
}

void Resolver::give(Item item, std::string name, bool as_array) {
  if (given.empty()) {
    constexpr std::size_t kUsualOperands = 4;
    given.reserve(kUsualOperands);
    items.reserve(kUsualOperands);
    inputs.reserve(kUsualOperands);
  }
  Found found = add(std::move(item), name, as_array);
  given.push_back({Mode::kGiven, std::move(name), Lookup::kFrame, std::move(found)});
}

double Resolver::resident_threads() const { return compiler::resident_threads(); }

void Resolver::rewind() {
  items.resize(given.size());
  inputs.resize(given.size());
}

Item Resolver::find(const Lookup& lookup) {
  const Item parent = lookup.parent == Lookup::kFrame ? nullptr : items[lookup.parent];
  if (lookup.mode == Mode::kField || lookup.mode == Mode::kElement || lookup.mode == Mode::kPart ||
      lookup.mode == Mode::kFrameColumn) {
    return field(lookup);
  }
  if (lookup.mode == Mode::kRoom) return from_number(Type::kDouble, kFirstRoom);
  if (lookup.mode == Mode::kInternal) return from_r(internal_function(lookup.name.c_str()));
  if (lookup.mode == Mode::kDerived) {
    // Names and levels need no elements.
    const bool wants_labels = parent->is_data && !parent->in_r &&
                              (lookup.name == "names_along" || lookup.name == "position_of_name") &&
                              parent->has_labels();
    const Protected whole(wants_labels ? position_vector(parent->shape) : to_r(parent));
    return from_r(
        call_r("cudr", lookup.name.c_str(), {whole, Protected(r_string(lookup.argument))}));
  }
  if (lookup.mode == Mode::kQuery) return apply(lookup.name, {parent});
  if (lookup.mode == Mode::kLevel) {
    SEXP levels = Rf_getAttrib(parent->r, R_LevelsSymbol);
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
  if (lookup.mode != Mode::kFunction) return variable(lookup, environment);
  // One of R's own functions can be hidden, but cannot go away.
  SEXP function = lookup.found.builtin != nullptr && lookup.found.builtin->name == lookup.name
                      ? function_named(symbol_of(lookup), environment)
                      : function_if_any(symbol_of(lookup), environment);
  return function == nullptr ? nullptr : from_r(function);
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
  resolver.is_single = computes_in_single;
  // Resolving runs R code, which may come back here.
  for (std::size_t k = 0; k < variants_.size(); ++k) {
    auto variant = variants_[k];
    if (fits(*variant, resolver)) return variant;
  }
  resolver.rewind();
  auto variant = std::make_shared<Variant>();
  variant->lookups = resolver.given;
  variant->is_single = resolver.is_single;
  variant->kernel =
      Translator::build(resolver, variant->lookups, [&](Translator& t) { job(t, *variant); });
  if (variants_.size() == kMostVariants) variants_.erase(variants_.begin());
  variants_.push_back(variant);
  return variant;
}

}  // namespace cudr::compiler
