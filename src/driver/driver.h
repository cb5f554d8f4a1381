// Chooses and opens the library behind cu::library: NVIDIA's driver, or the CPU device.
#pragma once

#include "cpu/extension.h"
#include "generated/cuda_entries.h"

#include <string>

namespace cudr {

struct Driver {
  std::string path;
  // As CUDA counts: 13000.
  int version = 0;
  // Null for NVIDIA's driver. A driver that has it takes PTX only.
  const CudrCpuExtension* cpu = nullptr;
};

// Opens and initialises the driver on first use, or throws cudr_driver_error.
const Driver& driver();

// The version of the driver that will be opened, or 0 if it cannot say. Initialises nothing, so
// that the process may still fork.
int expected_driver_version();

// If the CPU device was taken for want of a driver, says so, once.
void announce_cpu_fallback();

// An environment variable that may name a file, with `~` expanded, as .Renviron does not do so.
std::string path_setting(const char* variable);

// A file of the installed package, such as package_file("cuda").
std::string package_file(const std::string& relative_path);

std::string cpu_driver_path();

}  // namespace cudr
