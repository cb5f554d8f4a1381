// Stream capture, and what it forbids.
#pragma once

#include <memory>
#include <vector>

#include "cpu/driver/stream.h"

namespace cudr::cpu::driver {

// A place in a capture, as an event remembers it.
struct CaptureMark {
  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> tail;
};

void capture_work(Stream& stream, WorkPtr work);
CaptureMark mark_capture(Stream& stream);
void join_capture(Stream& stream, const CaptureMark& mark);

// Spoils the capture, and fails.
[[noreturn]] void invalidate(Capture& capture, CUresult status, Reason reason);

// Each fails if some capture forbids the action, and spoils every such capture.
void forbid_capture(Stream& stream, const char* action);
void forbid_implicit_capture(const Stream& stream);
void forbid_captures_in(const Context& context);
void forbid_unsafe_call(const char* action);

void abandon_capture_on(Stream& stream);
void abandon_captures_of(const Context& context);

}  // namespace cudr::cpu::driver
