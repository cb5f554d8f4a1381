// Reusable pinned buffers, through which every transfer passes.
#pragma once

#include <cstddef>
#include <memory>

#include "device/stream.h"

namespace cudr {

// The use of one buffer. It may end while the device still works on the buffer, whose next user
// then waits.
class StagingBuffer {
 public:
  static constexpr std::size_t kLargest = std::size_t{16} << 20;

  StagingBuffer(Device& device, std::size_t bytes);
  StagingBuffer(const StagingBuffer&) = delete;
  StagingBuffer& operator=(const StagingBuffer&) = delete;
  ~StagingBuffer();

  char* data() const;
  // The same memory, for copies and kernels.
  CUdeviceptr address() const { return reinterpret_cast<CUdeviceptr>(data()); }

  // Runs `queue`, which gives `stream` work that touches the buffer.
  void use_on(Stream& stream, FunctionRef<void()> queue);
  void wait();

  struct Slot;
  struct Shelf;

 private:
  Shelf& shelf_;
  std::unique_ptr<Slot> slot_;
};

}  // namespace cudr
