// Lets a client end any routine of the CPU device that blocks behind an endless kernel.
#pragma once

extern "C" {

struct CudrCpuInterruption {
  // Asked every few milliseconds, on any thread, during a long wait. It may not call the driver.
  // True stops running kernels and drops queued ones, so that the routine can finish.
  bool (*is_requested)();
  // Called afterwards, on the thread that waited.
  void (*on_stopped)();
};

// Applies to the calling thread's waits, in place of any earlier call. Null turns it off.
__attribute__((visibility("default"))) void cudr_cpu_allow_interruption(
    const CudrCpuInterruption* interruption);
}
