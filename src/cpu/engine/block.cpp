#include "cpu/engine/block.h"

#include <algorithm>

#include "cpu/ptx/bits.h"

namespace cudr::cpu {

Block::Block(Grid& grid) : grid_(grid) {
  const uint64_t threads = grid.launch.block.count();
  warps_.reserve(threads / kLanes + 1);
  for (uint64_t first = 0; first < threads; first += kLanes) {
    warps_.emplace_back(*this, first / kLanes, static_cast<LaneMask>(low_bits(threads - first)));
  }
  shared_.resize(size_t{grid.shared.back().offset} + grid.shared.back().size);
  if (grid.options.check_races && !shared_.empty()) {
    races_ = std::make_unique<RaceDetector>(warps_.size(), shared_.size());
  }
}

void Block::start(uint64_t index) {
  index_ = index;
  const Dim3 position = coordinates(index, grid_.launch.grid);
  broadcast(rows_ + kBlockIndexRow, position.x);
  broadcast(rows_ + kBlockIndexRow + 1, position.y);
  broadcast(rows_ + kBlockIndexRow + 2, position.z);
  broadcast<uint32_t>(rows_ + kMultiprocessorRow, index % grid_.options.multiprocessors);
  std::fill(shared_.begin(), shared_.end(), kJunk);
  std::fill_n(barriers_, kBarriers, Barrier{});
  for (Warp& warp : warps_) warp.reset();
  running_count_ = warps_.size();
  unfinished_ = runnable_ = static_cast<WarpMask>(low_bits(running_count_));
  if (races_) races_->order_everything();
}

bool Block::run() {
  while (unfinished_ != 0) {
    if (runnable_ == 0) warps_[first_lane(unfinished_)].report_deadlock();
    bool yielded = false;
    for (unsigned index : LanesOf{runnable_}) {
      const Warp::Outcome outcome = warps_[index].run();
      if (outcome == Warp::Outcome::kYielded) {
        yielded = true;
        continue;
      }
      runnable_ &= ~(WarpMask{1} << index);
      if (outcome == Warp::Outcome::kBlocked) {
        warps_[index].arrive();
        continue;
      }
      unfinished_ &= ~(WarpMask{1} << index);
      --running_count_;
      // A barrier does not wait for threads that have ended.
      if (unfinished_ != runnable_) {
        for (Barrier& barrier : barriers_) release_if_complete(barrier);
      }
    }
    if (yielded) return false;
  }
  return true;
}

void Block::arrive(unsigned warp, unsigned number, uint32_t threads, uint32_t votes, bool waits) {
  Barrier& barrier = barriers_[number];
  barrier.threads = threads;
  barrier.votes += votes;
  ++barrier.count;
  if (races_) races_->arrive(warp, number);
  (waits ? barrier.waiting : runnable_) |= WarpMask{1} << warp;
  if (!waits) warps_[warp].pass_barrier(0);
  release_if_complete(barrier);
}

void Block::release_if_complete(Barrier& barrier) {
  const uint32_t needed = barrier.threads != 0 ? barrier.threads / kLanes : running_count_;
  if (barrier.count == 0 || barrier.count < needed) return;
  for (unsigned index : LanesOf{barrier.waiting}) warps_[index].pass_barrier(barrier.votes);
  if (races_) {
    races_->release(barrier.waiting, static_cast<unsigned>(&barrier - barriers_),
                    barrier.waiting == unfinished_);
  }
  runnable_ |= barrier.waiting;
  barrier = {};
}

const Group* Block::waiting_elsewhere(uint32_t site) const {
  for (unsigned index : LanesOf{unfinished_}) {
    if (const Group* other = warps_[index].waiting_elsewhere(site)) return other;
  }
  return nullptr;
}

Frame& Block::take_frame(const Function& function) {
  if (spare_frames_.empty()) {
    frames_.push_back(std::make_unique<Frame>());
    spare_frames_.push_back(frames_.back().get());
  }
  Frame& frame = *spare_frames_.back();
  spare_frames_.pop_back();
  frame.function = &function;
  if (frame.registers.size() < function.register_rows) {
    frame.registers.resize(function.register_rows);
  }
  return frame;
}

}  // namespace cudr::cpu
