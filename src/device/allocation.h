// A block of memory that the device can reach, and the streams whose work may still touch it.
#pragma once

#include <vector>

#include "device/memory.h"
#include "device/stream.h"
#include "device/weak_list.h"

namespace cudr {

enum class Access { kRead, kWrite };

// Work that has been put off, and needs an allocation's values as they are now.
class LateReader {
 public:
  virtual ~LateReader() = default;
};

// Gives the readers a copy of what they need. src/compiler supplies it.
using KeepValues = void (*)(const std::vector<std::shared_ptr<LateReader>>& readers);

class Allocation : public std::enable_shared_from_this<Allocation> {
 public:
  // Ready for use on `stream`, and not initialised. May run R's collector; raises
  // CUDA_ERROR_OUT_OF_MEMORY only when nothing more can be freed. Zero bytes give address 0.
  static std::shared_ptr<Allocation> create(Stream& stream, std::size_t bytes,
                                            MemoryKind kind = MemoryKind::kDevice);
  // Someone else's memory. `owner` stays alive until the device has finished with it.
  static std::shared_ptr<Allocation> borrow(Device& device, CUdeviceptr address, std::size_t bytes,
                                            std::shared_ptr<void> owner);

  Allocation(Device& device, Block block) : device_(device), block_(block) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  Device& device() const { return device_; }
  std::size_t bytes() const { return block_.bytes; }
  MemoryKind kind() const { return block_.kind; }
  bool freed() const { return freed_; }
  // For display and offsets. Work must get its address from use().
  CUdeviceptr address() const { return block_.address; }

  // Rises at every write that cudr knows of.
  std::uint64_t version() const { return version_; }
  // Whether the memory can also change without cudr's knowledge.
  bool changes_unseen() const { return lent_ || block_.kind != MemoryKind::kDevice; }
  bool is_in_graph() const { return pins_ > 0; }

  // `keep` runs before the next write, with the readers that still exist.
  void add_late_reader(const std::shared_ptr<LateReader>& reader, KeepValues keep);
  bool has_late_readers() const;
  // use() and lend() call this themselves.
  void announce_write();

  // Raises an error if the memory has been freed, or its context is gone.
  void require_usable() const;

  // The address, for work about to be queued on `stream`. Orders that work after conflicting work
  // on other streams, and the free after it. `stream` may be another device's, as for a peer copy.
  CUdeviceptr use(Stream& stream, Access access);

  // The address, for code whose streams cudr cannot see: bindings and other libraries.
  CUdeviceptr lend();

  // Blocks until the host may touch pinned or managed memory, or until the work on it is done.
  void wait(Access access);

  // Holds free() back, as a graph does, for as long as the result lives.
  std::shared_ptr<void> pin();

  // Frees the memory once queued work and graphs are done with it. Later uses are errors.
  void free() noexcept;

  // How many arrays are over this memory, not counting R's copies of one. The rest are views.
  int buffers = 0;

 private:
  friend class Capture;

  void order(Stream& stream, Access access);
  [[gnu::noinline]] void follow_other_streams(Stream& stream, Access access);
  [[gnu::noinline]] void serve_late_readers();
  void give_back() noexcept;

  Device& device_;
  Block block_;
  std::shared_ptr<void> owner_;
  std::shared_ptr<Stream> writer_;
  // Streams that have read since the last write, and so already follow the writer.
  std::vector<std::shared_ptr<Stream>> readers_;
  WeakList<LateReader> late_readers_;
  KeepValues keep_values_ = nullptr;
  std::uint64_t version_ = 0;
  // How many graphs and results of pin() hold free() back.
  int pins_ = 0;
  bool lent_ = false;
  bool freed_ = false;
};

}  // namespace cudr
