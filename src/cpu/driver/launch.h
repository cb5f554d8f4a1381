#pragma once

#include "cpu/driver/api.h"

namespace cudr::cpu::driver {

// Checks the launch, and queues or captures it. `params.func` may be a library's kernel.
void launch_kernel(const CUDA_KERNEL_NODE_PARAMS_v3& params, CUstream handle, bool cooperative);

}  // namespace cudr::cpu::driver
