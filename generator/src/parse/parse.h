#pragma once

#include "map/type_map.h"
#include "model.h"

namespace cudr::gen {

// Reads the library's headers from the first of the `include` folders that has them.
Header parse(const LibraryNote& library, const Strings& include);

}  // namespace cudr::gen
