// Ctrl-C inside NVRTC and the CPU device's blocking routines, where R cannot be allowed to jump.
#pragma once

#include <cstdint>

#include "cpu/extension.h"

namespace cudr {

// Only looks, so the interrupt stays pending for R. Any thread may ask.
bool is_interrupt_requested();

// Lets Ctrl-C stop the kernels that block R's thread. The device must be initialized.
void allow_interruption(const CudrCpuExtension& cpu);

inline bool interrupt_is_deferred = false;

// Raises the interrupt that cut a routine short, if one did. R would notice it only later.
void raise_deferred_interrupt();

void report_stopped_kernels();
inline std::uint64_t times_kernels_stopped = 0;

}  // namespace cudr
