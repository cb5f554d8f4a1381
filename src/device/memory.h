// Where one device's memory comes from, and how much of it is in use.
#pragma once

#include <vector>

#include "device/collector.h"
#include "device/device.h"

namespace cudr {

enum class MemoryKind { kDevice, kPinned, kManaged, kBorrowed };

inline bool host_can_reach(MemoryKind kind) {
  return kind == MemoryKind::kPinned || kind == MemoryKind::kManaged;
}

// With unified addressing, the address of pinned or managed memory is also its host address.
struct Block {
  CUdeviceptr address;
  std::size_t bytes;
  MemoryKind kind;
};

struct MemoryUse {
  std::size_t total = 0;
  std::size_t free = 0;
  // Device and managed memory in live allocations.
  std::size_t used = 0;
  // Held by the pool for reuse.
  std::size_t cached = 0;
  std::size_t pinned = 0;
  std::size_t allocations = 0;
};

class Memory {
 public:
  explicit Memory(Device& device);

  Block allocate(Stream& stream, std::size_t bytes, MemoryKind kind);

  // Frees `block` after the work queued on `last_user`; if that is null, after all work.
  void release(Block block, Stream* last_user, std::shared_ptr<void> owner) noexcept;

  // Frees what release() had to put off during a capture.
  void release_postponed() noexcept;

  MemoryUse use();
  const Collector& collector() const { return collector_; }

 private:
  CUresult try_allocate(Stream& stream, Block& block);
  CUresult allocate_with_retries(Stream& stream, Block& block);
  void trim_pool(std::size_t spare);
  static void trim_after_collection();
  bool from_pool(const Block& block) const {
    return pool_ != nullptr && block.kind == MemoryKind::kDevice;
  }
  std::size_t& counter(const Block& block) {
    return block.kind == MemoryKind::kPinned ? use_.pinned : use_.used;
  }
  void free_now(const Block& block) noexcept;

  Device& device_;
  // Null on a device without stream-ordered allocation.
  CUmemoryPool pool_ = nullptr;
  MemoryUse use_;
  bool trim_is_due_ = false;
  Collector collector_;
  std::vector<std::pair<Block, std::shared_ptr<void>>> postponed_;
};

}  // namespace cudr
