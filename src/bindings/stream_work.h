// Keeps alive what work on a stream uses: until it has run, or as long as the graph that captured
// it.
#pragma once

#include "bindings/invocation.h"

namespace cudr::binding {

// After the success of a routine that takes a stream.
void keep_for_stream(const Invocation& call, CUstream stream);
// After the stream has been destroyed.
void forget_stream(CUstream stream);

// Lets go of what finished work was using. Like any query, it may raise that work's failure.
void drop_finished_work();
// False if drop_finished_work() would plainly do nothing.
bool has_work_to_drop();

void begin_capture(const Invocation& call, CUstream stream, Resource* graph);
void end_capture(CUstream stream, Resource* graph);

}  // namespace cudr::binding
