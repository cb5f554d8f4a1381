// The headers that every compile can include: cudr's own, and the toolkit's beside NVRTC.
#pragma once

#include <string>
#include <vector>

namespace cudr {

const std::vector<std::string>& system_include_folders();

bool is_system_header(const std::string& path);

// Changes when NVRTC, the toolkit's headers or cudr's do. Does not open NVRTC.
const std::string& toolkit_fingerprint();

}  // namespace cudr
