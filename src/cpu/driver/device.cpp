// What the devices say about themselves.
#include "cpu/driver/device.h"

#include <cstdio>

#include "cpu/driver/context.h"
#include "cpu/driver/limits.h"
#include "cpu/driver/pool.h"
#include "cpu/driver/settings.h"
#include "cpu/ptx/load_error.h"

namespace cudr::cpu::driver {
namespace {

struct Attribute {
  CUdevice_attribute name;
  int value;
};

// All others are 0: no textures, clusters, tensor maps, virtual memory management or IPC.
constexpr Attribute kAttributes[] = {
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kMaxBlockThreads},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, kMaxBlockThreads},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, kMaxBlockThreads},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, kMaxBlockDepth},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, kMaxGridWidth},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, kMaxGridHeight},
    {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, kMaxGridHeight},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, kDefaultSharedBytes},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, kOptInSharedBytes},
    {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, kReservedSharedBytes},
    {CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, kConstantBytes},
    {CU_DEVICE_ATTRIBUTE_WARP_SIZE, kWarpSize},
    {CU_DEVICE_ATTRIBUTE_MAX_PITCH, kMaxPitch},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, kMultiprocessorRegisters},
    {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, kMultiprocessors},
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, kMultiprocessorThreads},
    {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, kMultiprocessorBlocks},
    {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, kMultiprocessorRegisters},
    {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, kMultiprocessorSharedBytes},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, kComputeCapability / 10},
    {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, kComputeCapability % 10},
    {CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, kPitchAlignment},
    // Nominal, for clients that divide by them.
    {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1000000},
    {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1000000},
    {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 64},
    {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1 << 20},
    {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2},
    {CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, 2},
    {CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT, 1},
    {CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID, -1},
    {CU_DEVICE_ATTRIBUTE_NUMA_ID, -1},
    {CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, 1},
    {CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, 1},
    {CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 1},
    {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1},
    {CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 1},
    {CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED, 1},
    {CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 1},
    {CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 1},
    {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 1},
    {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1},
};

std::vector<Device>& devices() { return immortal<std::vector<Device>>(); }

int pci_bus(const Device& device) { return device.ordinal + 1; }

int attribute_of(const Device& device, CUdevice_attribute name) {
  require_value(name > 0 && name < CU_DEVICE_ATTRIBUTE_MAX, {"there is no attribute ", name});
  if (name == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID) return pci_bus(device);
  for (const Attribute& attribute : kAttributes) {
    if (attribute.name == name) return attribute.value;
  }
  return 0;
}

template <class... Values>
void print_into(char* buffer, int length, const char* format, Values... values) {
  require_value(length > 0, {"the buffer's length must be positive"});
  std::snprintf(&deref(buffer), length, format, values...);
}

}  // namespace

void create_devices() {
  devices().resize(settings().devices);
  for (CUdevice ordinal = 0; ordinal < settings().devices; ++ordinal) {
    Device& device = devices()[ordinal];
    device.ordinal = ordinal;
    create_primary_context(device);
    create_device_pools(device);
  }
}

Device& find_device(CUdevice ordinal) {
  require(ordinal >= 0 && ordinal < settings().devices, CUDA_ERROR_INVALID_DEVICE,
          {"there is no device ", ordinal, "; CUDR_CPU_DEVICES is ", settings().devices});
  return devices()[ordinal];
}

Device& find_device(const CUmemLocation& location) {
  require_value(location.type == CU_MEM_LOCATION_TYPE_DEVICE, {"the location must be a device"});
  return find_device(location.id);
}

CUDR_BEGIN_EXPORTS

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return api([&] { deref(device) = find_device(ordinal).ordinal; });
}

CUresult cuDeviceGetCount(int* count) {
  return api([&] { deref(count) = settings().devices; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return api([&] {
    find_device(device);
    print_into(name, length, "%s", "cudr CPU device");
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  return api([&] {
    deref(uuid) = CUuuid{"cudr CPU device"};
    uuid->bytes[sizeof uuid->bytes - 1] = static_cast<char>(find_device(device).ordinal);
  });
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  return api([&] {
    find_device(device);
    deref(bytes) = settings().memory_bytes;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute name, CUdevice device) {
  return api([&] { deref(value) = attribute_of(find_device(device), name); }, Needs::kInit);
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return api([&] {
    deref(major) = attribute_of(find_device(device), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    deref(minor) = attribute_of(find_device(device), CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  });
}

CUresult cuDeviceGetPCIBusId(char* id, int length, CUdevice device) {
  return api([&] { print_into(id, length, "0000:%02X:00.0", pci_bus(find_device(device))); });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* id) {
  return api([&] {
    unsigned domain = 0, bus = 0, slot = 0;
    if (std::sscanf(&deref(id), "%8x:%2x:%2x", &domain, &bus, &slot) != 3) {
      domain = 0;
      require_value(std::sscanf(id, "%2x:%2x", &bus, &slot) == 2, {id, " is not a PCI bus id"});
    }
    require(domain == 0 && slot == 0, CUDA_ERROR_INVALID_DEVICE, {"no device is at ", id});
    deref(device) = find_device(static_cast<int>(bus) - 1).ordinal;
  });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return api([&] { deref(can) = &find_device(device) != &find_device(peer); });
}

CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute name, CUdevice source,
                                 CUdevice destination) {
  return api([&] {
    require(&find_device(source) != &find_device(destination), CUDA_ERROR_INVALID_DEVICE,
            {"a device is not its own peer"});
    require_value(name >= CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK &&
                      name <= CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED,
                  {"there is no attribute ", name});
    deref(value) = name == CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED ||
                   name == CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED;
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
