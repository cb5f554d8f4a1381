// Spreads a grid's blocks over host threads.
#include <algorithm>
#include <cfenv>
#include <deque>

#include "cpu/engine/block.h"
#include "cpu/engine/faults.h"
#include "cpu/engine/pool.h"

namespace cudr::cpu {
namespace {

constexpr uint64_t kAfterAllBlocks = UINT64_MAX - 1;
constexpr uint64_t kLongestClaim = 64;

// Another library may have left the thread flushing subnormals or rounding differently.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

class Scheduler {
 public:
  explicit Scheduler(Grid& grid) : grid_(grid), blocks_(grid.launch.grid.count()) {}

  void work() noexcept {
    const DefaultFloatingPoint environment;
    uint64_t index = 0;
    try {
      if (grid_.launch.cooperative) {
        run_in_turns(index);
      } else {
        run_in_order(index);
      }
    } catch (Stop& stop) {
      grid_.record(std::move(stop.fault), index);
    } catch (const Abandoned&) {
      grid_.record(launch_fault(grid_.launch, Fault::Kind::kCancelled, "was interrupted"),
                   kAfterAllBlocks);
    } catch (const std::exception& error) {
      grid_.record(launch_fault(grid_.launch, Fault::Kind::kOutOfMemory,
                                std::string("ran out of host resources: ") + error.what()),
                   index);
    }
  }

 private:
  // Blocks start in order, so one that waits for an earlier block does not wait for ever.
  void run_in_order(uint64_t& index) {
    if (next_ >= blocks_) return;
    const uint64_t claim =
        std::clamp<uint64_t>(blocks_ / (uint64_t{64} * grid_.options.threads), 1, kLongestClaim);
    const auto block = std::make_unique<Block>(grid_);
    while ((index = next_.fetch_add(claim)) < blocks_) {
      for (const uint64_t end = std::min(index + claim, blocks_); index < end; ++index) {
        if (grid_.has_faulted_before(index)) return;
        grid_.check_for_cancel();
        block->start(index);
        while (!block->run()) grid_.check_for_stop();
      }
    }
  }

  // Any block may wait for any other, so those that give way go to the back of a queue.
  void run_in_turns(uint64_t& index) {
    std::unique_ptr<Block> block;
    while ((block = next_turn(std::move(block)))) {
      grid_.check_for_stop();
      index = block->index();
      if (block->run()) block.reset();
    }
  }

  std::unique_ptr<Block> next_turn(std::unique_ptr<Block> unfinished) {
    const std::lock_guard lock(mutex_);
    if (unfinished) waiting_.push_back(std::move(unfinished));
    if (next_ < blocks_) {
      auto block = std::make_unique<Block>(grid_);
      block->start(next_++);
      return block;
    }
    if (waiting_.empty()) return nullptr;
    std::unique_ptr<Block> block = std::move(waiting_.front());
    waiting_.pop_front();
    return block;
  }

  Grid& grid_;
  const uint64_t blocks_;
  std::atomic<uint64_t> next_{0};
  std::mutex mutex_;
  std::deque<std::unique_ptr<Block>> waiting_;
};

}  // namespace

RunResult run(const Launch& launch, AddressSpace& memory, const RunOptions& options) {
  try {
    Grid grid(launch, memory, options);
    Scheduler scheduler(grid);
    const auto threads = std::clamp<uint64_t>(launch.grid.count(), 1, options.threads);
    share_work(static_cast<unsigned>(threads - 1), [&] { scheduler.work(); });
    return grid.take_result();
  } catch (const std::exception& error) {
    return {launch_fault(launch, Fault::Kind::kOutOfMemory,
                         std::string("could not start: ") + error.what()),
            ""};
  }
}

}  // namespace cudr::cpu
