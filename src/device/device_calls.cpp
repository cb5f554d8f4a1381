// The R functions that describe and choose devices.
#include <cudr/guard.h>

#include "device/memory.h"
#include "device/stream.h"

namespace cudr {
namespace {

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
        concat(device_attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR), ".",
               device_attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)));
    memory.push_back(static_cast<double>(bytes));
    processors.push_back(device_attribute(ordinal, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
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

}  // namespace
}  // namespace cudr
