// Advice about managed memory. Nothing moves here, but the advice is checked and can be read back.
#include <cudr/platform.h>

#include <algorithm>

#include "cpu/driver/capture.h"
#include "cpu/driver/memory.h"
#include "cpu/driver/settings.h"

namespace cudr::cpu::driver {
namespace {

constexpr uint32_t kHostBit = uint32_t{1} << 31;

struct Pages {
  PageAdvice* first;
  PageAdvice* last;

  PageAdvice* begin() const { return first; }
  PageAdvice* end() const { return last; }
};

Allocation& find_managed(CUdeviceptr address) {
  Allocation& allocation = *find_allocation(address);
  require_value(allocation.kind == Allocation::Kind::kManaged, {"the memory is not managed"});
  return allocation;
}

Pages pages_of(CUdeviceptr address, size_t size) {
  Allocation& allocation = find_managed(address);
  require_value(size > 0, {"the size must not be 0"});
  require_inside(allocation, address, size);
  const size_t page = platform::page_size(), offset = address - allocation.base;
  allocation.advice.resize(divide_up(allocation.size, page));
  PageAdvice* pages = allocation.advice.data();
  return {pages + offset / page, pages + divide_up(offset + size, page)};
}

CUdevice processor_at(const CUmemLocation& location) {
  const bool is_host = location.type >= CU_MEM_LOCATION_TYPE_HOST &&
                       location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT;
  return is_host ? CU_DEVICE_CPU : find_device(location).ordinal;
}

uint32_t bit_of(CUdevice processor) {
  return processor == CU_DEVICE_CPU ? kHostBit : device_bit(find_device(processor));
}

uint32_t accessor_bit(const CUmemLocation& location) {
  require_value(location.type <= CU_MEM_LOCATION_TYPE_HOST,
                {"memory is accessed by a device or the host, not by a NUMA node"});
  return bit_of(processor_at(location));
}

void advise(PageAdvice& page, CUmem_advise advice, const CUmemLocation& location) {
  switch (advice) {
    case CU_MEM_ADVISE_SET_READ_MOSTLY:
    case CU_MEM_ADVISE_UNSET_READ_MOSTLY:
      page.read_mostly = advice == CU_MEM_ADVISE_SET_READ_MOSTLY;
      break;
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
      page.preferred = processor_at(location);
      break;
    case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION:
      page.preferred = CU_DEVICE_INVALID;
      break;
    case CU_MEM_ADVISE_SET_ACCESSED_BY:
      page.accessed_by |= accessor_bit(location);
      break;
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY:
      page.accessed_by &= ~accessor_bit(location);
      break;
    default:
      fail(CUDA_ERROR_INVALID_VALUE, {"there is no advice ", advice});
  }
}

// What holds for all of the pages.
PageAdvice common_advice(Pages pages) {
  PageAdvice common = *pages.first;
  for (const PageAdvice& page : pages) {
    common.read_mostly &= page.read_mostly;
    common.accessed_by &= page.accessed_by;
    if (page.preferred != common.preferred) common.preferred = CU_DEVICE_INVALID;
    if (page.prefetched != common.prefetched) common.prefetched = CU_DEVICE_INVALID;
  }
  return common;
}

int location_type(CUdevice processor) {
  if (processor == CU_DEVICE_INVALID) return CU_MEM_LOCATION_TYPE_INVALID;
  return processor == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE;
}

int scalar_attribute(const PageAdvice& advice, CUmem_range_attribute name) {
  switch (name) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY:
      return advice.read_mostly;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID:
      return advice.preferred;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID:
      return advice.prefetched;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE:
      return location_type(advice.preferred);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE:
      return location_type(advice.prefetched);
    default:
      fail(CUDA_ERROR_INVALID_VALUE, {"there is no attribute ", name});
  }
}

void get_attribute(void* data, size_t size, CUmem_range_attribute name, const PageAdvice& advice) {
  int* values = &deref(static_cast<int*>(data));
  const bool is_list = name == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY;
  require_value(is_list ? size > 0 && size % sizeof(int) == 0 : size == sizeof(int),
                {size, " bytes is the wrong size for attribute ", name});
  if (!is_list) {
    *values = scalar_attribute(advice, name);
    return;
  }
  int* const end = values + size / sizeof(int);
  for (CUdevice device = CU_DEVICE_CPU; device < settings().devices && values != end; ++device) {
    if ((advice.accessed_by & bit_of(device)) != 0) *values++ = device;
  }
  std::fill(values, end, CU_DEVICE_INVALID);
}

}  // namespace

CUDR_BEGIN_EXPORTS

CUresult cuMemAdvise_v2(CUdeviceptr address, size_t size, CUmem_advise advice,
                        CUmemLocation location) {
  return api([&] {
    for (PageAdvice& page : pages_of(address, size)) advise(page, advice, location);
  });
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t size, CUmemLocation location,
                               unsigned flags, CUstream stream) {
  return api([&] {
    require_flags(flags, 0);
    forbid_capture(find_stream(stream), "prefetching");
    for (PageAdvice& page : pages_of(address, size)) page.prefetched = processor_at(location);
  });
}

CUresult cuMemRangeGetAttributes(void** data, size_t* sizes, CUmem_range_attribute* names,
                                 size_t count, CUdeviceptr address, size_t size) {
  return api([&] {
    require_value(count > 0 && data != nullptr && sizes != nullptr && names != nullptr,
                  {"no attributes were asked for"});
    const PageAdvice advice = common_advice(pages_of(address, size));
    for (size_t i = 0; i < count; ++i) get_attribute(data[i], sizes[i], names[i], advice);
  });
}

CUresult cuMemRangeGetAttribute(void* data, size_t data_size, CUmem_range_attribute name,
                                CUdeviceptr address, size_t size) {
  return cuMemRangeGetAttributes(&data, &data_size, &name, 1, address, size);
}

CUresult cuStreamAttachMemAsync(CUstream handle, CUdeviceptr address, size_t size, unsigned flags) {
  return api([&] {
    Stream& stream = find_stream(handle);
    forbid_capture(stream, "attaching memory");
    const Allocation& allocation = find_managed(address);
    require_value(address == allocation.base && (size == 0 || size == allocation.size),
                  {"only a whole allocation can be attached"});
    const bool single = flags == CU_MEM_ATTACH_SINGLE && stream.kind != Stream::Kind::kLegacy;
    require_value(single || flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST,
                  {"the flags ", hex(flags), " are not valid for this stream"});
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
