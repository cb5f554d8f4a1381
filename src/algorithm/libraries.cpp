#include "algorithm/libraries.h"

#include <cudr/guard.h>
#include <cudr/platform.h>

#include <algorithm>
#include <set>

#include "driver/machine.h"
#include "driver/nvrtc_library.h"
#include "driver/toolkits.h"

namespace cudr::algorithm {
namespace {

bool release_suits(int release, int capability) {
  return machine().loads(release) && capability >= oldest_capability_of(release);
}

// What the system's loader finds comes first, as another library in this process may be using it.
std::optional<ToolkitLibrary> search_cublas(int capability) {
  const auto suits = [&](const ToolkitLibrary& library) {
    return release_suits(library.major, capability);
  };
  auto found = find_system_library("cublas", "cublasCreate_v2", suits);
  std::vector<std::string> roots = toolkit_roots();
  // It lies beside NVRTC in a toolkit, and in a sibling folder among pip's wheels.
  const std::string folder = platform::folder_of(nvrtc_path());
  roots.insert(roots.begin(), {folder, folder + "/../../cublas"});
  for (auto root = roots.begin(); !found && root != roots.end(); ++root) {
    found = find_library_under(*root, "cublas", suits);
  }
  return found;
}

// A search that has failed is repeated only for another kind of GPU, or after an installation.
class Searches {
 public:
  bool is_new(Device& device) {
    return made_.emplace(device.compute_capability(), installation_count()).second;
  }

 private:
  std::set<std::pair<int, std::size_t>> made_;
};

bool open(OpenLibrary& library, const std::string& path, int major) {
  std::string problem;
  library = {platform::open_library(path, problem), path, major};
  return library.handle != nullptr;
}

bool open_by_loader(OpenLibrary& library, const char* name, const char* symbol, int major) {
  if (!open(library, platform::toolkit_library_file(name, major), major)) return false;
  const std::string file = platform::library_file(platform::find_symbol(library.handle, symbol));
  if (!file.empty()) library.path = platform::real_path(file);
  return true;
}

// The numbers of cuSOLVER and cuFFT are one less than their release's: 11 in CUDA 12, and 12 in
// CUDA 13. `neighbour` is the file of another library of the toolkit.
bool open_of_release(OpenLibrary& library, const char* name, int release,
                     const std::string& neighbour) {
  const int major = release - 1;
  const std::string file = platform::toolkit_library_file(name, major);
  const std::string folder = platform::folder_of(neighbour);
  std::vector<std::string> roots = toolkit_roots();
  roots.insert(roots.begin(), {folder, concat(folder, "/../../", name)});
  for (const std::string& root : roots) {
    for (const std::string& layout : platform::conventions().library_layouts) {
      for (const std::string& path : platform::match_files(root, layout + file)) {
        if (open(library, path, major)) return true;
      }
    }
  }
  return open(library, file, major);
}

// For gpu_sitrep(). The path is empty for a library that is missing.
SEXP library_facts() {
  Device& device = current_stream().device();
  if (device.is_cpu()) return R_NilValue;
  ListBuilder paths;
  paths.add("cuBLAS", r_string(find_cublas(device) ? cublas_library.path : ""));
  paths.add("cuSOLVER", r_string(find_cusolver(device) ? cusolver_library.path : ""));
  return paths.add("cuFFT", r_string(find_cufft(device) ? cufft_library.path : "")).list();
}
CUDR_EXPORT(library_facts);

}  // namespace

OpenLibrary cublas_library;
OpenLibrary cusolver_library;
OpenLibrary cufft_library;

bool find_cublas(Device& device) {
  static Searches searches;
  if (cublas_library.handle != nullptr) return true;
  if (!searches.is_new(device)) return false;
  auto found = search_cublas(machine().oldest_capability());
  if (!found) found = search_cublas(device.compute_capability());
  return found && open(cublas_library, found->path, found->major);
}

// cuSOLVER must be of the same release as cuBLAS.
bool find_cusolver(Device& device) {
  static Searches searches;
  if (cusolver_library.handle != nullptr) return true;
  return find_cublas(device) && searches.is_new(device) &&
         open_of_release(cusolver_library, "cusolver", cublas_library.major, cublas_library.path);
}

// cuFFT is found without cuBLAS, which it does not need and which is slow to open.
bool find_cufft(Device& device) {
  static Searches searches;
  if (cufft_library.handle != nullptr) return true;
  if (!searches.is_new(device)) return false;
  const int newest = std::max(machine().driver_version / 1000, kNewestKnownMajor);
  for (const int capability : {machine().oldest_capability(), device.compute_capability()}) {
    for (int release = newest; release >= kOldestMajor; --release) {
      if (!release_suits(release, capability)) continue;
      if (open_by_loader(cufft_library, "cufft", "cufftCreate", release - 1) ||
          open_of_release(cufft_library, "cufft", release, nvrtc_path())) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace cudr::algorithm
