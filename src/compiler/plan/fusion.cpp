#include "compiler/plan/fusion.h"

#include <algorithm>

#include "array/r_vector.h"
#include "compiler/plan/device_numbers.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/late_checks.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/masks.h"
#include "compiler/plan/precision.h"
#include "compiler/plan/quiet_calls.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/uploads.h"
#include "compiler/plan/variables.h"
#include "compiler/plan/whole_complex.h"
#include "compiler/plan/whole_rules.h"
#include "compiler/plan/whole_summaries.h"
#include "device/capture.h"

namespace cudr::compiler {
namespace {

using Left = Offer::Left;

std::vector<WholeArrayRule>& whole_array_rules() {
  static std::vector<WholeArrayRule> rules;
  return rules;
}

Offer try_rules_named(std::string_view name, const Call& call) {
  for (const WholeArrayRule& rule : whole_array_rules()) {
    if (name[0] != rule.name[0] || name != rule.name) continue;
    if (Offer outcome = rule.rule(call); outcome.is_decided()) return outcome;
  }
  return nullptr;
}

bool fuses(const Builtin& row) { return row.lower != nullptr && row.role != Role::kInThread; }

bool is_function(const Object& x) { return Rf_isFunction(x.r) == TRUE; }

// Something that only R knows what to do with.
bool is_foreign(const Object& x) {
  return !x.is_data && !x.is_null() && !x.is_absent() && !is_one_string(x.r) && !is_function(x);
}

// Whether R has a rule of its own for the operands' attributes.
bool has_odd_attributes(const Call& call) {
  const Builtin& row = *call.row;
  int attributed = 0;
  for (const Item& item : call.items) {
    attributed += item->attributes.get() != R_NilValue ? 1 : 0;
    const Shape& shape = item->shape;
    const bool is_odd = row.labels == Labels::kUnknown ||
                        (row.role == Role::kCombining && shape.dim.size() == 1) ||
                        (shape.dim.size() > 1 && shape.names.get() != R_NilValue);
    if (is_odd && item->has_labels()) return true;
  }
  static const Names kKeepingAll = {"!", "ifelse", "diff", "pmax", "pmin"};
  return attributed > 1 || (attributed == 1 && kKeepingAll.count(row.name) != 0);
}

// The rules take NULL as an empty vector, or as an argument left out. For these R mostly stops.
bool has_odd_null(const Call& call) {
  static const Names kOptions = {"method", "ties.method", "type", "na.rm", "nrow", "ncol"};
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    if (call.items[k]->is_null() &&
        (is_by_position(*call.row) || kOptions.count(call.tags[k]) != 0))
      return true;
  }
  return false;
}

// R warns or stops where a 1 by 1 matrix is recycled. Making the call on small operands lets it.
void object_to_recycling(Call call) {
  for (Item& item : call.items)
    item = from_r(position_vector(item->shape.dim.empty() ? Shape(2) : item->shape));
  call_in_r(call);
}

// Constant memory is filled from the host, with the kernel's other arguments.
Item as_constant(const Item& x) {
  if (!x->is_vector() || x->type == Type::kFloat ||
      x->shape.length * size_of(x->type) > kConstantBytes ||
      (!x->in_r && current_stream().capture() != nullptr)) {
    return x;
  }
  to_r(x);
  auto marked = std::make_shared<Object>(*x);
  marked->is_constant = true;
  return marked;
}

// A value that has the shape or the type of x, for R to ask about without a download.
Item stand_in(const Builtin& row, const Object& x) {
  if (!starts_with(row.name, "is.") || row.name == "is.matrix")
    return from_r(position_vector(x.shape));
  return from_r(new_vector(vector_type_of(x.type), 0));
}

std::size_t longest_operand(const Call& call) {
  std::size_t longest = 0;
  for (const Item& item : call.items) {
    if (item->is_vector()) longest = std::max(longest, item->shape.length);
    if (call.row->takes_groups && item->in_r && Rf_inherits(item->r, "data.frame") == TRUE &&
        Rf_xlength(item->r) > 0)
      longest = std::max<std::size_t>(longest, Rf_xlength(VECTOR_ELT(item->r, 0)));
  }
  return longest;
}

bool is_all_in_r(const Call& call) {
  return !any_item(call, [](const Object& x) { return !x.in_r; });
}

// Such work cannot be put off, since variables may change and the frame may end.
bool depends_on_frame(const Call& call, const Variant& form) {
  const auto is_name = [](const Lookup& lookup) {
    return lookup.mode == Lookup::Mode::kVariable || lookup.mode == Lookup::Mode::kArray ||
           lookup.mode == Lookup::Mode::kFunction || lookup.mode == Lookup::Mode::kInternal;
  };
  return any_item(call, [](const Object& x) { return TYPEOF(x.r) == CLOSXP; }) ||
         std::any_of(form.lookups.begin(), form.lookups.end(), is_name);
}

bool may_put_off(const Call& summary) {
  if (!summary.keeps_numbers || !is_plain_summary(summary) || Capture::active() != nullptr)
    return false;
  const Object& x = *summary.items[0];
  return x.shape.length > 1 && x.type != Type::kComplex &&
         (is_real(x.type) || static_cast<double>(x.shape.length) <= kLargestInteger) &&
         has_fixed_type(*summary.row, x.type, may_be_empty(summary));
}

Offer left_for_operand(const Call& call) {
  for (const Item& item : call.items) {
    if (!is_foreign(*item)) continue;
    static const Names kOfStrings = {"==",    "!=", "%in%", "match", "unique", "duplicated",
                                     "is.na", "[",  "c",    "rep",   "rev",    "sample"};
    if (TYPEOF(item->r) == STRSXP && kOfStrings.count(call.row->name) != 0)
      return {Left::kByChoice, "it only picks or compares strings, which R holds"};
    const std::string name = item->name.empty() ? "an argument" : concat("`", item->name, "`");
    if (TYPEOF(item->r) == STRSXP)
      return unable(concat(name, " holds strings; give each a number first, with match()"));
    const std::string what =
        item->in_r ? describe(item->r)
                   : concat("an array of ", element_name(item->array->element_type()));
    return unable(concat(name, " is ", what, ", and the device takes only plain vectors of ",
                         "numbers or logicals; as.numeric() or as.matrix() gives one"));
  }
  return nullptr;
}

}  // namespace

