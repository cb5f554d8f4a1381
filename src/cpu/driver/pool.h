// How much of each device's memory is in use, directly and through pools.
#pragma once

#include <array>

#include "cpu/driver/device.h"
#include "cpu/driver/handles.h"

namespace cudr::cpu::driver {

struct Pool : Object {
  using Handle = CUmemoryPool;
  static constexpr char kNoun[] = "memory pool";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_VALUE;

  Device* device = nullptr;
  uint32_t accessible_from = 0;  // a bit for each device
  uint64_t max_bytes = UINT64_MAX;
  uint64_t release_threshold = 0;
  uint64_t used = 0, used_high = 0, reserved = 0, reserved_high = 0;
  std::array<int, 3> reuse_policies{1, 1, 1};
};

void create_device_pools(Device& device);

// The device of a pool with these properties; fails for kinds of pool that the CPU device lacks.
Device& pool_device(const CUmemPoolProps& properties);

// The devices in `current` once the descriptors have been applied.
uint32_t apply_access(uint32_t current, const Device& owner, const CUmemAccessDesc* descriptors,
                      size_t count);

void require_could_fit(const Device& device, size_t size);

// The pool may be null. What returns to a pool stays in its reserve until it is trimmed.
void take_bytes(Device& device, Pool* pool, size_t size);
void return_bytes(Device& device, Pool* pool, size_t size);
void trim_pools_to_thresholds(Device& device);

}  // namespace cudr::cpu::driver
