// Single numbers that the device has made, such as sum(x) or a[k, k]. They stay there while they
// only feed later kernels, and come down when R needs one.
#pragma once

#include "compiler/plan/fusion.h"

namespace cudr::compiler {

// Makes a new result of length 1 such a number if it can be, and otherwise brings it to R.
void keep_on_device(const Item& result);

// The latest such numbers that are still on the device.
Items device_numbers();

// The result of a call that has such numbers among its operands. Null if they must come down.
Item offer_with_numbers(const Call& call);

// One wait brings down this number and all the others. R does any arithmetic that is left.
void bring_to_r(const Item& number);

// Queues the kernels of those that still have vectors to read, which may then change or go.
void launch_device_numbers();

}  // namespace cudr::compiler
