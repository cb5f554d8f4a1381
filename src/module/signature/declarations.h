// Reads a C parameter list: the `signature` that a user writes, or a demangled symbol's.
#pragma once

#include <string_view>
#include <vector>

#include "module/signature/interface.h"

namespace cudr {

enum class UnknownTypes { kRefuse, kOpaque };

// Throws std::runtime_error for what it cannot read.
std::vector<Member> parse_parameters(std::string_view text, UnknownTypes unknown);

}  // namespace cudr
