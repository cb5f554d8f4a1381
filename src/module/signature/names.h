// Finding kernels and globals by the names that users give them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "module/signature/interface.h"

namespace cudr {

inline constexpr const char* kNameError = "cudr_name_error";

// Equal but for spaces and the spelling of numbers' types, as in 256u and (short)3.
bool same_name(std::string_view a, std::string_view b);

// Source names; those of overloads have their parameter types too.
std::vector<std::string> kernel_names(const Interface& interface);

// Those that have `name` as their symbol or full name or, failing that, as its last part.
std::vector<std::size_t> find_kernels(const Interface& interface, const std::string& name);
std::vector<std::size_t> find_globals(const Interface& interface, const std::string& name);

// False for string literals, virtual tables and the like.
bool is_declared_in_source(const GlobalInfo& global);

// "`a`, `b`, `c`", cut short if there are many.
std::string list_names(std::vector<std::string> names);

}  // namespace cudr
