#include "device/memory.h"

#include <cudr/platform.h>

#include <limits>

#include "device/capture.h"
#include "device/shortage.h"
#include "driver/waiting.h"

namespace cudr {
namespace {

std::vector<void (*)()> cache_releasers;

// A pool of cudr's own, so that keeping its memory for reuse changes nothing for other libraries.
CUmemoryPool create_pool(int ordinal) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = ordinal;
  CUmemoryPool pool = nullptr;
  cu::cuMemPoolCreate(&pool, &properties);
  cuuint64_t keep = std::numeric_limits<cuuint64_t>::max();
  cu::cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
  return pool;
}

}  // namespace

void when_memory_is_short(void (*release)()) { cache_releasers.push_back(release); }

Memory::Memory(Device& device) : device_(device) {
  const ContextScope scope(device_.context());
  if (device.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0) {
    pool_ = create_pool(device.ordinal());
  }
  use();
}

MemoryUse Memory::use() {
  const ContextScope scope(device_.context());
  cu::cuMemGetInfo(&use_.free, &use_.total);
  if (pool_ != nullptr) {
    cuuint64_t reserved = 0;
    cuuint64_t busy = 0;
    cu::cuMemPoolGetAttribute(pool_, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &reserved);
    cu::cuMemPoolGetAttribute(pool_, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &busy);
    use_.cached = reserved > busy ? reserved - busy : 0;
  }
  capacity_ = use_.free + use_.cached + use_.used;
  return use_;
}

Block Memory::allocate(Stream& stream, std::size_t bytes, MemoryKind kind) {
  Block block{0, bytes, kind};
  const std::size_t limit =
      kind == MemoryKind::kDevice ? use_.total : platform::physical_memory() + use_.total;
  CUresult status = CUDA_ERROR_OUT_OF_MEMORY;
  if (bytes <= limit) {
    collector_.collect_if_worthwhile(bytes, capacity_, [this] { return use_.used + use_.pinned; });
    status = allocate_with_retries(stream, block);
  }
  if (status != CUDA_SUCCESS) {
    Error error = cu::library.failure(status, "Allocation");
    if (status != CUDA_ERROR_OUT_OF_MEMORY) throw error;
    const MemoryUse now = use();
    throw error.append(
        concat("\nCannot allocate ", format_bytes(bytes), " on device ", device_.ordinal(),
               ", which has ", format_bytes(now.free + now.cached), " free of ",
               format_bytes(now.total), ". Arrays in use hold ", format_bytes(now.used), "."));
  }
  counter(block) += bytes;
  ++use_.allocations;
  return block;
}

CUresult Memory::try_allocate(Stream& stream, Block& block) {
  const ContextScope scope(device_.context());
  if (from_pool(block)) {
    return cu::cuMemAllocFromPoolAsync.unchecked(&block.address, block.bytes, pool_, stream.get());
  }
  if (block.kind == MemoryKind::kManaged) {
    return cu::cuMemAllocManaged.unchecked(&block.address, block.bytes, CU_MEM_ATTACH_GLOBAL);
  }
  if (block.kind == MemoryKind::kDevice) {
    return cu::cuMemAlloc.unchecked(&block.address, block.bytes);
  }
  void* host = nullptr;
  const CUresult status = cu::cuMemHostAlloc.unchecked(
      &host, block.bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  block.address = reinterpret_cast<CUdeviceptr>(host);
  return status;
}

// The cheapest remedy first.
CUresult Memory::allocate_with_retries(Stream& stream, Block& block) {
  CUresult status = try_allocate(stream, block);
  for (const bool full : {false, true}) {
    if (status != CUDA_ERROR_OUT_OF_MEMORY) break;
    if (full) {
      for (const auto release : cache_releasers) release();
    }
    collector_.collect(full);
    status = try_allocate(stream, block);
    if (status != CUDA_ERROR_OUT_OF_MEMORY) break;
    trim_pool();
    status = try_allocate(stream, block);
  }
  return status;
}

// Frees complete in stream order, and only then can the pool give their memory back.
void Memory::trim_pool() {
  if (pool_ == nullptr) return;
  const ContextScope scope(device_.context());
  wait_for_stream(nullptr);
  cu::cuMemPoolTrimTo(pool_, 0);
  use();
}

void Memory::release(Block block, Stream* last_user, std::shared_ptr<void> owner) noexcept {
  if (block.kind != MemoryKind::kBorrowed) {
    counter(block) -= block.bytes;
    --use_.allocations;
  }
  if (!device_.context().alive()) {
    // Only a pool's memory outlives its context.
    if (from_pool(block)) cu::cuMemFree.quietly(block.address);
    return;
  }
  const ContextScope scope(device_.context());
  if (from_pool(block) && last_user != nullptr) {
    cu::cuMemFreeAsync.quietly(block.address, last_user->get());
  } else if (Capture::active() != nullptr && &Capture::active()->stream().device() == &device_) {
    // Waiting for the whole context would invalidate the capture.
    postponed_.emplace_back(block, std::move(owner));
  } else {
    last_user != nullptr ? wait_quietly(last_user->get()) : wait_quietly();
    free_now(block);
  }
}

void Memory::release_postponed() noexcept {
  const auto postponed = std::exchange(postponed_, {});
  if (postponed.empty() || !device_.context().alive()) return;
  const ContextScope scope(device_.context());
  wait_quietly();
  for (const auto& entry : postponed) free_now(entry.first);
}

void Memory::free_now(const Block& block) noexcept {
  if (block.kind == MemoryKind::kPinned) {
    cu::cuMemFreeHost.quietly(reinterpret_cast<void*>(block.address));
  } else if (block.kind != MemoryKind::kBorrowed) {
    cu::cuMemFree.quietly(block.address);
  }
}

}  // namespace cudr
