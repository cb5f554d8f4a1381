#include "device/event.h"

#include "driver/waiting.h"

namespace cudr {

Event::Event(Device& device, unsigned flags) : device_(device) {
  const ContextScope scope(device_.context());
  cu::cuEventCreate(&event_, flags);
}

Event::~Event() {
  if (!device_.context().alive()) return;
  const ContextScope scope(device_.context());
  cu::cuEventDestroy.quietly(event_);
}

void Event::record(Stream& stream) {
  const ContextScope scope(device_.context());
  cu::cuEventRecord(event_, stream.get());
}

void Event::wait() {
  device_.context().require_alive("The event");
  const ContextScope scope(device_.context());
  wait_for_event(event_);
}

double Event::seconds_since(const Event& start) const {
  const ContextScope scope(device_.context());
  float milliseconds = 0;
  cu::cuEventElapsedTime(&milliseconds, start.event_, event_);
  return milliseconds / 1000.0;
}

std::string Event::summary() const { return concat("on device ", device_.ordinal()); }

std::optional<Native> Event::native(std::string_view c_type) {
  if (c_type != "CUevent") return std::nullopt;
  device_.context().require_alive("The event");
  return Native{reinterpret_cast<std::uint64_t>(event_)};
}

}  // namespace cudr
