#include "compiler/plan/pending.h"

#include "compiler/ir/walk.h"
#include "compiler/plan/compute.h"
#include "compiler/plan/whole_summaries.h"
#include "device/capture.h"

namespace cudr::compiler {
namespace {

using Cost = Value::Cost;

constexpr int kMostFused = 64;
// Operators on arrays cannot tell that a loop has come round, so their chains are kept short.
constexpr int kMostFusedWithoutCode = 16;

// Translates the call alone, to learn the form of its result. A refusal leaves the call to R.
void examine(const Builtin& row, Translator& t, Variant& variant, Values& arguments) {
  const bool summarizes = row.role == Role::kSummary;
  const Value result =
      summarizes ? summarize(t, row, arguments) : t.bind_arguments_and_lower(row, arguments);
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

// A replay must not compute it again, from what its operands hold by then.
bool is_from_outside_graph(const Object& x) {
  return Capture::active() != nullptr && !x.is_from_capture;
}

// Whether the result may need an element of operand k twice, or may skip one that would warn.
bool is_read_unevenly(const Object& result, int k) {
  const Call& call = result.call;
  const Object& operand = *call.items[k];
  const Role role = call.row->role;
  if (k == call.read_once) return false;
  if (call.row->name == "[" && k == 0 && operand.owes_warning()) return true;
  return operand.pending.cost != Cost::kLoad &&
         (role == Role::kCombining || operand.shape.length < result.shape.length ||
          (role == Role::kRearranging && operand.shape.length != result.shape.length));
}

int operations_in(const Object& x) {
  int count = x.is_pending() ? 1 : 0;
  for (const Item& operand : x.call.items) count += operations_in(*operand);
  return count;
}

void compute_variables_in(const Call& call) {
  for (const Item& item : Items(call.items)) {
    if (!item->is_pending()) continue;
    item->pending.is_exposed ? compute(*item) : compute_variables_in(item->call);
  }
}

// Operands stay pending only if each of their elements is needed once. Ending a chain at each turn
// of a loop lets every turn use the same kernels.
void settle_operands(Object& result) {
  const Call& call = result.call;
  Pending& pending = result.pending;
  const bool has_code = call.environment != R_GlobalEnv;
  int room = (has_code ? kMostFused : kMostFusedWithoutCode) - 1;
  const auto is_too_long = [&](const Object& x) {
    return operations_in(x) > room || (has_code && has_work_of(x, call.code));
  };
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    const Item& item = call.items[k];
    // Only while both are pending can the masks in x[x > 0] <- -x[x > 0] be seen to be the same.
    if (item->type == Type::kLogical && !item->pending.is_exposed && is_too_long(*item))
      compute_variables_in(item->call);
    if (!item->is_pending()) continue;
    const Pending& operand = item->pending;
    item->pending.is_operand = true;
    if (is_read_unevenly(result, static_cast<int>(k)) || is_too_long(*item) ||
        is_from_outside_graph(*item)) {
      compute(*item);
      continue;
    }
    room -= operations_in(*item);
    // A summary is computed before the kernel that reads it.
    if (!result.is_summary()) pending.cost = std::max(pending.cost, operand.cost);
    pending.may_warn |= operand.may_warn;
    pending.may_fail |= operand.may_fail;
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

bool has_no_na(const Call& call) {
  static const Names kTests = {"is.na", "is.nan", "is.finite", "is.infinite"};
  static const Names kLogic = {"!", "&", "|", "xor"};
  return kTests.count(call.row->name) != 0 ||
         (kLogic.count(call.row->name) != 0 &&
          !any_item(call, [](const Object& x) { return !x.facts.has_no_na; }));
}

}  // namespace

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
  if (!form.printed) form.printed = print_kernel(*form.kernel, {});
  result->call = call;
  Pending& pending = result->pending;
  pending.cost = form.cost;
  pending.device = &current_stream().device();
  pending.may_warn = form.printed->may_warn;
  // An error belongs to this call. The rule for subscripts has checked them already.
  pending.may_fail = pending.cannot_wait = form.printed->may_fail && call.row->name[0] != '[';
  if (call.row->role == Role::kSummary) {
    const bool is_extreme = call.row->name == "max" || call.row->name == "min";
    pending.may_warn = may_warn(form.kernel->body) || (is_extreme && may_be_empty(call));
    if (form.type == Type::kFloat) result->type = Type::kDouble;
  }
  result->facts.has_no_na = form.type == Type::kLogical && has_no_na(call);
  result->is_from_capture = Capture::active() != nullptr;
  return result;
}

bool has_work_of(const Object& x, SEXP code) {
  return x.is_pending() &&
         (x.call.code.get() == code ||
          any_item(x.call, [&](const Object& operand) { return has_work_of(operand, code); }));
}

std::shared_ptr<Variant> form_of(const Call& call, CallGraph& alone) {
  return alone.variant("e", [&](Translator& t, Variant& variant, Values& arguments) {
    examine(*call.row, t, variant, arguments);
  });
}

void attach_operands(Object& result) {
  settle_operands(result);
  preserve_operands(result);
}

Item pending_call(const Call& call) {
  CallGraph alone(call);
  const auto form = form_of(call, alone);
  if (!form->kernel->refusal.empty()) return nullptr;
  Item result = pending_result(call, *form, alone.resolver.inputs);
  if (result != nullptr) attach_operands(*result);
  return result;
}

bool is_by_position(const Builtin& row) {
  return row.role == Role::kElementwise &&
         (row.labels == Labels::kOperands || row.labels == Labels::kFirst ||
          row.labels == Labels::kLongest || starts_with(row.name, "as.") ||
          starts_with(row.name, "bitw"));
}

}  // namespace cudr::compiler
