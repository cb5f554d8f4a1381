#include "cpu/driver/storage.h"

#include <cudr/platform.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <new>

#include "cpu/driver/api.h"
#include "cpu/engine/junk.h"

namespace cudr::cpu::driver {
namespace {

constexpr std::align_val_t kAlignment{256};
// Keeps an access just past pinned or managed memory from landing in the next allocation.
constexpr size_t kGapBytes = 256;
constexpr size_t kMappedUnit = size_t{128} << 10;
constexpr size_t kMaxSpareBytes = size_t{512} << 20;

// Recently freed blocks. Touching fresh pages costs more than most kernels do.
class SpareBlocks {
 public:
  void* take(size_t size) {
    const std::lock_guard lock(mutex_);
    for (auto block = blocks_.end(); block != blocks_.begin();) {
      if ((--block)->size != size) continue;
      void* pages = block->pages;
      bytes_ -= size;
      blocks_.erase(block);
      return pages;
    }
    return nullptr;
  }

  void keep(void* pages, size_t size) {
    if (size > kMaxSpareBytes) return platform::unmap_pages(pages, size);
    const std::lock_guard lock(mutex_);
    blocks_.push_back({pages, size});
    bytes_ += size;
    while (bytes_ > kMaxSpareBytes) {
      platform::unmap_pages(blocks_.front().pages, blocks_.front().size);
      bytes_ -= blocks_.front().size;
      blocks_.pop_front();
    }
  }

 private:
  struct Block {
    void* pages;
    size_t size;
  };

  std::mutex mutex_;
  std::deque<Block> blocks_;
  size_t bytes_ = 0;
};

size_t mapped_size(size_t size) { return round_up(size + kGapBytes, kMappedUnit); }

void* take_block(size_t size) {
  if (size < kMappedUnit) return ::operator new(size + kGapBytes, kAlignment);
  if (void* spare = immortal<SpareBlocks>().take(mapped_size(size))) return spare;
  void* pages = platform::map_pages(mapped_size(size));
  if (pages == nullptr) throw std::bad_alloc();
  platform::advise_huge_pages(pages, mapped_size(size));
  return pages;
}

void return_block(void* block, size_t size) {
  if (block == nullptr) return;
  if (size < kMappedUnit) return ::operator delete(block, kAlignment);
  immortal<SpareBlocks>().keep(block, mapped_size(size));
}

}  // namespace

Storage::~Storage() {
  if (owned_) return_block(bytes_, size_);
  return_block(written_, size_);
}

std::byte* Storage::bytes(bool overwrites_all) {
  const std::lock_guard lock(mutex_);
  if (bytes_ != nullptr) return bytes_;
  if (tracks_writes_ && written_ == nullptr) {
    page_marks_.resize(WrittenPages::marks_for(size_));
    written_pages().doubt(0, size_);
    written_ = static_cast<uint8_t*>(take_block(size_));
  }
  bytes_ = static_cast<std::byte*>(take_block(size_));
  if (!overwrites_all) fill_with_junk(bytes_, size_);
  if (tracks_writes_) std::memset(written_, overwrites_all, size_);
  return bytes_;
}

uint8_t* Storage::partly_written() {
  const std::lock_guard lock(mutex_);
  if (written_ == nullptr) return nullptr;
  written_prefix_ = first_unwritten(written_, written_prefix_, size_);
  return written_prefix_ == size_ ? nullptr : written_;
}

void Storage::doubt_writes(size_t start, size_t end) {
  const std::lock_guard lock(mutex_);
  written_prefix_ = std::min(written_prefix_, start);
  written_pages().doubt(start, std::min(end, size_));
}

}  // namespace cudr::cpu::driver
