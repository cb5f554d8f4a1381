#include "device/memory.h"

#include <cudr/platform.h>

#include <algorithm>
#include <limits>

#include "device/capture.h"
#include "device/shortage.h"
#include "driver/waiting.h"

namespace cudr {
namespace {

constexpr std::size_t kMostGarbage = std::size_t{1} << 30;
// The CPU device keeps this much for reuse. More would come from fresh pages, which are slow.
constexpr std::size_t kMostCpuGarbage = std::size_t{512} << 20;
// Half of the 256 MiB that an idle R may keep, since the driver rounds up.
constexpr std::size_t kIdleSpare = std::size_t{128} << 20;

std::vector<void (*)()> cache_releasers;
std::vector<Memory*> pooled_memories;

// A pool of cudr's own, so that keeping its memory for reuse changes nothing for other libraries.
// The driver's threshold counts live arrays too, so any finite one would make a loop beside large
// data map its temporaries afresh after each wait. trim_after_collection() gives memory back.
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
    if (pooled_memories.empty()) after_each_wait(trim_after_collection);
    pooled_memories.push_back(this);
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
  return use_;
}

Block Memory::allocate(Stream& stream, std::size_t bytes, MemoryKind kind) {
  Block block{0, bytes, kind};
  const std::size_t limit =
      kind == MemoryKind::kDevice ? use_.total : platform::physical_memory() + use_.total;
  CUresult status = CUDA_ERROR_OUT_OF_MEMORY;
  if (bytes <= limit) {
    const std::size_t most = device_.is_cpu() ? kMostCpuGarbage : kMostGarbage;
    collector_.limit_garbage(bytes, std::min(most, use_.total / 10),
                             [this] { return use_.used + use_.pinned; });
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
    if (status != CUDA_ERROR_OUT_OF_MEMORY || pool_ == nullptr) continue;
    const ContextScope scope(device_.context());
    wait_for_stream(nullptr);
    trim_pool(0);
    status = try_allocate(stream, block);
  }
  return status;
}

// For an idle device. The pool holds on to a block until a blocking call has seen its free
// complete, and cudr's own waits only poll.
void Memory::trim_pool(std::size_t spare) {
  cu::cuStreamSynchronize(nullptr);
  cuuint64_t busy = 0;
  cu::cuMemPoolGetAttribute(pool_, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &busy);
  cu::cuMemPoolTrimTo(pool_, busy + spare);
}

// The collections that cudr forces do not count: they come in loops that will reuse the memory.
void Memory::trim_after_collection() {
  const bool collected = Collector::r_has_collected();
  for (Memory* memory : pooled_memories) {
    memory->trim_is_due_ |= collected;
    if (!memory->trim_is_due_) continue;
    Context& context = memory->device_.context();
    CUcontext current = nullptr;
    cu::cuCtxGetCurrent(&current);
    // Touching the default stream would spoil a capture. The last test finds those of others.
    CUstreamCaptureStatus capture{};
    if (current != context.get() || !context.alive() || Capture::active() != nullptr ||
        !cu::cuStreamIsCapturing.quietly(nullptr, &capture)) {
      continue;
    }
    const CUresult status = cu::cuStreamQuery.unchecked(nullptr);
    if (status == CUDA_ERROR_NOT_READY) continue;
    cu::cuStreamSynchronize.check(status);
    const KernelOutput output;
    memory->trim_pool(kIdleSpare);
    memory->trim_is_due_ = false;
  }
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
