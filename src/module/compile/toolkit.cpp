#include "module/compile/toolkit.h"

#include <cudr/platform.h>

#include <algorithm>

#include "driver/driver.h"
#include "driver/nvrtc_library.h"
#include "module/text/bytes.h"
#include "module/text/files.h"

namespace cudr {
namespace {

// Before CUDA 13, each component is a wheel of its own.
constexpr const char* kWheelLayout = "../../../nvidia/*/include";
// One header of each component that kernels use.
constexpr const char* kLandmarks[] = {"cuda_fp16.h", "curand_kernel.h", "nv/target",
                                      "cccl/nv/target", "crt/mma.h"};

bool has_file(const std::string& folder, const char* name) {
  return platform::file_status(concat(folder, "/", name)).is_file;
}

void add_folder(const std::string& candidate, std::vector<std::string>& folders) {
  const std::string folder = platform::real_path(candidate);
  if (folder.empty() || std::find(folders.begin(), folders.end(), folder) != folders.end()) return;
  if (std::any_of(std::begin(kLandmarks), std::end(kLandmarks),
                  [&](const char* name) { return has_file(folder, name); })) {
    folders.push_back(folder);
  }
}

void add_with_subfolders(const std::string& candidate, std::vector<std::string>& folders) {
  add_folder(candidate, folders);
  for (const std::string& name : platform::conventions().header_subfolders) {
    add_folder(concat(candidate, "/", name), folders);
  }
}

std::vector<std::string> toolkit_folders() {
  const std::string library_folder = folder_of(nvrtc_path());
  std::vector<std::string> folders;
  const auto add_matches = [&](const std::string& layout) {
    for (const auto& path : platform::match_files(library_folder, layout)) {
      add_with_subfolders(path, folders);
    }
  };
  for (const std::string& layout : platform::conventions().header_layouts) {
    if (folders.empty()) add_matches(layout);
  }
  add_matches(kWheelLayout);
  // Headers of another release are a last resort.
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const std::string root = platform::environment(variable);
    if (folders.empty() && !root.empty()) add_with_subfolders(root + "/include", folders);
  }
  return folders;
}

// By content, so that reinstalling cudr empties no cache.
std::string stamp_contents(const std::string& folder) {
  std::string stamps;
  for (const std::string& path : platform::match_files(folder, "*")) {
    const auto text = try_read_file(path);
    stamps += text ? format_address(hash_bytes(path + *text)) : stamp_contents(path);
  }
  return format_address(hash_bytes(stamps));
}

struct Toolkit {
  std::string nvrtc;
  std::vector<std::string> folders;
  std::string fingerprint;
};

// NVRTC changes when gpu_install() brings one that suits the machine better.
const Toolkit& toolkit() {
  static Toolkit known;
  if (known.nvrtc == nvrtc_path()) return known;
  const std::string own = platform::real_path(package_file("cuda"));
  known = {
      nvrtc_path(), {own, own + "/libc"}, file_stamp(nvrtc_path()) + stamp_contents(own) + "\n"};
  for (const std::string& folder : toolkit_folders()) {
    known.folders.push_back(folder);
    known.fingerprint += file_stamp(folder);
    for (const char* name : kLandmarks) known.fingerprint += file_stamp(concat(folder, "/", name));
  }
  return known;
}

}  // namespace

const std::vector<std::string>& system_include_folders() { return toolkit().folders; }

bool is_system_header(const std::string& path) {
  // The folders are found from NVRTC, which a user of nvcc may lack.
  if (!has_nvrtc()) return false;
  const std::vector<std::string>& folders = system_include_folders();
  return std::any_of(folders.begin(), folders.end(), [&](const std::string& folder) {
    // A distribution's toolkit shares /usr/include with libraries that change apart from it.
    return starts_with(path, folder + "/") &&
           (folder != "/usr/include" || folder_of(path) == folder);
  });
}

const std::string& toolkit_fingerprint() { return toolkit().fingerprint; }

}  // namespace cudr
