// Functions of whole vectors that R code in cudr defines in simpler terms. That code runs like any
// helper, and gives NULL for arguments that it leaves to R.

#include <algorithm>
#include <climits>
#include <cmath>

#include "algorithm/cusolver.h"
#include "compiler/handover/region.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"
#include "compiler/plan/whole_rules.h"

namespace cudr::compiler {
namespace {

SEXP evaluate_definition(SEXP closure, const Tree& function, const Call& call) {
  const Journal::Alias alias(call.code);
  const Protected scratch(R_NewEnv(R_BaseEnv, FALSE, 0));
  Loans loans(scratch);
  const Protected code(Rf_lang1(loans.lend(
      symbol_named(call.row->name), Script::of(function).twin(closure_environment(closure)))));
  SEXP last = code;
  const auto add = [&](SEXP argument, const std::string& tag) {
    last = SETCDR(last, Rf_cons(argument, R_NilValue));
    if (!tag.empty()) SET_TAG(last, symbol_named(tag));
  };
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    const Item& item = call.items[k];
    SEXP name = symbol_named(item->name.empty() ? "x" : item->name);
    add(item->is_absent() ? R_MissingArg : loans.lend(name, expose(item)), call.tags[k]);
  }
  // Some results hold the user's call, or names from it.
  if (!function->arguments.empty() && function->arguments.back().name == ".call")
    add(loans.lend(Rf_install("call"), call.code), ".call");
  return evaluate(code, scratch);
}

Item run_definition(SEXP closure, const Call& call) {
  const Tree function = read_closure(closure);
  if (!match_arguments(function->arguments, call.tags).problem.empty()) return nullptr;
  // The user's own function must run in the user's session, which knows its variables.
  const auto is_function = [](const Item& item) { return Rf_isFunction(item->r) == TRUE; };
  bool has_advised = true;
  std::optional<Session> session;
  if (Session::current() == nullptr ||
      std::none_of(call.items.begin(), call.items.end(), is_function))
    session.emplace(false, false, has_advised);
  const Protected value(evaluate_definition(closure, function, call));
  Item result = from_r_as_is(value);
  if (!call.keeps_numbers || result->masked != nullptr) settled(result);
  const bool may_hold_temporaries = result->in_r || result->attributes.get() != R_NilValue;
  if (session && may_hold_temporaries) session->temporaries.pass_on(value);
  if (session && !may_hold_temporaries) session->temporaries.finish(true);
  return result->is_null() ? nullptr : result;
}

Offer by_libraries(const Call& call) {
  // R's LAPACK takes less time over a smaller matrix than the libraries' launches and waits do.
  const std::size_t smallest_matrix = 4 * smallest_large();
  std::size_t longest = 0;
  for (const Item& item : call.items) longest = std::max(longest, item->shape.length);
  if (longest > INT_MAX)
    return unable("the libraries take at most 2^31 elements; give it less data");
  if (longest < smallest_matrix)
    return {Offer::Left::kByChoice, "its matrix is so small that R is the quicker"};
  Device& device = current_stream().device();
  current_stream().forbid_in_capture("Factoring a matrix");
  if (!device.is_cpu() && !algorithm::can_factorize(device))
    return unable("cuSOLVER or cuBLAS is missing; gpu_install(\"libraries\") fetches them");
  const Item result = run_definition(internal_function(call.row->whole_definition), call);
  if (result == nullptr) return nullptr;
  workload.add(longest);
  if (result->is_scalar() && result->type == Type::kLogical) {
    return {Offer::Left::kForLibrary,
            device.is_cpu()
                ? "R stands in for cuSOLVER on the CPU device"
                : "R takes over from cuSOLVER for a matrix that is near singular or not finite"};
  }
  note_call(call, "library", "cuSOLVER and cuBLAS");
  return result;
}

// Runs the R function that says how to do the call with whole vectors.
Offer by_definition(const Call& call) {
  const bool is_macro = call.row->role == Role::kMacro;
  const auto is_odd = [&](const Item& item) {
    if (call.row->takes_groups || Rf_isFunction(item->r) == TRUE) return false;
    if (is_macro || item->is_null() || is_one_string(item->r)) return is_macro && item->is_factor;
    return !item->is_data || item->is_factor || item->shape.length == 0 ||
           item->shape.dim.size() > 2;
  };
  if (std::any_of(call.items.begin(), call.items.end(), is_odd) ||
      (!is_macro && !call.row->takes_groups && !has_many_pairs(call) &&
       std::none_of(call.items.begin(), call.items.end(), suits_device))) {
    return nullptr;
  }
  if (call.row->uses_libraries) return by_libraries(call);
  const Tree definition = read_closure(internal_function(call.row->whole_definition));
  const std::optional<Call> resolved = with_named_function(call, definition->arguments);
  if (!resolved) return nullptr;
  return run_definition(internal_function(call.row->whole_definition), *resolved);
}

Offer by_last_resort(const Call& call) {
  const auto is_odd = [](const Object& x) {
    return x.type == Type::kComplex || x.attributes.get() != R_NilValue;
  };
  if (any_item(call, is_odd)) return nullptr;
  const Protected definition(
      call_r("cudr", "last_resort_for", {Protected(r_string(call.row->name))}));
  return definition == R_NilValue ? nullptr : run_definition(definition, call);
}

// A sample by sorting or searching, where it is large enough for that to beat R.
Offer sample_int(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !x[0]->is_scalar()) return nullptr;
  const double n = x[0]->value;
  const auto size = scalar_or(x[1], n);
  const auto replace = flag_or(x[2], false);
  const bool is_weighted = x[3] != nullptr && !x[3]->is_null();
  if (replace.value_or(false) && !is_weighted) return nullptr;
  const bool is_large = size && *size >= static_cast<double>(smallest_large()) && n >= 1 &&
                        n <= INT_MAX && n == std::floor(n);
  if (!is_large || !replace || (!*replace && (*size > n || *size < n / 64)))
    return size && *size >= static_cast<double>(smallest_large())
               ? unable(
                     "a few distinct draws from many are made one by one; draw with replacement if "
                     "repeats do no harm")
               : Offer::Left::kAsTrivial;
  const Item result = run_definition(
      internal_function(*replace ? "whole_weighted_sample" : "whole_distinct_sample"),
      {call.row,
       {x[0], from_number(Type::kDouble, std::floor(*size)),
        is_weighted ? x[3] : from_r(R_NilValue)},
       {"", "", ""},
       call.code});
  return result == nullptr ? Offer(Offer::Left::kAsTrivial) : result;
}

Offer sample(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !x[0]->is_data ||
      (x[0]->shape.length == 1 &&
       !(x[0]->is_scalar() && x[0]->type != Type::kLogical && !x[0]->is_factor &&
         x[0]->value >= 1 && std::isfinite(x[0]->value))))
    return nullptr;
  Call draw{&builtin_named("sample.int"), {x[0]}, {""}, call.code};
  if (!x[0]->is_scalar())
    draw.items[0] = from_number(Type::kDouble, static_cast<double>(x[0]->shape.length));
  for (std::size_t k = 1; k < x.size(); ++k) {
    if (x[k] == nullptr) continue;
    draw.items.push_back(x[k]);
    draw.tags.push_back(call.row->formals[k].name);
  }
  const Offer positions = offer(draw);
  if (positions.result == nullptr || x[0]->is_scalar()) return positions;
  return apply("[", {x[0], positions.result});
}

const WholeArrayRules kRules = {
    {kDefinedWhole, by_definition},
    {kLastResort, by_last_resort},
    {"sample.int", sample_int},
    {"sample", sample},
};

}  // namespace
}  // namespace cudr::compiler
