// The one way to wait for the device. Ctrl-C interrupts it, and what kernels print reaches R.
#pragma once

#include <cudr/function_ref.h>

#include <cstdint>
#include <optional>

#include "generated/cuda_entries.h"

namespace cudr {

// Each needs the right context to be current, and throws what the device reports.
void wait_for_stream(CUstream stream);
void wait_for_event(CUevent event);
void wait_for_context();

// For destructors: waits for `stream`, or with none for the context. The CPU device reports a fault
// only once, so one that is met here is kept for the next wait.
void wait_quietly(std::optional<CUstream> stream = std::nullopt) noexcept;

// How many times the three waits above have been called.
std::uint64_t waits_so_far();

// `observer` runs after every later wait that succeeds. It may call R, warn and throw.
void after_each_wait(void (*observer)());

// Within its scope a wait runs no observers, for code that R calls where R code must not run.
class ObserverPause {
 public:
  ObserverPause();
  ObserverPause(const ObserverPause&) = delete;
  ObserverPause& operator=(const ObserverPause&) = delete;
  ~ObserverPause();
};

// Called on loading a module that prints or asserts, and with -1 on unloading it. While there is
// none, KernelOutput costs nothing.
void expect_kernel_output(int modules = 1);

// Drivers write kernels' output to file descriptor 1 inside waits and launches. Within this scope
// it goes to R's console instead, where sink() and knitr see it.
class KernelOutput {
 public:
  KernelOutput();
  KernelOutput(const KernelOutput&) = delete;
  KernelOutput& operator=(const KernelOutput&) = delete;
  ~KernelOutput();

 private:
  bool diverting_;
};

}  // namespace cudr
