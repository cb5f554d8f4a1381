// What the rules that call src/algorithm share.
#pragma once

#include "compiler/plan/fusion.h"

namespace cudr::compiler {

// Numbers or logicals that are on the device already, or too many for R to be quicker.
bool suits_device(const Item& x);

// The same elements on the device, with no names.
Item unlabelled(const Item& x);
// Its array, or a converted copy if it has another type.
ArrayPtr as_type(const Item& x, Type type);

// An argument that was left out has the value `fallback`. Anything but one plain value gives none.
std::optional<double> scalar_or(const Item& x, double fallback);
std::optional<bool> flag_or(const Item& x, bool fallback);

// Tells gpu_explain() how the call was done, and counts it as work for the device.
Item done_on_device(const Call& call, const char* how, Item result);

}  // namespace cudr::compiler
