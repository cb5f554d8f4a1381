#include "compiler/plan/compute.h"

#include "array/transfer.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/pass.h"
#include "compiler/plan/whole_summaries.h"

namespace cudr::compiler {
namespace {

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

}  // namespace

SEXP blamed_for(const Call& call) {
  for (const Item& item : call.items) {
    if (item->owes_warning()) return item->pending.blamed;
  }
  return call.code;
}

void compute(Object& pending) {
  // A warning's handler may compute the value too, and so end `pending.call`.
  const Call call = pending.call;
  const StreamFor stream(pending);
  if (pending.is_summary()) return compute_summary(pending);
  compute_summaries_beneath(call);
  if (!pending.is_pending()) return;
  if (pending.shape.length == 0) {
    pending.array = Array::create(current_stream(), element_type_of(pending.type), pending.shape);
  } else {
    if (pending.pending.was_fused) note_second_use(pending);
    Pass pass(call, pending.value, time_for(pending.pending), pending.shape.length);
    pass.require("f", [&](Translator& t, Variant&, Values& arguments) {
      const Value result = t.bind_arguments_and_lower(*call.row, arguments);
      pass.graph.spread(t, result);
      t.whole_vector(result);
    });
    note_call(call, "device", "fused");
    const Launch launch = pass.run([&](Launch& ready) {
      if (!pending.pending.may_fail) ready.trust();
    });
    pending.array = launch.written(*pass.variant().kernel->result)->array;
  }
  pending.call = {};
}

Item first_elements(const Item& item, std::size_t count) {
  if (item->shape.length <= count) return nullptr;
  compute_summaries_beneath(Call(item->call));
  if (!item->is_pending()) return from_array(to_array(item)->view(0, count));
  CallGraph graph(item->call, item->value, {});
  const auto variant = graph.variant("h", [&](Translator& t, Variant&, Values& arguments) {
    const Value all = t.bind_arguments_and_lower(*item->call.row, arguments);
    const Expr length = index(static_cast<double>(count));
    t.assume(less(length, all.length));
    t.whole_vector(vector_value(t, all.type, length, all.element, {all}));
  });
  if (!variant->kernel->refusal.empty()) return nullptr;
  Launch launch(*variant, {}, graph.resolver, item->call.code);
  launch.warn(WarningTime::kNever, R_NilValue);
  launch.run();
  return launch.written(*variant->kernel->result);
}

void hand_to_r(const Item& item) {
  if (const std::shared_ptr<Masked> parts = item->masked) {
    hand_to_r(parts->mask);
    if (parts->values != nullptr) hand_to_r(parts->values);
  }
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

void give_owed_warnings(const Item& item) {
  if (const std::shared_ptr<Masked> parts = item->masked) {
    if (parts->values != nullptr) give_owed_warnings(parts->values);
    give_owed_warnings(parts->mask);
  }
  if (item->owes_warning()) compute(*item);
}

ArrayPtr compute_with(Object& pending, const Item& leaf, std::string_view purpose, SideJob job) {
  const Call call = pending.call;
  Pass pass(call, pending.value, time_for(pending.pending));
  const int place = pass.graph.single_out(leaf);
  const auto with_leaf = [&](Translator& t, Variant&, Values& arguments) {
    job(t, t.bind_arguments_and_lower(*call.row, arguments), t.given(place));
  };
  if (place < 0 || !pass.translate(purpose, with_leaf)) return nullptr;
  note_call(call, "device", "fused");
  const Launch launch = pass.run([&](Launch& ready) {
    if (!pending.pending.may_fail) ready.trust();
  });
  const Kernel& kernel = *pass.variant().kernel;
  pending.array = launch.written(*kernel.result)->array;
  pending.call = {};
  return launch.written(*kernel.side_result)->array;
}

}  // namespace cudr::compiler
