#include "device/device.h"

#include <deque>

#include "device/stream.h"
#include "driver/driver.h"

namespace cudr {

Device::Device(int ordinal)
    : ordinal_(ordinal),
      context_(primary_context(ordinal)),
      is_cpu_(driver().cpu != nullptr),
      default_stream_(std::make_shared<Stream>(*this)) {
  // With no context current, every call would have to push and pop one.
  CUcontext current = nullptr;
  cu::cuCtxGetCurrent(&current);
  if (current == nullptr) select_device(selected_device());
}

int Device::attribute(CUdevice_attribute attribute) {
  std::optional<int>& known = attributes_.at(attribute);
  if (!known) known = device_attribute(ordinal_, attribute);
  return *known;
}

int Device::compute_capability() {
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

int device_count() {
  int count = 0;
  cu::cuDeviceGetCount(&count);
  return count;
}

int device_attribute(int ordinal, CUdevice_attribute attribute) {
  int value = 0;
  cu::cuDeviceGetAttribute(&value, attribute, ordinal);
  return value;
}

Device& device(int ordinal) {
  // Never destroyed: at exit the driver may have gone first.
  static auto& all = *new std::deque<Device>;
  static std::map<int, Device*> latest;
  static Device* last = nullptr;
  if (last != nullptr && last->ordinal() == ordinal && last->context().alive()) return *last;
  Device*& found = latest[ordinal];
  if (found == nullptr || !found->context().alive()) found = &all.emplace_back(ordinal);
  return *(last = found);
}

Device& current_device() { return current_stream().device(); }

}  // namespace cudr
