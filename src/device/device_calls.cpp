// The R functions that describe and choose devices.
#include <cudr/guard.h>

#include "device/memory.h"
#include "device/stream.h"
#include "driver/driver.h"
#include "driver/nvrtc_library.h"

namespace cudr {
namespace {

// These ask the driver directly, because a Device would take a context on every GPU.
int attribute_of(int ordinal, CUdevice_attribute attribute) {
  int value = 0;
  cu::cuDeviceGetAttribute(&value, attribute, ordinal);
  return value;
}

SEXP device_table() {
  std::vector<int> ordinals, processors;
  std::vector<std::string> names, capabilities;
  std::vector<double> memory;
  std::vector<bool> current;
  for (int ordinal = 0, count = device_count(); ordinal < count; ++ordinal) {
    char name[256] = {};
    std::size_t bytes = 0;
    cu::cuDeviceGetName(name, sizeof name - 1, ordinal);
    cu::cuDeviceTotalMem(&bytes, ordinal);
    ordinals.push_back(ordinal);
    names.emplace_back(name);
    capabilities.push_back(
        concat(attribute_of(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR), ".",
               attribute_of(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)));
    memory.push_back(static_cast<double>(bytes));
    processors.push_back(attribute_of(ordinal, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    current.push_back(ordinal == selected_device());
  }
  return ListBuilder()
      .add("device", r_integers(ordinals))
      .add("name", r_strings(names))
      .add("compute_capability", r_strings(capabilities))
      .add("memory", r_doubles(memory))
      .add("multiprocessors", r_integers(processors))
      .add("current", r_logicals(current))
      .data_frame();
}
CUDR_EXPORT(device_table);

SEXP device_use(SEXP ordinal) {
  const int chosen = as_integer<int>(ordinal, "device", 0, device_count() - 1);
  if (StreamScope::any_active()) {
    fail(kArgumentError, "The device cannot change inside gpu_with_stream() or gpu_graph().");
  }
  const int previous = selected_device();
  select_device(chosen);
  return r_number(previous);
}
CUDR_EXPORT(device_use);

SEXP device_memory() {
  Memory& memory = current_device().state<Memory>();
  const MemoryUse use = memory.use();
  return ListBuilder()
      .add("total", r_number(use.total))
      .add("free", r_number(use.free))
      .add("used", r_number(use.used))
      .add("cached", r_number(use.cached))
      .add("pinned", r_number(use.pinned))
      .add("allocations", r_number(use.allocations))
      .add("collections", r_number(memory.collector().collections()))
      .add("collection_seconds", r_number(memory.collector().seconds()))
      .list();
}
CUDR_EXPORT(device_memory);

SEXP driver_facts() {
  cu::library.handle();
  return ListBuilder()
      .add("path", r_string(driver().path))
      .add("version", r_string(format_version(driver().version)))
      .add("cpu", r_number(driver().cpu != nullptr))
      .list();
}
CUDR_EXPORT(driver_facts);

SEXP driver_cpu_path() { return r_string(cpu_driver_path()); }
CUDR_EXPORT(driver_cpu_path);

SEXP nvrtc_facts() {
  return ListBuilder()
      .add("path", r_string(nvrtc_path()))
      .add("version", r_string(format_version(nvrtc_version())))
      .list();
}
CUDR_EXPORT(nvrtc_facts);

}  // namespace
}  // namespace cudr
