// Notes work as it is queued on a stream, so that it can be repeated as a graph. The work really
// runs meanwhile, unlike a capture's, so a recording can be abandoned at any time with no loss.
#pragma once

#include <set>

#include "device/memory.h"
#include "device/stream.h"

namespace cudr {

class Recording {
 public:
  // Any other recording is abandoned. This one is, once it holds more than `most_bytes`.
  Recording(Stream& stream, std::size_t most_bytes);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { abandon(); }

  // Null unless there is one that has not been abandoned.
  static Recording* active() { return active_; }
  static void abandon_active() noexcept;
  bool is_active() const { return active_ == this; }

  // Each piece of work is counted. One that is not also added makes the recording useless.
  static void count_work(const Stream& stream);
  // `module` is kept alive.
  void add_kernel(const CUDA_KERNEL_NODE_PARAMS& kernel, std::shared_ptr<void> module);
  void add_copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes);
  void add_fill(CUdeviceptr to, unsigned value, unsigned size, std::size_t count);

  // A replay uses the same addresses, so memory that is freed must not be reused. False if the
  // caller is to release the block after all.
  static bool takes_over(const Block& block, const Stream* last_user) noexcept;

  // False if there was no work, or some is missing, or the host has waited for any.
  bool finish();
  // Before each replay, the bytes of `source` are copied to `to`.
  void feed(CUdeviceptr to, CUdeviceptr source, std::size_t bytes);
  void replay();

 private:
  struct Feed {
    CUdeviceptr to;
    CUdeviceptr source;
    std::size_t bytes;
  };

  void abandon() noexcept;
  template <typename Routine, typename... Details>
  void add(Routine& routine, Details... details);

  static inline Recording* active_ = nullptr;

  std::shared_ptr<Stream> stream_;
  std::size_t room_;
  std::uint64_t first_wait_;
  CUgraph graph_ = nullptr;
  CUgraphExec executable_ = nullptr;
  CUgraphNode last_ = nullptr;
  std::size_t counted_ = 0;
  std::size_t added_ = 0;
  std::vector<Block> held_;
  std::set<std::shared_ptr<void>> modules_;
  std::vector<Feed> feeds_;
};

}  // namespace cudr
