// Kernels whose source cudr itself writes. They are `extern "C"`, and can include the headers
// under inst/cuda, as <cudr/...>.
//
//   Function& fill = generated_function(stream.device(), source, "fill");
//   fill.launch(stream, {blocks, 256}, memory.use(stream, Access::kWrite), std::int64_t{n});
#pragma once

#include <string>
#include <vector>

#include "module/launch/launch.h"

namespace cudr {

// Compiled on first use, through the disk cache. The result lasts as long as the process, and
// finding it again hashes the source, so keep it beside its Device where speed matters.
// Raises cudr_compile_error or cudr_nvrtc_missing_error.
Function& generated_function(Device& device, const std::string& source, const std::string& name,
                             const std::vector<std::string>& options = {});

}  // namespace cudr
