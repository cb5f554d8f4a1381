// Memory for the check of races, which is kept from launch to launch. Touching fresh pages would
// cost more than the check does, and so would small pages, since kernels jump about in it.
#pragma once

#include <cudr/platform.h>

#include <memory>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace cudr::cpu {

// An item's contents are not defined.
template <typename Item>
class Spares {
 public:
  struct GiveBack {
    void operator()(Item* item) const { keep(item); }
  };
  using Owned = std::unique_ptr<Item, GiveBack>;

  static Owned take() {
    Spares& self = instance();
    const std::lock_guard lock(self.mutex_);
    void* room =
        self.returned_ ? std::exchange(self.returned_, self.returned_->next) : self.carve();
    ++self.in_use_;
    return Owned(new (room) Item);
  }

  static void keep(Item* item) {
    if (!item) return;
    Spares& self = instance();
    const std::lock_guard lock(self.mutex_);
    self.returned_ = new (item) Returned{self.returned_};
    if (--self.in_use_ > 0) return;
    self.returned_ = nullptr;
    self.carved_ = 0;
    if (self.slabs_.size() > kMostIdleSlabs) self.slabs_.resize(kMostIdleSlabs);
  }

 private:
  static constexpr size_t kHugePage = size_t{2} << 20, kSlabBytes = 4 * kHugePage;
  // A slab has room to start at a huge page.
  static constexpr size_t kMappedBytes = kSlabBytes + kHugePage;
  static constexpr size_t kItemsInSlab = kSlabBytes / sizeof(Item);
  static constexpr size_t kMostIdleSlabs = (size_t{256} << 20) / kSlabBytes;

  struct Returned {
    Returned* next;
  };
  struct Unmap {
    void operator()(void* pages) const { platform::unmap_pages(pages, kMappedBytes); }
  };

  static Spares& instance() {
    static Spares& spares = *new Spares;  // kernels may outlive exit()
    return spares;
  }

  static std::byte* start_of(void* slab) {
    return static_cast<std::byte*>(slab) + (0 - reinterpret_cast<uintptr_t>(slab)) % kHugePage;
  }

  void* carve() {
    if (carved_ == slabs_.size() * kItemsInSlab) {
      std::unique_ptr<void, Unmap> slab(platform::map_pages(kMappedBytes));
      if (!slab) throw std::bad_alloc();
      platform::advise_huge_pages(start_of(slab.get()), kSlabBytes);
      slabs_.push_back(std::move(slab));
    }
    const size_t index = carved_++;
    return start_of(slabs_[index / kItemsInSlab].get()) + index % kItemsInSlab * sizeof(Item);
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<void, Unmap>> slabs_;
  Returned* returned_ = nullptr;
  size_t carved_ = 0, in_use_ = 0;
};

}  // namespace cudr::cpu
