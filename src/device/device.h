// The runtime's view of one device, on its primary context.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <typeindex>

#include "driver/context.h"

namespace cudr {

class Stream;

// A Device lasts as long as the process, so plain references to it are safe. If its primary
// context is reset, its objects become unusable and device() gives a new Device.
class Device {
 public:
  explicit Device(int ordinal);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  int ordinal() const { return ordinal_; }
  Context& context() const { return *context_; }
  // The CPU device takes PTX only.
  bool is_cpu() const { return is_cpu_; }
  // Cached, so only for the attributes that never change.
  int attribute(CUdevice_attribute attribute);
  // 89 for 8.9.
  int compute_capability();
  Stream& default_stream() const { return *default_stream_; }

  // One State for each device, made as State(device) on first use and never destroyed. It is how
  // other parts keep their modules and buffers.
  template <typename State>
  State& state() {
    void*& slot = states_[typeid(State)];
    if (slot == nullptr) slot = new State(*this);
    return *static_cast<State*>(slot);
  }

 private:
  int ordinal_;
  std::shared_ptr<Context> context_;
  bool is_cpu_;
  std::shared_ptr<Stream> default_stream_;
  std::array<std::optional<int>, CU_DEVICE_ATTRIBUTE_MAX> attributes_;
  std::map<std::type_index, void*> states_;
};

// These two take no context, and so no memory, on any device.
int device_count();
int device_attribute(int ordinal, CUdevice_attribute attribute);

Device& device(int ordinal);

// The device of current_stream().
Device& current_device();

}  // namespace cudr
