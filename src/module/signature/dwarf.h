// Reads parameters and types from the DWARF that a debug compile puts in its PTX.
#pragma once

#include <string_view>

#include "module/signature/interface.h"

namespace cudr {

// Describes those kernels and globals of `wanted` that the DWARF knows, matched by symbol.
// Throws std::runtime_error if the sections are damaged.
Interface read_dwarf(std::string_view abbrev, std::string_view info, const Interface& wanted);

}  // namespace cudr
