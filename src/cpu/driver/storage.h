#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "cpu/engine/written.h"

namespace cudr::cpu::driver {

// The host memory behind an allocation. It is taken on first use, and then holds junk.
// Needs no lock.
class Storage {
 public:
  Storage(size_t size, bool tracks_writes) : size_(size), tracks_writes_(tracks_writes) {}
  // Over memory that the client owns.
  Storage(size_t size, std::byte* borrowed) : size_(size), bytes_(borrowed), owned_(false) {}
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  // A caller about to write all of it says so, which saves writing the junk. Throws bad_alloc.
  std::byte* bytes(bool overwrites_all = false);
  // After bytes(): for each byte, whether it has been written. Null if that is not tracked.
  uint8_t* written() const { return written_; }
  // The same, but also null if every byte has been written, which leaves nothing to check.
  uint8_t* partly_written();
  WrittenPages written_pages() { return WrittenPages(page_marks_.data()); }
  // Follows a change that may have cleared some of the flags from `start` up to `end`.
  void doubt_writes(size_t start, size_t end);

 private:
  std::mutex mutex_;
  size_t size_;
  std::byte* bytes_ = nullptr;
  uint8_t* written_ = nullptr;
  std::vector<uint8_t> page_marks_;
  size_t written_prefix_ = 0;  // all the bytes before it have been written
  bool owned_ = true, tracks_writes_ = false;
};

}  // namespace cudr::cpu::driver
