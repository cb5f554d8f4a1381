// A thread block. One host thread at a time runs it, and reuses it for block after block.
#pragma once

#include <memory>
#include <vector>

#include "cpu/engine/grid.h"
#include "cpu/engine/races.h"
#include "cpu/engine/warp.h"

namespace cudr::cpu {

// What shared and local memory hold before they are written.
constexpr std::byte kJunk{0xCD};

class Block {
 public:
  static constexpr unsigned kBarriers = 16;

  explicit Block(Grid& grid);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  void start(uint64_t index);
  // False if it gave way before its end, as it may be waiting for another block.
  bool run();
  // A barrier for 0 threads is for the whole block.
  void arrive(unsigned warp, unsigned number, uint32_t threads, uint32_t votes, bool waits);

  Grid& grid() const { return grid_; }
  uint64_t index() const { return index_; }
  const Row* rows() const { return rows_; }
  RaceDetector* races() const { return races_.get(); }
  const Group* waiting_elsewhere(uint32_t site) const;

  Frame& take_frame(const Function& function);
  void give_back(Frame& frame) { spare_frames_.push_back(&frame); }
  std::vector<std::vector<std::byte>> spare_stacks;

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

  Span& cached_span(const Op& op) {
    return spans_[reinterpret_cast<uintptr_t>(&op) / sizeof op % kCachedSpans];
  }
  const Span* find_span(Warp& warp, const Op& op, uint64_t address);
  Span global_span(uint64_t address);
  Span shared_span(uint64_t address);
  void release_if_complete(Barrier& barrier);

  Row rows_[kBlockRows];
  Grid& grid_;
  uint64_t index_ = 0;
  std::vector<Warp> warps_;
  WarpMask unfinished_ = 0, runnable_ = 0;
  unsigned running_count_ = 0;
  Barrier barriers_[kBarriers];
  std::vector<std::byte> shared_;
  std::vector<std::unique_ptr<Frame>> frames_;
  std::vector<Frame*> spare_frames_;
  Span spans_[kCachedSpans];
  std::vector<Region> regions_;
  std::unique_ptr<RaceDetector> races_;
};

}  // namespace cudr::cpu
