// Lets C++ tell that no R code has run since some moment.
#pragma once

#include <cstdint>

namespace cudr {

// Rises whenever call_safely() begins.
inline std::uint64_t calls_into_r = 1;

}  // namespace cudr
