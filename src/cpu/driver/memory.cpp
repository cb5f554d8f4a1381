#include "cpu/driver/memory.h"

#include <cudr/platform.h>

#include <algorithm>
#include <array>
#include <map>

#include "cpu/driver/pool.h"
#include "cpu/driver/settings.h"

namespace cudr::cpu::driver {
namespace {

// No host maps these, and a double holds each of them exactly.
constexpr uint64_t kFirstDeviceAddress = uint64_t{1} << 48;
constexpr uint64_t kLastDeviceAddress = uint64_t{1} << 53;
// Unmapped after each allocation, so that a stray access is caught and blamed on the right one.
constexpr uint64_t kGap = uint64_t{1} << 24;
constexpr uint64_t kAddressUnit = 1 << 16;
// The least that a malloc() in a kernel takes from the heap.
constexpr size_t kHeapUnit = 64;

struct Range {
  uint64_t base = 0, size = 0;

  bool holds(uint64_t address) const { return address - base < size; }
};

struct Memory {
  std::map<uint64_t, AllocationPtr> allocations;  // by base
  std::array<Range, 4096> recently_freed;         // a ring, to word faults
  uint64_t freed_count = 0;
  uint64_t made_count = 0;
  uint64_t next_address = kFirstDeviceAddress + kGap;
  size_t pinned_bytes = 0;
};

Memory& memory() { return immortal<Memory>(); }

bool holds(const Allocation& allocation, uint64_t address) {
  return Range{allocation.base, allocation.size}.holds(address);
}

// The last allocation that starts at or before the address, or null.
const AllocationPtr* at_or_before(uint64_t address) {
  auto after = memory().allocations.upper_bound(address);
  return after == memory().allocations.begin() ? nullptr : &(--after)->second;
}

const Range* recently_freed(uint64_t address) {
  const auto& ring = memory().recently_freed;
  const auto found =
      std::find_if(ring.begin(), ring.end(), [&](Range range) { return range.holds(address); });
  return found == ring.end() ? nullptr : &*found;
}

// Starts again from the bottom once all 2^53 bytes have been handed out.
uint64_t fresh_device_address(size_t size) {
  uint64_t& next = memory().next_address;
  const uint64_t span = round_up(size, kAddressUnit) + kGap;
  while (true) {
    if (next + span > kLastDeviceAddress) next = kFirstDeviceAddress + kGap;
    const AllocationPtr* last = at_or_before(next + span);
    const uint64_t taken_until = last == nullptr ? 0 : (*last)->base + (*last)->size;
    if (taken_until <= next) break;
    next = round_up(taken_until, kAddressUnit) + kGap;
  }
  next += span;
  return next - span;
}

AllocationPtr describe(Allocation::Kind kind, Device& device, Context* context, size_t size) {
  require_value(size > 0, {"the size must not be 0"});
  auto allocation = std::make_shared<Allocation>();
  allocation->kind = kind;
  allocation->id = ++memory().made_count;
  allocation->size = size;
  allocation->device = &device;
  if (context != nullptr) allocation->context = share(*context);
  return allocation;
}

AllocationPtr place(const AllocationPtr& allocation, uint64_t base) {
  allocation->base = base;
  return memory().allocations[base] = allocation;
}

// The allocation that holds the address, or else the closest, if any is close.
const Allocation* closest_allocation(uint64_t address) {
  const AllocationPtr* before = at_or_before(address);
  if (before != nullptr && holds(**before, address)) return before->get();
  const auto after = memory().allocations.upper_bound(address);
  const uint64_t below = before == nullptr ? kGap : address - (*before)->base - (*before)->size;
  const uint64_t above = after == memory().allocations.end() ? kGap : after->first - address;
  if (std::min(below, above) >= kGap) return nullptr;
  return below <= above ? before->get() : after->second.get();
}

}  // namespace

AllocationPtr reserve_addresses(Device& device, size_t size) {
  require_could_fit(device, size);
  return place(describe(Allocation::Kind::kDevice, device, nullptr, size),
               fresh_device_address(size));
}

// The host's writes to pinned and managed memory cannot be seen.
std::shared_ptr<Storage> new_storage(const Allocation& allocation) {
  const bool tracks = settings().check_unwritten && allocation.kind == Allocation::Kind::kDevice;
  return std::make_shared<Storage>(allocation.size, tracks);
}

AllocationPtr allocate(Allocation::Kind kind, Device& device, Context* context, size_t size) {
  const AllocationPtr allocation = describe(kind, device, context, size);
  charge(*allocation);
  try {
    allocation->storage = new_storage(*allocation);
    return place(allocation, kind == Allocation::Kind::kDevice
                                 ? fresh_device_address(size)
                                 : reinterpret_cast<uint64_t>(allocation->storage->bytes()));
  } catch (const std::bad_alloc&) {
    credit(*allocation);
    throw;
  }
}

AllocationPtr register_host_memory(Context& context, void* start, size_t size) {
  const auto base = reinterpret_cast<uint64_t>(start);
  const auto allocation = describe(Allocation::Kind::kRegistered, *context.device, &context, size);
  require_value(start != nullptr && checked_sum(base, size) <= kFirstDeviceAddress,
                {hex(base), " is not host memory"});
  const AllocationPtr* last = at_or_before(base + size - 1);
  if (last != nullptr && (*last)->base + (*last)->size > base) {
    fail((*last)->kind == Allocation::Kind::kRegistered ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                                        : CUDA_ERROR_INVALID_VALUE,
         {"the driver already knows part of this memory"});
  }
  allocation->storage = std::make_shared<Storage>(size, static_cast<std::byte*>(start));
  charge(*allocation);
  return place(allocation, base);
}

void charge(Allocation& allocation) {
  if (allocation.is_host()) {
    const size_t most = platform::physical_memory() / 4 * 3;
    require(allocation.size <= most - memory().pinned_bytes, CUDA_ERROR_OUT_OF_MEMORY,
            {"the host cannot pin another ", allocation.size, " bytes"});
    memory().pinned_bytes += allocation.size;
  } else {
    take_bytes(*allocation.device, allocation.pool.get(), allocation.size);
  }
  allocation.outstanding = true;
  allocation.freed_at = Clock::time_point::max();
}

void credit(Allocation& allocation) {
  if (!allocation.outstanding) return;
  allocation.outstanding = false;
  allocation.freed_at = Clock::now();
  if (allocation.is_host()) {
    memory().pinned_bytes -= allocation.size;
  } else {
    return_bytes(*allocation.device, allocation.pool.get(), allocation.size);
  }
}

void release(Allocation& allocation) {
  credit(allocation);
  allocation.storage.reset();
  if (allocation.gone || allocation.owner == Allocation::Owner::kGraph) return;
  allocation.gone = true;
  Memory& state = memory();
  const Range range{allocation.base, allocation.size};
  state.recently_freed[state.freed_count++ % state.recently_freed.size()] = range;
  state.allocations.erase(range.base);
}

void free_allocations_of(const Context& context) {
  std::vector<AllocationPtr> owned;
  for (const auto& [base, allocation] : memory().allocations) {
    if (allocation->context.get() == &context) owned.push_back(allocation);
  }
  for (const AllocationPtr& allocation : owned) release(*allocation);
}

bool is_device_address(uint64_t address) { return address >= kFirstDeviceAddress; }

bool is_accessible(const Allocation& allocation, const Context& context) {
  if (allocation.kind != Allocation::Kind::kDevice) return true;
  if (allocation.pool) {
    const uint32_t devices = allocation.accessible_from | allocation.pool->accessible_from;
    return (devices & device_bit(*context.device)) != 0;
  }
  return allocation.context.get() == &context ||
         std::count(context.peers.begin(), context.peers.end(), allocation.context->generation) > 0;
}

AllocationPtr try_find_allocation(uint64_t address) {
  const AllocationPtr* found = at_or_before(address);
  if (found == nullptr || !holds(**found, address)) return nullptr;
  // Nodes may name a graph's memory before it is launched.
  return (*found)->outstanding || (*found)->owner == Allocation::Owner::kGraph ? *found : nullptr;
}

AllocationPtr find_allocation(uint64_t address) {
  if (AllocationPtr allocation = try_find_allocation(address)) return allocation;
  const AllocationPtr* being_freed = at_or_before(address);
  const bool freed = recently_freed(address) != nullptr ||
                     (being_freed != nullptr && holds(**being_freed, address));
  fail(CUDA_ERROR_INVALID_VALUE,
       {"the address ", hex(address), freed ? " has been freed" : " is not in any allocation"});
}

void require_inside(const Allocation& allocation, uint64_t address, size_t bytes) {
  const uint64_t offset = address - allocation.base;
  require_value(offset <= allocation.size && bytes <= allocation.size - offset,
                {bytes, " bytes at offset ", offset, " pass the end of an allocation of ",
                 allocation.size, " bytes"});
}

void require_writable(const Allocation& allocation) {
  require_value(!allocation.read_only || allocation.kind != Allocation::Kind::kRegistered,
                {"the memory at ", hex(allocation.base), " was registered as read-only"});
}

AllocationPtr find_to_free(uint64_t address) {
  AllocationPtr allocation = find_allocation(address);
  require_value(allocation->base == address, {hex(address), " is not the start of an allocation"});
  require_value(allocation->owner == Allocation::Owner::kClient ||
                    allocation->owner == Allocation::Owner::kGraph,
                {"the memory at ", hex(address), " belongs to a module or a kernel"});
  return allocation;
}

std::shared_ptr<Storage> live_storage(const Allocation& allocation, Clock::time_point submitted) {
  std::shared_ptr<Storage> storage = allocation.storage_for(submitted);
  require(storage != nullptr, CUDA_ERROR_ILLEGAL_ADDRESS,
          {"a copy or memset reached the ", allocation.size, " bytes at ", hex(allocation.base),
           " before they were allocated or after they were freed"});
  return storage;
}

std::optional<Region> KernelMemory::find(uint64_t address) const {
  Region region;
  std::shared_ptr<Storage> storage;
  {
    const std::lock_guard lock(driver_mutex());
    const Allocation* allocation = closest_allocation(address);
    const bool inside = allocation != nullptr && holds(*allocation, address);
    if (const Range* freed = inside ? nullptr : recently_freed(address)) {
      return Region{freed->base, freed->size, nullptr, true, false, nullptr};
    }
    if (allocation == nullptr || !is_accessible(*allocation, context_)) return std::nullopt;
    storage = allocation->storage_for(submitted_);
    region = {allocation->base, allocation->size,      nullptr,
              !storage,         allocation->read_only, storage};
  }
  if (storage) {
    region.host = storage->bytes();
    region.written = storage->partly_written();
    region.written_pages = storage->written_pages();
  }
  return region;
}

uint64_t KernelMemory::heap_allocate(uint64_t size) {
  const std::lock_guard lock(driver_mutex());
  const size_t limit = context_.limits[CU_LIMIT_MALLOC_HEAP_SIZE];
  if (size > limit || context_.heap_bytes + round_up(size, kHeapUnit) > limit) return 0;
  try {
    const auto allocation = allocate(Allocation::Kind::kDevice, *context_.device, &context_, size);
    allocation->owner = Allocation::Owner::kKernel;
    context_.heap_bytes += round_up(size, kHeapUnit);
    return allocation->base;
  } catch (const Failure&) {
    return 0;
  }
}

bool KernelMemory::heap_free(uint64_t address) {
  const std::lock_guard lock(driver_mutex());
  const AllocationPtr allocation = try_find_allocation(address);
  if (!allocation || allocation->base != address || allocation->context.get() != &context_ ||
      allocation->owner != Allocation::Owner::kKernel) {
    return false;
  }
  context_.heap_bytes -= round_up(allocation->size, kHeapUnit);
  release(*allocation);
  return true;
}

}  // namespace cudr::cpu::driver
