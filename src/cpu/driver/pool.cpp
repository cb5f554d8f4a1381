#include "cpu/driver/pool.h"

#include <algorithm>

#include "cpu/driver/settings.h"

namespace cudr::cpu::driver {
namespace {

size_t free_bytes(const Device& device) { return settings().memory_bytes - device.used_bytes; }

[[noreturn]] void fail_to_fit(const Device& device, size_t size) {
  fail(CUDA_ERROR_OUT_OF_MEMORY,
       {size, " bytes were asked for, but only ", free_bytes(device), " of the device's ",
        settings().memory_bytes, " are free (see CUDR_CPU_MEMORY)"});
}

void trim(Pool& pool, uint64_t keep) {
  const uint64_t reserved = std::max(pool.used, std::min(pool.reserved, keep));
  pool.device->used_bytes -= pool.reserved - reserved;
  pool.reserved = reserved;
}

std::shared_ptr<Pool> add_pool(Device& device) {
  const auto pool = share(create<Pool>());
  pool->device = &device;
  pool->accessible_from = device_bit(device);
  return device.pools.emplace_back(pool);
}

bool is_reuse_policy(CUmemPool_attribute name) {
  return name >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES &&
         name <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
}

uint64_t size_attribute(const Pool& pool, CUmemPool_attribute name) {
  switch (name) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      return pool.release_threshold;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
      return pool.reserved;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
      return pool.reserved_high;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT:
      return pool.used;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return pool.used_high;
    default:
      fail(CUDA_ERROR_INVALID_VALUE, {"there is no attribute ", name});
  }
}

void set_size_attribute(Pool& pool, CUmemPool_attribute name, uint64_t value) {
  if (name == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
    pool.release_threshold = value;
    return;
  }
  const bool is_used = name == CU_MEMPOOL_ATTR_USED_MEM_HIGH;
  require_value(is_used || name == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH,
                {"attribute ", name, " cannot be set"});
  require_value(value == 0, {"a high-water mark can only be reset to 0"});
  if (is_used) {
    pool.used_high = pool.used;
  } else {
    pool.reserved_high = pool.reserved;
  }
}

CUmemPool_attribute as_pool_attribute(CUgraphMem_attribute name) {
  constexpr std::array kSame{CU_MEMPOOL_ATTR_USED_MEM_CURRENT, CU_MEMPOOL_ATTR_USED_MEM_HIGH,
                             CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
                             CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH};
  require_value(static_cast<size_t>(name) < kSame.size(), {"there is no attribute ", name});
  return kSame[name];
}

void make_current(Device& device, Pool& pool) {
  require_value(pool.device == &device, {"the pool belongs to another device"});
  device.current_pool = share(pool);
}

Device& pool_device(const CUmemLocation& location, CUmemAllocationType type) {
  require_value(type == CU_MEM_ALLOCATION_TYPE_PINNED || type == CU_MEM_ALLOCATION_TYPE_MANAGED,
                {"there is no allocation type ", type});
  require(type == CU_MEM_ALLOCATION_TYPE_PINNED && location.type <= CU_MEM_LOCATION_TYPE_DEVICE,
          CUDA_ERROR_NOT_SUPPORTED, {"the CPU device has no pools of host or managed memory"});
  return find_device(location);
}

}  // namespace

void create_device_pools(Device& device) {
  device.current_pool = add_pool(device);
  device.graph_pool = add_pool(device);
  device.graph_pool->release_threshold = UINT64_MAX;
  withdraw(*device.graph_pool);
}

Device& pool_device(const CUmemPoolProps& properties) {
  require(properties.handleTypes == CU_MEM_HANDLE_TYPE_NONE, CUDA_ERROR_NOT_SUPPORTED,
          {"the CPU device's pools cannot be exported"});
  return pool_device(properties.location, properties.allocType);
}

uint32_t apply_access(uint32_t current, const Device& owner, const CUmemAccessDesc* descriptors,
                      size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const CUmemAccessDesc& descriptor = (&deref(descriptors))[i];
    const Device& device = find_device(descriptor.location);
    if (descriptor.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE) {
      current |= device_bit(device);
    } else {
      require_value(descriptor.flags == CU_MEM_ACCESS_FLAGS_PROT_NONE && &device != &owner,
                    {"access is read-write or none, and a pool's own device always has it"});
      current &= ~device_bit(device);
    }
  }
  return current;
}

