// The R functions for streams, events, waiting and timing.
#include <cudr/guard.h>

#include "device/event.h"
#include "driver/failure.h"
#include "driver/waiting.h"

namespace cudr {
namespace {

Event& as_event(SEXP value, const Argument& where) {
  return as_handle<Event>(value, where, "an event from gpu_event()");
}

SEXP stream_new(SEXP priority) {
  return wrap_handle(
      Stream::create(current_device(), CU_STREAM_DEFAULT, as_integer<int>(priority, "priority")));
}
CUDR_EXPORT(stream_new);

SEXP stream_run(SEXP stream, SEXP body) {
  const StreamScope scope(as_stream(stream, "stream"));
  return call_r(body);
}
CUDR_EXPORT(stream_run);

SEXP event_new(SEXP stream_argument) {
  Stream& stream = as_stream(stream_argument, "stream");
  stream.forbid_in_capture("Recording an event");
  auto event = std::make_shared<Event>(stream.device());
  event->record(stream);
  return wrap_handle(std::move(event));
}
CUDR_EXPORT(event_new);

SEXP event_elapsed(SEXP start_argument, SEXP end_argument) {
  Event& start = as_event(start_argument, "start");
  Event& end = as_event(end_argument, "end");
  start.wait();
  end.wait();
  return r_number(end.seconds_since(start));
}
CUDR_EXPORT(event_elapsed);

void device_sync(SEXP x) {
  Stream& stream = current_stream();
  stream.forbid_in_capture("Waiting for the device");
  if (x != R_NilValue) {
    return as_handle<Waitable>(x, "x", "NULL, a stream, an event or an array").wait();
  }
  const ContextScope scope(stream.device().context());
  wait_for_context();
  clear_suspects();
}
CUDR_EXPORT(device_sync);

// Events on the default stream bracket the work of every other stream too.
SEXP device_time(SEXP body) {
  current_stream().forbid_in_capture("Timing");
  Device& device = current_device();
  Event start(device);
  Event end(device);
  start.record(device.default_stream());
  start.wait();
  call_r(body);
  device.context().require_alive("The timer");
  end.record(device.default_stream());
  end.wait();
  return r_number(end.seconds_since(start));
}
CUDR_EXPORT(device_time);

}  // namespace
}  // namespace cudr
