// Compiled images on disk. The cache only saves time, so no failure in it is an error.
#pragma once

#include <optional>
#include <string>

#include "module/compile/image.h"

namespace cudr {

// `key` is everything that affects the image.
std::optional<Image> find_cached(const std::string& key);
void store_cached(const std::string& key, const Image& image);

}  // namespace cudr