void require_could_fit(const Device& device, size_t size) {
  if (size > settings().memory_bytes) fail_to_fit(device, size);
}

void take_bytes(Device& device, Pool* pool, size_t size) {
  require_could_fit(device, size);
  size_t fresh = size;
  if (pool != nullptr) {
    require(pool->used + size <= pool->max_bytes, CUDA_ERROR_OUT_OF_MEMORY,
            {size, " more bytes would pass the pool's maximum of ", pool->max_bytes});
    fresh -= std::min<size_t>(size, pool->reserved - pool->used);
  }
  if (fresh > free_bytes(device)) {
    for (const auto& other : device.pools) {
      if (other.get() != pool) trim(*other, 0);
    }
    if (fresh > free_bytes(device)) fail_to_fit(device, size);
  }
  device.used_bytes += fresh;
  if (pool == nullptr) return;
  pool->used_high = std::max(pool->used_high, pool->used += size);
  pool->reserved_high = std::max(pool->reserved_high, pool->reserved += fresh);
}

void return_bytes(Device& device, Pool* pool, size_t size) {
  if (pool == nullptr) {
    device.used_bytes -= size;
    return;
  }
  pool->used -= size;
  const bool destroyed = pool->noun == nullptr && pool != device.graph_pool.get();
  if (destroyed) trim(*pool, 0);
}

void trim_pools_to_thresholds(Device& device) {
  for (const auto& pool : device.pools) trim(*pool, pool->release_threshold);
}

CUDR_BEGIN_EXPORTS

CUresult cuMemPoolCreate(CUmemoryPool* handle, const CUmemPoolProps* properties) {
  return api([&] {
    deref(handle);
    const auto pool = add_pool(pool_device(deref(properties)));
    if (properties->maxSize != 0) pool->max_bytes = properties->maxSize;
    *handle = handle_of(*pool);
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  return api([&] {
    const auto pool = share(find<Pool>(handle));
    Device& device = *pool->device;
    require_value(pool != device.pools.front(), {"a device's default pool cannot be destroyed"});
    if (pool == device.current_pool) device.current_pool = device.pools.front();
    trim(*pool, 0);
    device.pools.erase(std::find(device.pools.begin(), device.pools.end(), pool));
    withdraw(*pool);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep) {
  return api([&] { trim(find<Pool>(pool), keep); });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute name, void* value) {
  return api([&] {
    const Pool& pool = find<Pool>(handle);
    if (is_reuse_policy(name)) {
      deref(static_cast<int*>(value)) = pool.reuse_policies[name - 1];
    } else {
      deref(static_cast<uint64_t*>(value)) = size_attribute(pool, name);
    }
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute name, void* value) {
  return api([&] {
    Pool& pool = find<Pool>(handle);
    if (is_reuse_policy(name)) {
      pool.reuse_policies[name - 1] = deref(static_cast<int*>(value)) != 0;
    } else {
      set_size_attribute(pool, name, deref(static_cast<uint64_t*>(value)));
    }
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc* map, size_t count) {
  return api([&] {
    Pool& pool = find<Pool>(handle);
    pool.accessible_from = apply_access(pool.accessible_from, *pool.device, map, count);
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  return api([&] {
    const bool can = find<Pool>(pool).accessible_from & device_bit(find_device(deref(location)));
    deref(flags) = can ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return api([&] { deref(pool) = handle_of(*find_device(device).pools.front()); });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return api([&] { deref(pool) = handle_of(*find_device(device).current_pool); });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return api([&] { make_current(find_device(device), find<Pool>(pool)); });
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location,
                                CUmemAllocationType type) {
  return api([&] { deref(pool) = handle_of(*pool_device(deref(location), type).pools.front()); });
}

CUresult cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return api([&] { deref(pool) = handle_of(*pool_device(deref(location), type).current_pool); });
}

CUresult cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool pool) {
  return api([&] { make_current(pool_device(deref(location), type), find<Pool>(pool)); });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return api([&] { trim(*find_device(device).graph_pool, 0); });
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute name, void* value) {
  return api([&] {
    deref(static_cast<uint64_t*>(value)) =
        size_attribute(*find_device(device).graph_pool, as_pool_attribute(name));
  });
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute name, void* value) {
  return api([&] {
    set_size_attribute(*find_device(device).graph_pool, as_pool_attribute(name),
                       deref(static_cast<uint64_t*>(value)));
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
