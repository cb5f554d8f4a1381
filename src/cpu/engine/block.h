// A thread block. One host thread at a time runs it, and reuses it for block after block.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "cpu/engine/global_races.h"
#include "cpu/engine/grid.h"
#include "cpu/engine/races.h"
#include "cpu/engine/warp.h"
#include "cpu/engine/watch.h"

namespace cudr::cpu {

class Block {
 public:
  static constexpr unsigned kBarriers = 16;

  explicit Block(Grid& grid);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // Begins block `index`. Through hand_on(), run() may go on to later blocks before `end`.
  void start(uint64_t index, uint64_t end);
  // For a team of `warps` at the kernel's end, with nothing to tidy away. If they are the whole
  // block, this may become the next block, and returns true: the team then runs the kernel again.
  bool hand_on(unsigned warps);
  // False if it gave way before its end, as it may be waiting for another block.
  bool run();
  // A barrier for 0 threads is for the whole block.
  void arrive(unsigned warp, unsigned number, uint32_t threads, uint32_t votes, bool waits);

  Grid& grid() const { return grid_; }
  uint64_t index() const { return index_; }
  const Row* rows() const { return rows_; }
  RaceDetector* races() const { return races_.get(); }
  BlockStamper* stamper() const { return stamper_.get(); }
  bool is_watching() const { return is_watching_; }
  // Null unless a check looks at `host`, which is in shared memory or in a region that is cached.
  const Watched* watched_at(const std::byte* host) const {
    return is_watching_ ? find_watched(host) : nullptr;
  }
  const Group* waiting_elsewhere(uint32_t site) const;

  Frame& take_frame(const Function& function) {
    if (!spare_frame_ || spare_frame_->function != &function) prepare_frame(function);
    return *std::exchange(spare_frame_, spare_frame_->next_spare);
  }
  void give_back(Frame& frame) { frame.next_spare = std::exchange(spare_frame_, &frame); }
  std::vector<std::vector<std::byte>> spare_stacks;
  uintptr_t last_fetched = 0;  // for is_worth_fetching()

  // The span that `op` last used, unless another Op has taken its place.
  Span& cached_span(const Op& op) {
    return spans_[reinterpret_cast<uintptr_t>(&op) / sizeof op % kCachedSpans];
  }
  // The span in which `op` may access `address`, or null.
  const Span* span_for(Warp& warp, const Op& op, uint64_t address) {
    const Span& span = cached_span(op);
    return span.allows(op, address) ? &span : find_span(warp, op, address);
  }
  void forget_regions();
  // Empty unless `host` is in shared memory.
  std::optional<uint32_t> shared_offset(const std::byte* host) const {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(host) - reinterpret_cast<uintptr_t>(shared_.data());
    return offset < shared_.size() ? std::optional<uint32_t>(offset) : std::nullopt;
  }

 private:
  static constexpr unsigned kCachedSpans = 64;
  using WarpMask = uint32_t;

  struct Barrier {
    WarpMask waiting = 0;
    uint32_t count = 0, threads = 0, votes = 0;
  };

  void become(uint64_t index);
  void prepare_frame(const Function& function);
  bool run_warp(Warp& warp);
  const Span* find_span(Warp& warp, const Op& op, uint64_t address);
  const Watched* find_watched(const std::byte* host) const;
  Span global_span(const Op& op, uint64_t address);
  Span shared_span(uint64_t address);
  void release_if_complete(Barrier& barrier);

  Row rows_[kBlockRows] = {};
  Grid& grid_;
  uint64_t index_ = 0, end_ = 0;
  std::vector<Warp> warps_;
  WarpMask unfinished_ = 0, runnable_ = 0;
  unsigned running_count_ = 0;
  Barrier barriers_[kBarriers];
  bool used_barriers_ = false;
  std::vector<std::byte> shared_;
  std::vector<std::unique_ptr<Frame>> frames_;
  Frame* spare_frame_ = nullptr;
  Span spans_[kCachedSpans];
  std::vector<Region> regions_;
  const bool is_watching_;
  std::vector<Watched> watched_regions_;  // of each of `regions_`; spans point into it
  Watched watched_shared_;
  std::vector<uint8_t> shared_written_;
  std::unique_ptr<RaceDetector> races_;
  std::unique_ptr<BlockStamper> stamper_;
};

}  // namespace cudr::cpu