bool has_many_pairs(const Call& call) {
  if (call.row->name != "dist" || call.items.empty()) return false;
  const Shape& shape = call.items[0]->shape;
  const std::size_t points = shape.dim.empty() ? shape.length : shape.dim[0];
  return points * points >= 2 * smallest_large() + points;
}

std::optional<Call> with_named_function(Call call, const std::vector<Branch>& formals) {
  const Matching matching = match_arguments(formals, call.tags);
  for (std::size_t k = 0; k < matching.formals.size(); ++k) {
    if (formals[k].name != "FUN" || matching.formals[k] < 0) continue;
    Item& item = call.items[matching.formals[k]];
    if (!is_one_string(item->r)) continue;
    SEXP function = function_if_any(Rf_installTrChar(STRING_ELT(item->r, 0)), call.environment);
    if (function == nullptr) return std::nullopt;
    item = from_r(function);
  }
  return call;
}

Offer only_moved() {
  return {Left::kByChoice, "it only moves values that are in R, which is quicker than a transfer"};
}

void note_call(const Call& call, const char* where, const std::string& why) {
  if (!Journal::is_active() || call.code.get() == R_NilValue) return;
  Journal::note_step(quote(*read_code(call.code)), where, why);
}

WholeArrayRules::WholeArrayRules(std::initializer_list<WholeArrayRule> rules) {
  whole_array_rules().insert(whole_array_rules().end(), rules);
}

SEXP call_in_r(const Call& call) {
  if (would_warning_matter() && !is_quiet_in_r(call)) before_possible_warning();
  // By name, so that a message shows it.
  const Protected code(Rf_lang1(Rf_install(call.row->name.c_str())));
  SEXP last = code;
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    last = SETCDR(last, Rf_cons(Protected(quoted(to_r(call.items[k]))), R_NilValue));
    if (!call.tags[k].empty()) SET_TAG(last, symbol_named(call.tags[k]));
  }
  SEXP function = function_of(*call.row);
  return evaluate(code,
                  TYPEOF(function) == CLOSXP ? closure_environment(function) : R_BaseNamespace);
}

Item in_precision_of(const Call& call, Item result) {
  const bool was_float =
      any_item(call, [](const Object& x) { return x.type == Type::kFloat; }) &&
      !any_item(call, [](const Object& x) { return x.is_vector() && x.type == Type::kDouble; });
  if (was_float && result->is_vector() && result->in_r && result->type == Type::kDouble) {
    result->type = Type::kFloat;
    result->array = upload_afresh(*result, Type::kFloat);
    result->in_r = false;
    result->r = {};
  }
  return result;
}

bool has_rule_outside_loops(const Builtin& row) {
  const auto is_its_rule = [&](const WholeArrayRule& rule) { return row.name == rule.name; };
  return fuses(row) || row.whole_definition != nullptr ||
         std::any_of(whole_array_rules().begin(), whole_array_rules().end(), is_its_rule);
}

