// Source to image, through the disk cache and NVRTC.
#pragma once

#include <string>

#include "device/device.h"
#include "module/compile/image.h"
#include "module/compile/source.h"

namespace cudr {

struct Target {
  explicit Target(Device& device)
      : capability(device.compute_capability()), takes_only_ptx(device.is_cpu()) {}
  bool operator==(const Target& other) const {
    return capability == other.capability && takes_only_ptx == other.takes_only_ptx;
  }

  int capability;
  bool takes_only_ptx;
};

// A user's code: the image describes its kernels and globals. `instance` is a template instance to
// add, such as "scale<float>", or "". Raises cudr_compile_error.
Image compile_with_signatures(const Source& source, Target target,
                              const std::string& instance = "");

// cudr's own code, whose callers know its signatures.
Image compile_plain(const Source& source, Target target);

}  // namespace cudr
