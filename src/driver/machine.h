// Which CUDA releases can serve this machine's driver and GPUs.
#pragma once

#include <string>
#include <vector>

namespace cudr {

// The first release that cudr supports, of the driver and of the toolkit's libraries.
inline constexpr int kOldestMajor = 12;

// Both fields are empty for the CPU device, which any release serves, and where the driver cannot
// say.
struct Machine {
  // As CUDA counts: 13000.
  int driver_version = 0;
  // Of each visible GPU: 89 for 8.9.
  std::vector<int> capabilities;

  // These two are 0 if there is no GPU.
  int oldest_capability() const;
  int selected_capability() const;
  // Whether the driver loads what a major release makes.
  bool loads(int major) const { return driver_version == 0 || major <= driver_version / 1000; }
  // The release that gpu_install() takes by default: "12.9".
  std::string suitable_release() const;
};

// Of the driver that is open, or that will be. Initialises nothing, so the process may still fork.
const Machine& machine();

// The oldest GPU that a major release supports. For one that cudr does not know, a lower bound.
inline int oldest_capability_of(int major) { return major == kOldestMajor ? 50 : 75; }
inline constexpr int kNewestKnownMajor = 13;

}  // namespace cudr