Offer offer_fused(const Call& call) {
  const Builtin& row = *call.row;
  if (!has_rule_outside_loops(row)) {
    return unable(concat("the device takes ", row.name, "() only within a parallel loop, for many ",
                         "small problems at once; give it less data"));
  }
  if (has_odd_attributes(call)) {
    return unable(
        "the device has no rule for the names or other attributes of its arguments; remove them "
        "with unname() or as.vector()");
  }
  if (!fuses(row)) return unable(kNoRule);
  const auto is_string = [](const Object& x) { return is_one_string(x.r); };
  if (any_item(call, is_string)) {
    const std::optional<Call> resolved = with_named_function(call, row.formals);
    if (resolved && resolved->items != call.items) return offer_fused(*resolved);
  }
  CallGraph graph(call);
  const auto form = form_of(call, graph);
  if (!form->kernel->refusal.empty()) return unable(reason_in(form->kernel->refusal));
  if (row.role == Role::kSummary) {
    workload.add(longest_operand(call));
    Item number = may_put_off(call) ? pending_result(call, *form, graph.resolver.inputs) : nullptr;
    if (number == nullptr || number->pending.may_fail) return summary_of(call, form->type);
    attach_operands(*number);
    keep_on_device(number);
    return number;
  }
  Item result = pending_result(call, *form, graph.resolver.inputs);
  if (result == nullptr) return unable("the result is too long for R");
  const std::size_t length = result->shape.length;
  const std::size_t longest = longest_operand(call);
  if (is_all_in_r(call)) {
    if (std::max(length, longest) < std::max<std::size_t>(smallest_large(), 2))
      return Left::kAsTrivial;
    const bool is_worth_uploading = length > longest || row.name == "t";
    if (row.role == Role::kRearranging && (!is_worth_uploading || result->pending.may_warn))
      return only_moved();
  }
  if (row.role == Role::kDrawing) result->value = draw_seed();
  if (row.labels == Labels::kOperands && result->shape.dim.empty() &&
      any_item(call, [](const Object& x) { return !x.shape.dim.empty(); })) {
    if (any_item(call, [](const Object& x) { return x.has_labels(); })) return unable(kNoRule);
    object_to_recycling(call);
  }
  copy_labels(call, *result);
  attach_operands(*result);
  if (row.role != Role::kRearranging) {
    workload.add(std::max(length, longest));
  } else if (length > 1 && !is_cheap_in_r(*result)) {
    workload.add(length);
  }
  if (depends_on_frame(call, *form)) compute(*result);
  return result;
}

Offer offer(const Call& call) {
  const Builtin& row = *call.row;
  if (row.name == "gpu_constant" && call.items.size() == 1) return as_constant(call.items[0]);
  if (row.role == Role::kShape || row.role == Role::kMarker) return Left::kAsTrivial;
  if (Offer left = row.takes_groups ? Offer() : left_for_operand(call); left.is_decided()) {
    // Their last resorts leave the list of dimnames to R.
    if ((row.name != "matrix" && row.name != "array") || !can_launch() ||
        !suits_device(call.items[0]))
      return left;
    const Offer filled = try_rules_named(kLastResort, call);
    return filled.result != nullptr ? filled : left;
  }
  // R has many rules of its own for empty vectors, and loses no time on them.
  if (any_item(call, [](const Object& x) { return x.is_data && x.shape.length == 0; })) {
    return Left::kAsTrivial;
  }
  if (has_odd_null(call)) return Left::kAsTrivial;
  const std::size_t longest = longest_operand(call);
  const bool may_grow = row.role == Role::kRearranging || row.role == Role::kDrawing ||
                        (row.role == Role::kCombining && longest > 0) || row.name == "sample";
  const bool is_small = is_all_in_r(call) && (longest == 0 || longest < smallest_large());
  if (is_small && !may_grow && !has_many_pairs(call)) return Left::kAsTrivial;
  if (!can_launch()) {
    if (!is_small) workload.add(longest);
    return Left::kAsTrivial;
  }
  for (const Item& item : call.items) item->pending.is_operand = true;
  Offer outcome = has_complex_operand(call) ? offer_complex(call) : nullptr;
  if (!outcome.is_decided())
    outcome =
        try_rules_named(row.whole_definition != nullptr ? kDefinedWhole : row.name.c_str(), call);
  if (!outcome.is_decided()) outcome = offer_fused(call);
  if (outcome.result != nullptr || outcome.left != Left::kUnable) return outcome;
  const Offer other = try_rules_named(kLastResort, call);
  return other.result != nullptr ? other : outcome;
}

Offer offer_unsettled(const Call& given) {
  std::optional<Call> rounded;
  if (computes_in_single && can_launch()) rounded = in_single(given);
  const Call& call = rounded ? *rounded : given;
  if (Item result = can_launch() ? offer_masked(call) : nullptr) return result;
  for (const Item& item : call.items) {
    if (item->masked != nullptr) settled(item);
  }
  if (any_item(call, [](const Object& x) { return x.is_device_number(); })) {
    if (Item result = offer_with_numbers(call)) return result;
    for (const Item& item : call.items) settled(item);
  }
  return offer(call);
}

Item apply(Call call) {
  call.keeps_numbers = false;
  const Builtin& row = *call.row;
  if (row.role == Role::kShape && call.items.size() == 1 && call.items[0]->is_data &&
      !call.items[0]->in_r) {
    call.items[0] = stand_in(row, *call.items[0]);
  }
  const Offer outcome = offer(call);
  return outcome.result != nullptr ? outcome.result
                                   : in_precision_of(call, from_r(call_in_r(call)));
}

Item apply(std::string_view name, Items items, std::vector<std::string> tags) {
  tags.resize(items.size());
  return apply(Call{&builtin_named(name), std::move(items), std::move(tags)});
}

}  // namespace cudr::compiler
