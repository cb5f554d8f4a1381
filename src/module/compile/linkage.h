// Whether the files of an image fit together, read from their PTX so that no device is needed.
#pragma once

#include <string>

#include "module/compile/image.h"

namespace cudr {

// A line for each name that one file declares otherwise than another defines it. A driver lets some
// of those pass. Empty if there is none.
std::string conflicting_declarations(const Image& image);

// A line for each name that is used but undefined, or defined twice. If there is none, the result
// of conflicting_declarations().
std::string link_problems(const Image& image);

}  // namespace cudr
