// Makes the result of a call a pending value, and decides which of its operands stay pending.
#pragma once

#include <algorithm>

#include "compiler/plan/call_graph.h"

namespace cudr::compiler {

inline constexpr const char* kNoRule =
    "the device has no rule for these arguments; ?\"gpu-subset\" and ?\"gpu-statistics\" list the "
    "forms that it takes";

template <typename Rule>
bool any_item(const Call& call, Rule rule) {
  return std::any_of(call.items.begin(), call.items.end(),
                     [&](const Item& item) { return rule(*item); });
}

// The translation of the call alone, which shows the form of its result or has a refusal.
std::shared_ptr<Variant> form_of(const Call& call, CallGraph& alone);

// Null if it would be too long for R. It is not ready until attach_operands() has run.
Item pending_result(const Call& call, Variant& form, const Inputs& inputs);
void attach_operands(Object& result);

// The three steps above, for a call that the plan makes itself. The result has no names. Null if
// the call is refused.
Item pending_call(const Call& call);

// Whether the chain has the work of the same piece of code, as it does once a loop has come round.
bool has_work_of(const Object& x, SEXP code);

// Whether each element of the result comes from the operands' elements at its own position.
bool is_by_position(const Builtin& row);

}  // namespace cudr::compiler
