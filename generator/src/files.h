#pragma once

#include <string>

namespace cudr::gen {

// Empty if there is no such file.
std::string read_file(const std::string& path);

// Makes the folders that it needs.
void write_file(const std::string& path, const std::string& text);

}  // namespace cudr::gen
