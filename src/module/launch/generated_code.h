// Kernels whose source cudr itself writes. They are `extern "C"`, and can include the headers
// under inst/cuda, as <cudr/...>.
//
//   auto fill = generated_function(stream.device(), source, "fill");
//   fill->launch(stream, {blocks, 256}, memory.use(stream, Access::kWrite), std::int64_t{n});
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "module/launch/launch.h"

namespace cudr {

// Compiled on first use, through the disk cache. Its module is unloaded once nothing holds it
// and it is not among the latest. Finding it again hashes the source, so keep it where speed
// matters. Raises cudr_compile_error or cudr_nvrtc_missing_error.
std::shared_ptr<Function> generated_function(Device& device, const std::string& source,
                                             const std::string& name,
                                             const std::vector<std::string>& options = {});

}  // namespace cudr
