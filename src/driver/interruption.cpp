#include "driver/interruption.h"

#include <cudr/r.h>

#include <utility>

// After R's other headers. It is where R declares its interrupt flags.
#include <R_ext/GraphicsEngine.h>
#ifdef _WIN32
#include <Rembedded.h>
#endif

namespace cudr {
namespace {

bool is_pending() {
#ifdef _WIN32
  // There, R's handler of Ctrl-C sets a flag of its own.
  if (__atomic_load_n(&UserBreak, __ATOMIC_RELAXED) != 0) return true;
#endif
  return __atomic_load_n(&R_interrupts_pending, __ATOMIC_RELAXED) != 0;
}

void on_stopped() {
  interrupt_is_deferred = true;
  report_stopped_kernels();
}

}  // namespace

bool is_interrupt_requested() {
  return is_pending() && __atomic_load_n(&R_interrupts_suspended, __ATOMIC_RELAXED) == FALSE;
}

void allow_interruption(const CudrCpuExtension& cpu) {
  static constexpr CudrCpuInterruption kInterruption{is_interrupt_requested, on_stopped};
  cpu.allow_interruption(&kInterruption);
}

void raise_deferred_interrupt() {
  if (std::exchange(interrupt_is_deferred, false)) check_interrupt();
}

void report_stopped_kernels() {
  ++times_kernels_stopped;
  REprintf("The CPU device's kernels were stopped, so their results are incomplete.\n");
}

}  // namespace cudr
