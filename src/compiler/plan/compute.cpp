#include "compiler/plan/compute.h"

#include <cmath>

#include "array/transfer.h"
#include "compiler/plan/call_graph.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/launch.h"

namespace cudr::compiler {
namespace {

using Cost = Value::Cost;

// A value that a second kernel needs is worth keeping. And one that owes a warning from an earlier
// call must not give it to the handlers of this one.
void prepare_to_fuse(const Call& call, WarningTime time) {
  for (const Item& item : call.items) {
    if (!item->is_pending()) continue;
    const Pending& pending = item->pending;
    if ((pending.was_fused && pending.cost != Cost::kLoad && time != WarningTime::kNever) ||
        (time == WarningTime::kNow && pending.is_exposed && pending.may_warn &&
         are_warnings_watched())) {
      compute(*item);
    } else {
      prepare_to_fuse(item->call, time);
    }
  }
}

void mark_fused(const Call& call) {
  for (const Item& item : call.items) {
    item->pending.was_fused = true;
    if (item->is_pending()) mark_fused(item->call);
  }
}

WarningTime time_for(const Pending& pending) {
  return pending.was_fused    ? WarningTime::kNever
         : pending.is_exposed ? WarningTime::kLate
                              : WarningTime::kNow;
}

// Work that was put off runs where it would have run then.
class StreamFor {
 public:
  explicit StreamFor(const Object& pending) {
    Stream& current = current_stream();
    if (&current.device() != pending.pending.device) {
      scope_.emplace(pending.pending.device->default_stream());
    } else if (current.capture() != nullptr && !pending.is_from_capture) {
      scope_.emplace(current.outside_capture());
    }
  }

 private:
  std::optional<StreamScope> scope_;
};

std::shared_ptr<Variant> fused(CallGraph& graph, const Builtin& row) {
  auto variant = graph.variant('f', [&](Translator& t, Variant&, Values& arguments) {
    if (row.role != Role::kSummary)
      return t.whole_vector(t.bind_arguments_and_lower(row, arguments));
    t.whole_summary(row, arguments);
  });
  if (!variant->kernel->refusal.empty()) fail(kTranslateError, variant->kernel->refusal);
  return variant;
}

Launch run_fused(Variant& variant, CallGraph& graph, const Call& call, WarningTime time) {
  const Root blamed(blamed_for(call));
  mark_fused(call);
  note_call(call, "device", "fused");
  Launch launch(variant, "", graph.resolver, call.code);
  launch.warn(time, blamed);
  launch.run();
  return launch;
}

}  // namespace

SEXP blamed_for(const Call& call) {
  for (const Item& item : call.items) {
    if (item->owes_warning()) return item->pending.blamed;
  }
  return call.code;
}

Item summary_of(const Call& call, Type type) {
  prepare_to_fuse(call, WarningTime::kNow);
  CallGraph graph(call, 0, true);
  const auto variant = fused(graph, *call.row);
  const Launch launch = run_fused(*variant, graph, call, WarningTime::kNow);
  const double value = launch.result(0);
  if (type == Type::kComplex) return from_complex(value, launch.result(1));
  if (std::isnan(value) && starts_with(call.row->name, "which"))
    return from_r(new_vector(INTSXP, 0));
  return from_number(std::fabs(value) > kLargestInteger ? Type::kDouble : type, value);
}

void compute(Object& pending) {
  // A warning's handler may compute the value too, and so end `pending.call`.
  const Call call = pending.call;
  const StreamFor stream(pending);
  if (pending.shape.length == 0) {
    pending.array = Array::create(current_stream(), element_type_of(pending.type), pending.shape);
  } else {
    const WarningTime time = time_for(pending.pending);
    prepare_to_fuse(call, time);
    CallGraph graph(call, pending.value, true);
    const auto variant = fused(graph, *call.row);
    pending.array = run_fused(*variant, graph, call, time).written(*variant->kernel->result)->array;
  }
  pending.call = {};
}

Item first_elements(const Item& item, std::size_t count) {
  if (item->shape.length <= count) return nullptr;
  if (!item->is_pending()) return from_array(to_array(item)->view(0, count));
  CallGraph graph(item->call, item->value, true);
  const auto variant = graph.variant('h', [&](Translator& t, Variant&, Values& arguments) {
    const Value all = t.bind_arguments_and_lower(*item->call.row, arguments);
    const Expr length = index(static_cast<double>(count));
    t.assume(less(length, all.length));
    t.whole_vector(vector_value(t, all.type, length, all.element, {all}));
  });
  if (!variant->kernel->refusal.empty()) return nullptr;
  Launch launch(*variant, "", graph.resolver, item->call.code);
  launch.warn(WarningTime::kNever, R_NilValue);
  launch.run();
  return launch.written(*variant->kernel->result);
}

void hand_to_r(const Item& item) {
  if (item->is_pending() &&
      (item->pending.cannot_wait ||
       (item->owes_warning() && !item->pending.is_exposed && are_warnings_watched()))) {
    compute(*item);
  }
  if (!preserve(item)) {
    item->array = cast(*item->array, item->array->element_type(), item->array->stream(), "x");
    item->is_borrowed = false;
  }
  item->pending.is_exposed = true;
}

ArrayPtr compute_with(Object& pending, const Item& leaf, char purpose, SideJob job) {
  const Call call = pending.call;
  const WarningTime time = time_for(pending.pending);
  prepare_to_fuse(call, time);
  CallGraph graph(call, pending.value, true);
  const int place = graph.single_out(leaf);
  if (place < 0) return nullptr;
  const auto variant = graph.variant(purpose, [&](Translator& t, Variant&, Values& arguments) {
    job(t, t.bind_arguments_and_lower(*call.row, arguments), t.given(place));
  });
  const Kernel& kernel = *variant->kernel;
  if (!kernel.refusal.empty()) return nullptr;
  const Launch launch = run_fused(*variant, graph, call, time);
  pending.array = launch.written(*kernel.result)->array;
  pending.call = {};
  return launch.written(*kernel.side_result)->array;
}

}  // namespace cudr::compiler
