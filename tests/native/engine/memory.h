// Global memory and a launch for running the engine without a driver.
#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "cpu/engine/engine.h"

namespace cudr::cpu {

// Buffers of exact sizes, so that a sanitizer sees any access that the engine fails to refuse.
class TestMemory : public AddressSpace {
 public:
  const Region& add(uint64_t size, bool read_only = false) {
    const auto bytes = std::make_shared<std::vector<std::byte>>(size);
    regions_.push_back(
        {(regions_.size() + 1) << kSpacingBits, size, bytes->data(), false, read_only, bytes});
    return regions_.back();
  }

  std::optional<Region> find(uint64_t address) const override {
    const uint64_t index = (address >> kSpacingBits) - 1;
    return index < regions_.size() ? std::optional(regions_[index]) : std::nullopt;
  }
  uint64_t heap_allocate(uint64_t) override { return 0; }
  bool heap_free(uint64_t) override { return false; }

  // Each 64-bit parameter is `buffer`.
  Launch prepare(const std::shared_ptr<const Program>& program, const Kernel& kernel,
                 uint64_t buffer) {
    Launch launch;
    launch.program = program;
    launch.kernel = &kernel;
    for (const Variable& variable : program->variables) {
      launch.variable_addresses.push_back(add(variable.size, variable.constant).base);
    }
    for (size_t i = 0; i < program->variables.size(); ++i) {
      initialize_variable(*program, i, launch.variable_addresses,
                          find(launch.variable_addresses[i])->host);
    }
    launch.parameters.resize(kernel.parameter_bytes, std::byte{3});
    for (const Kernel::Parameter& parameter : kernel.parameters) {
      if (parameter.size == 8) std::memcpy(&launch.parameters[parameter.offset], &buffer, 8);
    }
    return launch;
  }

 private:
  static constexpr unsigned kSpacingBits = 32;
  std::vector<Region> regions_;
};

}  // namespace cudr::cpu
