#include "driver/nvrtc_library.h"

#include <cudr/convert.h>
#include <cudr/platform.h>

#include <algorithm>
#include <vector>

#include "driver/driver.h"

namespace cudr {
namespace {

constexpr const char* kMissing = "cudr_nvrtc_missing_error";
constexpr const char* kRelease12 = "libnvrtc.so.12";
constexpr const char* kRelease13 = "libnvrtc.so.13";

using Sonames = std::initializer_list<const char*>;

// Where a toolkit, a conda prefix, a folder of pip wheels or a Python prefix keeps its libraries.
constexpr const char* kLayouts[] = {"",
                                    "lib64/",
                                    "lib/",
                                    "targets/*/lib/",
                                    "nvidia/*/lib/",
                                    "lib/python3*/*-packages/nvidia/*/lib/"};

std::vector<std::string> path_list(const char* variable) {
  const std::string text = platform::environment(variable);
  std::vector<std::string> folders;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(':', start), text.size());
    if (end > start)
      folders.emplace_back(R_ExpandFileName(text.substr(start, end - start).c_str()));
  }
  return folders;
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

// Adds the prefix of each `program` on the PATH.
void add_prefixes_of(const char* program, std::vector<std::string>& roots) {
  for (const std::string& folder : path_list("PATH")) {
    const std::string file = platform::real_path(concat(folder, "/", program));
    if (!file.empty()) roots.push_back(folder_of(folder_of(file)));
  }
}

// The places that the user's environment names, most deliberate first.
std::vector<std::string> named_roots() {
  std::vector<std::string> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    for (std::string& folder : path_list(variable)) roots.push_back(std::move(folder));
  }
  return roots;
}

// gpu_install_nvrtc()'s folder comes first: it is there because the others would not do.
std::vector<std::string> customary_roots() {
  std::vector<std::string> roots{as_path(Protected(call_r("cudr", "nvrtc_home")), "folder")};
  add_prefixes_of("nvcc", roots);
  for (const char* variable : {"LD_LIBRARY_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"}) {
    for (std::string& folder : path_list(variable)) roots.push_back(std::move(folder));
  }
  roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/local"});
  roots.push_back(platform::environment("HOME") + "/.local");
  add_prefixes_of("python3", roots);
  return roots;
}

std::vector<std::string> r_package_roots() {
  return as_strings(Protected(call_r("cudr", "cudatoolkit_folders")), "folders");
}

// The first of `sonames` under `root`, or "". The unversioned name is often absent, or a stub.
std::string search_root(const std::string& root, Sonames sonames) {
  for (const char* layout : kLayouts) {
    for (const char* soname : sonames) {
      const auto found = platform::match_files(root, concat(layout, soname, "*"));
      if (!found.empty()) return platform::real_path(found.front());
    }
  }
  return "";
}

std::string ask_system_loader(Sonames sonames) {
  for (const char* soname : sonames) {
    std::string problem;
    if (void* library = platform::open_library(soname, problem)) {
      return platform::real_path(
          platform::library_file(platform::find_symbol(library, "nvrtcVersion")));
    }
  }
  return "";
}

std::string search_everywhere(Sonames sonames, std::vector<std::string>& tried) {
  tried.clear();
  for (const auto list_roots : {named_roots, customary_roots, r_package_roots}) {
    for (const std::string& root : list_roots()) {
      if (std::find(tried.begin(), tried.end(), root) != tried.end()) continue;
      tried.push_back(root);
      std::string found = search_root(root, sonames);
      if (!found.empty()) return found;
    }
  }
  return ask_system_loader(sonames);
}

[[noreturn]] void fail_missing(const std::string& cause) {
  fail(kMissing, "NVRTC, the compiler for CUDA C++, ", cause,
       "\nTo get it, run cudr::gpu_install_nvrtc(), or set CUDR_NVRTC to the path of libnvrtc.so. ",
       "PTX files load without it.");
}

std::string locate() {
  const std::string chosen = path_setting("CUDR_NVRTC");
  if (!chosen.empty()) {
    std::string found = search_root(chosen, {kRelease13, kRelease12});
    if (platform::file_status(chosen).is_file) found = platform::real_path(chosen);
    if (found.empty()) fail_missing(concat("is not at CUDR_NVRTC=", chosen, "."));
    return found;
  }
  std::vector<std::string> tried;
  // A 12.x driver cannot load what NVRTC 13 makes, so any NVRTC 12 is better, wherever it is.
  const bool needs_12 = expected_driver_version() / 1000 == 12;
  std::string found = needs_12 ? search_everywhere({kRelease12}, tried) : "";
  if (found.empty()) found = search_everywhere({kRelease13, kRelease12}, tried);
  if (!found.empty()) return found;
  fail_missing(concat("was not found. cudr looked for version 12 or 13 in:\n  ",
                      join(tried, "\n  "), "\n  the system's library path"));
}

void* open_nvrtc() {
  const std::string& path = nvrtc_path();
  std::string problem;
  // NVRTC opens its builtins by name alone, which works only if they are loaded or on the path.
  for (const std::string& builtins :
       platform::match_files(folder_of(path), "libnvrtc-builtins.so.*")) {
    platform::open_library(builtins, problem);
  }
  void* library = platform::open_library(path, problem);
  if (library == nullptr) fail_missing(concat("does not load: ", problem, "."));
  if (platform::find_symbol(library, "nvrtcVersion") == nullptr) {
    fail_missing(concat("is not what ", path, " holds."));
  }
  return library;
}

void explain_nvrtc_failure(int status, Error& error) {
  if (status != NVRTC_ERROR_BUILTIN_OPERATION_FAILURE) return;
  error.append(concat("\nNVRTC needs libnvrtc-builtins.so. It was looked for in ",
                      folder_of(nvrtc_path()), " and on the system's library path."));
}

}  // namespace

Library nvrtc::library{"NVRTC",    "nvrtc_error", nvrtc::status_name,
                       open_nvrtc, nvrtc_version, explain_nvrtc_failure};

const std::string& nvrtc_path() {
  static std::string path;
  if (path.empty()) path = locate();
  return path;
}

int nvrtc_version() {
  int major = 0;
  int minor = 0;
  nvrtc::nvrtcVersion(&major, &minor);
  return major * 1000 + minor * 10;
}

}  // namespace cudr
