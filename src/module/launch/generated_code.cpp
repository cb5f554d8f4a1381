#include "module/launch/generated_code.h"

#include <algorithm>
#include <cfloat>
#include <unordered_map>

#include "module/compile/compile.h"
#include "module/launch/loaded_image.h"

namespace cudr {
namespace {

constexpr std::size_t kMostUnheld = 256;

struct GeneratedImages {
  struct Entry {
    std::shared_ptr<LoadedImage> image;
    std::uint64_t last_use = 0;
  };

  explicit GeneratedImages(Device& /*device*/) {}

  // Unloading waits for the device, so many go at once.
  void make_room() {
    std::vector<std::uint64_t> unheld;
    for (const auto& [source, entry] : by_source) {
      if (entry.image.use_count() == 1) unheld.push_back(entry.last_use);
    }
    if (unheld.size() < kMostUnheld) return;
    const auto middle = unheld.begin() + static_cast<std::ptrdiff_t>(unheld.size() / 2);
    std::nth_element(unheld.begin(), middle, unheld.end());
    for (auto old = by_source.begin(); old != by_source.end();) {
      const bool goes = old->second.image.use_count() == 1 && old->second.last_use < *middle;
      old = goes ? by_source.erase(old) : std::next(old);
    }
  }

  std::unordered_map<std::string, Entry> by_source;
  std::uint64_t uses = 0;
};

}  // namespace

std::shared_ptr<Function> generated_function(Device& device, const std::string& source,
                                             const std::string& name,
                                             const std::vector<std::string>& options) {
  auto& images = device.state<GeneratedImages>();
  const std::string key = concat(join(options, "\n"), '\0', source);
  auto found = images.by_source.find(key);
  if (found == images.by_source.end()) {
    Source code{{"generated.cu", source}, {}, options};
    if (LDBL_MANT_DIG > 64) code.options.emplace_back("-DCUDR_QUAD_LONG_DOUBLE");
    auto image = std::make_shared<LoadedImage>(
        device, std::make_shared<Image>(compile_plain(code, Target(device))), name);
    images.make_room();
    found = images.by_source.insert({key, {std::move(image)}}).first;
  }
  found->second.last_use = ++images.uses;
  const std::shared_ptr<LoadedImage>& image = found->second.image;
  return {image, &image->function(name, name)};
}

}  // namespace cudr
