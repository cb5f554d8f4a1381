// Which bytes of a buffer have ever been written.
//
// Each byte has a flag. The flags are as large as the buffer and miss the cache as often, so each
// page of them also has a mark, which says that all are set. Host threads share both without locks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace cudr::cpu {

// Kernels may be setting flags meanwhile. One that is missed only leaves the check on.
__attribute__((no_sanitize("thread"))) inline size_t first_unwritten(const uint8_t* flags,
                                                                     size_t from, size_t end) {
  constexpr uint64_t kAllSet = 0x0101010101010101;
  for (uint64_t eight = 0; end - from >= sizeof eight; from += sizeof eight) {
    __builtin_memcpy(&eight, flags + from, sizeof eight);
    if (eight != kAllSet) break;
  }
  while (from < end && flags[from] != 0) ++from;
  return from;
}

class WrittenPages {
 public:
  static constexpr size_t kBytes = 4096;

  static size_t marks_for(size_t bytes) { return bytes / kBytes + 1; }

  WrittenPages() = default;
  explicit WrittenPages(uint8_t* marks) : marks_(marks) {}
  explicit operator bool() const { return marks_ != nullptr; }

  // Zero if the page round `offset` is known to be wholly written.
  uint8_t doubt_at(uint64_t offset) const {
    return __atomic_load_n(marks_ + offset / kBytes, __ATOMIC_RELAXED);
  }

  // For a read from a page in doubt. Its mark counts down to the next look at all its flags.
  void review(uint64_t offset, const uint8_t* flags, size_t size) const {
    const uint8_t doubt = doubt_at(offset);
    if (doubt == 0) return;
    if (doubt > 1) return set(offset, doubt - 1);
    const size_t start = offset / kBytes * kBytes, end = std::min(start + kBytes, size);
    set(offset, first_unwritten(flags, start, end) == end ? 0 : UINT8_MAX);
  }

  // The flags from `start` up to `end` are new, or some may have been cleared.
  void doubt(size_t start, size_t end) const {
    for (size_t at = start / kBytes * kBytes; at < end; at += kBytes) set(at, 1);
  }

 private:
  void set(uint64_t offset, uint8_t doubt) const {
    __atomic_store_n(marks_ + offset / kBytes, doubt, __ATOMIC_RELAXED);
  }

  uint8_t* marks_ = nullptr;
};

}  // namespace cudr::cpu
