// From the images that clients supply to programs.
#pragma once

#include <memory>

#include "cpu/driver/api.h"
#include "cpu/engine/engine.h"

namespace cudr::cpu::driver {

struct JitOptions {
  unsigned count = 0;
  const CUjit_option* names = nullptr;
  void** values = nullptr;
};

// Takes PTX, or a fat binary that holds some. Lets go of the lock.
std::shared_ptr<const Program> load_image(const void* image, const JitOptions& options);
std::shared_ptr<const Program> load_image_file(const char* path, const JitOptions& options);

}  // namespace cudr::cpu::driver
