// What the CPU device offers beyond the driver's ABI. A driver that exports this table takes
// PTX only; NVIDIA's does not export it.
#pragma once

extern "C" {

struct CudrCpuExtension {
  // Explains the calling thread's latest failing status; "" if there is nothing to add. The text
  // lasts until the thread's next call.
  const char* (*last_fault)();
  // Stops running kernels and drops queued ones. The device stays usable.
  void (*cancel)();
};

__attribute__((visibility("default"))) const CudrCpuExtension* cudr_cpu_extension();
}
