#pragma once

#include <cstddef>
#include <mutex>

namespace cudr::cpu::driver {

// The host memory behind an allocation. It is taken on first use, and then holds junk.
// Needs no lock.
class Storage {
 public:
  explicit Storage(size_t size) : size_(size) {}
  // Over memory that the client owns.
  Storage(size_t size, std::byte* borrowed) : size_(size), bytes_(borrowed), owned_(false) {}
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  // A caller about to write all of it says so, which saves writing the junk. Throws bad_alloc.
  std::byte* bytes(bool overwrites_all = false);

 private:
  std::mutex mutex_;
  size_t size_;
  std::byte* bytes_ = nullptr;
  bool owned_ = true;
};

}  // namespace cudr::cpu::driver
