// What the driver knows about an address.
#include "cpu/driver/memory.h"
#include "cpu/driver/pool.h"

namespace cudr::cpu::driver {
namespace {

template <class T>
void put(void* data, T value) {
  deref(static_cast<T*>(data)) = value;
}

// `known` has no device where the address is in no allocation, which gives each attribute's
// default.
void get_attribute(void* data, CUpointer_attribute name, const Allocation& known,
                   uint64_t address) {
  const bool found = known.device != nullptr;
  switch (name) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return put<CUcontext>(data, known.context ? handle_of(*known.context) : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return put<unsigned>(data,
                           found * (known.is_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE));
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return put<CUdeviceptr>(data, found ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return put(data, reinterpret_cast<void*>(is_device_address(address) ? 0 : address));
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      return put<unsigned>(data, known.sync_memops);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return put<unsigned long long>(data, known.id);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return put<unsigned>(data, known.kind == Allocation::Kind::kManaged);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return put<int>(data, found ? known.device->ordinal : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return put<CUdeviceptr>(data, known.base);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return put<size_t>(data, known.size);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return put<unsigned>(data, known.outstanding);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return put<unsigned>(data,
                           found * (known.read_only ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ
                                                    : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE));
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return put<CUmemoryPool>(data,
                               known.pool && known.pool->noun ? handle_of(*known.pool) : nullptr);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return put<unsigned>(data, 0);
    default:
      fail(CUDA_ERROR_INVALID_VALUE, {"the CPU device does not have pointer attribute ", name});
  }
}

}  // namespace

CUDR_BEGIN_EXPORTS

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute name, CUdeviceptr address) {
  return api([&] {
    require_value(name != CU_POINTER_ATTRIBUTE_HOST_POINTER || !is_device_address(address),
                  {"device memory has no host pointer"});
    const AllocationPtr allocation = find_allocation(address);
    require_value(name != CU_POINTER_ATTRIBUTE_DEVICE_POINTER ||
                      is_accessible(*allocation, current_context()),
                  {"the current context's kernels cannot reach ", hex(address)});
    get_attribute(data, name, *allocation, address);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* names, void** data,
                                CUdeviceptr address) {
  return api([&] {
    const AllocationPtr allocation = try_find_allocation(address);
    const Allocation unknown;
    for (unsigned i = 0; i < count; ++i) {
      get_attribute((&deref(data))[i], (&deref(names))[i], allocation ? *allocation : unknown,
                    address);
    }
  });
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute name, CUdeviceptr address) {
  return api([&] {
    require_value(name == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, {"attribute ", name, " cannot be set"});
    find_allocation(address)->sync_memops = deref(static_cast<const unsigned*>(value)) != 0;
  });
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  return api([&] {
    current_context();
    const AllocationPtr allocation = try_find_allocation(address);
    require(allocation != nullptr, CUDA_ERROR_NOT_FOUND,
            {hex(address), " is not in any allocation"});
    store_if_wanted(base, allocation->base);
    store_if_wanted(size, allocation->size);
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
