// Fat binaries. NVIDIA does not document the format; this is what nvcc 12 and 13 write.
#pragma once

#include <string>
#include <string_view>

namespace cudr::cpu::driver {

bool is_fat_binary(std::string_view image);

// As its header states.
size_t fat_binary_size(const char* image);

// The PTX for the highest architecture that this device runs.
std::string ptx_in_fat_binary(std::string_view image);

}  // namespace cudr::cpu::driver
