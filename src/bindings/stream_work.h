// Keeps alive what work on a stream uses: until it has run, or as long as the graph that captured
// it.
#pragma once

#include "bindings/call.h"

namespace cudr::binding {

// After the success of any of the driver's routines.
void keep_for_stream(const Call& call);

// Lets go of what finished work was using. Like any query, it may raise that work's failure.
void drop_finished_work();

void begin_capture(Call& call);
void end_capture(Call& call);

}  // namespace cudr::binding
