// What a call does to the lives of its arguments.
#pragma once

#include "bindings/call.h"

namespace cudr::binding {

// Checks that what the routine would release may be released by it. False if that is host memory
// that is still in use: it will be released when the use ends, and the routine must not run.
bool begin_releases(Call& call);

// After success: records what was released, and keeps alive what the library goes on using.
void settle_lifetimes(Call& call);

}  // namespace cudr::binding
