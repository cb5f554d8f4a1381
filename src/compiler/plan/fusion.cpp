#include "compiler/plan/fusion.h"

#include <algorithm>

#include "array/r_vector.h"
#include "compiler/plan/call_graph.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/uploads.h"
#include "compiler/plan/whole_complex.h"
#include "device/capture.h"

namespace cudr::compiler {
namespace {

using Cost = Value::Cost;
using Left = Offer::Left;

constexpr int kMostFused = 64;
// Operators on arrays cannot tell that a loop has come round, so their chains are kept short.
constexpr int kMostFusedWithoutCode = 16;
constexpr const char* kNoRule =
    "the device has no rule for these arguments; ?\"gpu-subset\" and ?\"gpu-statistics\" list the "
    "forms that it takes";

std::vector<WholeArrayRule>& whole_array_rules() {
  static std::vector<WholeArrayRule> rules;
  return rules;
}

Offer try_whole_array_rules(const Call& call) {
  const std::string_view name =
      call.row->whole_definition != nullptr ? kDefinedWhole : call.row->name.c_str();
  for (const WholeArrayRule& rule : whole_array_rules()) {
    if (name[0] != rule.name[0] || name != rule.name) continue;
    if (Offer outcome = rule.rule(call); outcome.is_decided()) return outcome;
  }
  return nullptr;
}

template <typename Rule>
bool any_item(const Call& call, Rule rule) {
  return std::any_of(call.items.begin(), call.items.end(),
                     [&](const Item& item) { return rule(*item); });
}

bool is_function(const Object& x) { return Rf_isFunction(x.r) == TRUE; }

// Something that only R knows what to do with.
bool is_foreign(const Object& x) {
  return !x.is_data && !x.is_null() && !x.is_absent() && !is_one_string(x.r) && !is_function(x);
}

// Translates the call alone, to learn the form of its result. A refusal leaves the call to R.
void examine(const Builtin& row, Translator& t, Variant& variant, Values& arguments) {
  const bool summarizes = row.role == Role::kSummary;
  const Value result =
      summarizes ? t.whole_summary(row, arguments) : t.bind_arguments_and_lower(row, arguments);
  const Kernel& kernel = t.kernel();
  if (t.doomed() || !result.is(Value::Kind::kData) || !result.length->uniform || result.is_factor ||
      (!summarizes && !result.is_scalar() && !kernel.serial_lengths.empty()) ||
      (t.draw_count() != 0 && row.role != Role::kDrawing)) {
    t.refuse(kNoRule);
  }
  if (!summarizes) t.whole_vector(result);
  for (const Storage& storage : kernel.storages) {
    if (storage.space == Storage::Space::kScratch) t.refuse(kNoRule);
  }
  variant.type = result.type;
  variant.length = result.length;
  variant.dims = result.dims;
  variant.cost = result.cost;
}

Item pending_result(const Call& call, Variant& form, const Inputs& inputs) {
  auto result = std::make_shared<Object>();
  result->is_data = true;
  result->type = form.type;
  const double length = host_value(form.length, inputs);
  if (!(length < 0x1p52)) return nullptr;
  result->shape.length = static_cast<std::size_t>(length);
  for (const Expr& extent : form.dims) {
    if (host_value(extent, inputs) > kLargestInteger) return nullptr;
    result->shape.dim.push_back(static_cast<int>(host_value(extent, inputs)));
  }
  if (!form.printed) form.printed = print_kernel(*form.kernel, "");
  result->call = call;
  Pending& pending = result->pending;
  pending.cost = form.cost;
  pending.operations = 1;
  pending.device = &current_stream().device();
  pending.may_warn = form.printed->may_warn;
  // An error belongs to this call. The rule for subscripts has checked them already.
  pending.cannot_wait = form.printed->may_fail && call.row->name[0] != '[';
  result->is_from_capture = Capture::active() != nullptr;
  return result;
}

// Whether the chain has the work of the same piece of code, as it does once a loop has come round.
bool has_work_of(const Object& x, SEXP code) {
  return x.is_pending() &&
         (x.call.code.get() == code ||
          any_item(x.call, [&](const Object& operand) { return has_work_of(operand, code); }));
}

// A replay must not compute it again, from what its operands hold by then.
bool is_from_outside_graph(const Object& x) {
  return Capture::active() != nullptr && !x.is_from_capture;
}

// Operands stay pending only if each of their elements is needed once. Ending a chain at each turn
// of a loop lets every turn use the same kernels.
void settle_operands(Object& result) {
  const Call& call = result.call;
  const Role role = call.row->role;
  Pending& pending = result.pending;
  const bool has_code = call.environment != R_GlobalEnv;
  for (const Item& item : call.items) {
    if (!item->is_pending()) continue;
    const Pending& operand = item->pending;
    const bool is_reread =
        role == Role::kCombining || item->shape.length < result.shape.length ||
        (role == Role::kRearranging && item->shape.length != result.shape.length);
    if ((is_reread && operand.cost != Cost::kLoad) ||
        pending.operations + operand.operations > (has_code ? kMostFused : kMostFusedWithoutCode) ||
        (has_code && has_work_of(*item, call.code)) || is_from_outside_graph(*item)) {
      compute(*item);
      continue;
    }
    pending.operations += operand.operations;
    pending.cost = std::max(pending.cost, operand.cost);
    pending.may_warn |= operand.may_warn;
  }
  pending.blamed = Root(blamed_for(call));
}

// Pending work must not see a later write, and C code can write to any R vector.
void preserve_operands(Object& result) {
  const bool is_cheap = is_cheap_in_r(result) && !any_item(result.call, [](const Object& x) {
                          return x.is_vector() && x.shape.length >= smallest_large();
                        });
  for (Item& item : result.call.items) {
    if (item->is_vector() && item->in_r && !item->is_pending()) {
      item = std::make_shared<Object>(*item);
      if (is_cheap || item->is_constant || item->is_factor) item->r = Root(fresh_r_value(item));
      if (is_cheap || item->is_constant) continue;
      to_array(item);
      if (item->is_factor) continue;
      item->in_r = false;
      item->r = {};
    } else {
      result.pending.cannot_wait |= !preserve(item);
    }
  }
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

// R objects where a 1 by 1 matrix is recycled, and is given small operands to say so.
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

// What R can ask about shape or type without the elements.
Item stand_in(const Builtin& row, const Object& x) {
  if (!starts_with(row.name, "is.") || row.name == "is.matrix")
    return from_r(position_vector(x.shape));
  return from_r(new_vector(r_type_of(element_info(element_type_of(x.type)).r_type), 0));
}

std::size_t longest_operand(const Call& call) {
  std::size_t longest = 0;
  for (const Item& item : call.items) {
    if (item->is_vector()) longest = std::max(longest, item->shape.length);
  }
  return longest;
}

bool is_all_in_r(const Call& call) {
  return !any_item(call, [](const Object& x) { return !x.in_r; });
}

Offer left_for_operand(const Call& call) {
  for (const Item& item : call.items) {
    if (!is_foreign(*item)) continue;
    const std::string name = item->name.empty() ? "an argument" : concat("`", item->name, "`");
    const std::string what =
        item->in_r ? describe(item->r)
                   : concat("an array of ", element_name(item->array->element_type()));
    return unable(concat(name, " is ", what, ", and the device takes only plain vectors of ",
                         "numbers or logicals; as.numeric() or as.matrix() gives one"));
  }
  return nullptr;
}

}  // namespace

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

Offer offer_fused(const Call& call) {
  const Builtin& row = *call.row;
  const auto is_its_rule = [&](const WholeArrayRule& rule) { return row.name == rule.name; };
  const bool has_lowering = row.lower != nullptr && row.role != Role::kInThread;
  if (!has_lowering && row.whole_definition == nullptr &&
      std::none_of(whole_array_rules().begin(), whole_array_rules().end(), is_its_rule)) {
    return unable(concat("the device takes ", row.name, "() only within a parallel loop, for many ",
                         "small problems at once; give it less data"));
  }
  if (has_odd_attributes(call)) {
    return unable(
        "the device has no rule for the names or other attributes of its arguments; remove them "
        "with unname() or as.vector()");
  }
  if (!has_lowering) return unable(kNoRule);
  CallGraph graph(call, 0, false);
  const auto form = graph.variant('e', [&](Translator& t, Variant& variant, Values& arguments) {
    examine(row, t, variant, arguments);
  });
  if (!form->kernel->refusal.empty()) return unable(reason_in(form->kernel->refusal));
  if (row.role == Role::kSummary) {
    workload.add(longest_operand(call));
    return summary_of(call, form->type);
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
  settle_operands(*result);
  preserve_operands(*result);
  if (row.role != Role::kRearranging) {
    workload.add(std::max(length, longest));
  } else if (length > 1 && !is_cheap_in_r(*result)) {
    workload.add(length);
  }
  // A function may read variables, which may change.
  if (any_item(call, is_function)) compute(*result);
  return result;
}

Offer offer(const Call& call) {
  const Builtin& row = *call.row;
  if (row.name == "gpu_constant" && call.items.size() == 1) return as_constant(call.items[0]);
  if (row.role == Role::kShape || row.role == Role::kMarker) return Left::kAsTrivial;
  if (Offer left = row.takes_groups ? Offer() : left_for_operand(call); left.is_decided())
    return left;
  // R has many rules of its own for empty vectors, and loses no time on them.
  if (any_item(call, [](const Object& x) { return x.is_data && x.shape.length == 0; })) {
    return Left::kAsTrivial;
  }
  const std::size_t longest = longest_operand(call);
  const bool may_grow = row.role == Role::kRearranging || row.role == Role::kDrawing ||
                        (row.role == Role::kCombining && longest > 0) || row.name == "sample";
  const bool is_small = is_all_in_r(call) && (longest == 0 || longest < smallest_large());
  if (is_small && !may_grow) return Left::kAsTrivial;
  if (!can_launch()) {
    if (!is_small) workload.add(longest);
    return Left::kAsTrivial;
  }
  for (const Item& item : call.items) item->pending.is_operand = true;
  Offer outcome = has_complex_operand(call) ? offer_complex(call) : nullptr;
  if (!outcome.is_decided()) outcome = try_whole_array_rules(call);
  if (!outcome.is_decided()) outcome = offer_fused(call);
  return outcome;
}

Item apply(Call call) {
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
