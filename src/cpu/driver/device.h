#pragma once

#include <memory>
#include <vector>

#include "cpu/driver/api.h"

namespace cudr::cpu::driver {

struct Context;
struct Pool;

struct Device {
  CUdevice ordinal = 0;
  size_t used_bytes = 0;  // what pools hold in reserve included

  std::shared_ptr<Context> primary;
  unsigned primary_references = 0;

  std::vector<std::shared_ptr<Pool>> pools;  // the default is first
  std::shared_ptr<Pool> current_pool;
  std::shared_ptr<Pool> graph_pool;
};

inline uint32_t device_bit(const Device& device) { return uint32_t{1} << device.ordinal; }

void create_devices();
Device& find_device(CUdevice ordinal);

// The device that a location of type CU_MEM_LOCATION_TYPE_DEVICE names.
Device& find_device(const CUmemLocation& location);

}  // namespace cudr::cpu::driver
