// Finds and opens the library behind nvrtc::library.
#pragma once

#include <string>

#include "generated/nvrtc_entries.h"

namespace cudr {

// NVRTC's file, with links followed, or cudr_nvrtc_missing_error listing the places tried. It does
// not open the library where it can help it, so that a cached compile stays quick.
const std::string& nvrtc_path();

// As CUDA counts: 13000. Opens the library.
int nvrtc_version();

}  // namespace cudr
