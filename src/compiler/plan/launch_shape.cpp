// How many blocks and threads a launch has.

#include <cudr/rounding.h>

#include "compiler/ir/coverage.h"
#include "compiler/plan/launch.h"

namespace cudr::compiler {
namespace {

using Grid = Program::Grid;
using Space = Storage::Space;

constexpr unsigned kUsualBlock = 128;
constexpr unsigned kLargestGridSide = 65535;
// More blocks than fit at once even out iterations of unequal cost.
constexpr unsigned kWaves = 8;
constexpr unsigned kSweepWaves = 1024;
constexpr double kTurnsWorthMerging = 256;
constexpr double kFirstLogCapacity = 0x1p22;

struct DeviceSize {
  explicit DeviceSize(Device& device) : bytes(device.state<Memory>().use().total) {}
  std::size_t bytes;
};

unsigned power_of_two_from(Count least, unsigned most) {
  unsigned power = 1;
  while (power < least && power < most) power *= 2;
  return power;
}

unsigned blocks_for(Count count, unsigned block, unsigned most) {
  return static_cast<unsigned>(
      std::clamp<Count>(divide_up<Count>(count, block), 1, std::max(most, 1U)));
}

}  // namespace

std::size_t device_bytes(Device& device) { return device.state<DeviceSize>().bytes; }

double resident_threads() {
  // A loop that is only checked is planned as if for a large GPU.
  if (!can_launch()) return 0x1p18;
  Device& device = current_stream().device();
  return 1.0 * device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *
         device.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
}

Count Launch::shared_bytes(const Storage& storage) const {
  return round_up<Count>(std::min<Count>(count(storage.capacity), INT_MAX) * size_of(storage.type),
                         16);
}

// Scratch for every thread at once must fit in a fixed share of the device, so that the order of
// a reduction does not depend on how much memory is free.
unsigned Launch::limit_blocks(unsigned blocks) {
  double thread_bytes = 0;
  for (const Parameter& parameter : compiled_.source.parameters) {
    if (parameter.kind != Parameter::Kind::kStorage || parameter.storage->space != Space::kScratch)
      continue;
    const Storage& scratch = *parameter.storage;
    if (kernel_.program.has_one_copy(scratch)) continue;
    thread_bytes += static_cast<double>(count(scratch.capacity)) * size_of(scratch.type) /
                    (scratch.is_per_thread ? 1 : kernel_.program.lanes);
  }
  thread_bytes += 8.0 * compiled_.source.kept_words;
  if (thread_bytes == 0 && !kernel_.reductions.empty()) return blocks;
  const Grid grid = compiled_.source.grid;
  if (grid == Grid::kOneEach) return INT_MAX;
  // Memory is fastest when blocks sweep it in order.
  const bool sweeps = grid == Grid::kBatched || grid == Grid::kTiled;
  if (thread_bytes == 0) return blocks * (sweeps ? kSweepWaves : kWaves);
  const double threads = static_cast<double>(device_bytes(stream_.device())) / 8 / thread_bytes;
  const auto fewest = std::max<unsigned>(kWarp, kernel_.program.lanes);
  while (!kernel_.by_blocks && shape_.block.x > fewest && threads < shape_.block.x)
    shape_.block.x /= 2;
  return static_cast<unsigned>(std::clamp<double>(threads / shape_.block.x, 1, blocks));
}

void Launch::shape_threads(unsigned most_blocks) {
  Count counts[] = {1, 1, 1};
  const std::vector<int>& axes = kernel_.program.axes;
  for (std::size_t k = 0; k < axes.size(); ++k)
    counts[k] = count(kernel_.grid.counters[axes[k]].count);
  if (compiled_.source.grid == Grid::kBatched) counts[0] = (counts[0] / kWarp / kBatch + 1) * kWarp;
  const bool is_tiled = compiled_.source.grid == Grid::kTiled;
  if (is_tiled) counts[axes.size() - 1] = divide_up<Count>(counts[axes.size() - 1], kBatch);
  const unsigned size = shape_.block.x;
  const unsigned across =
      power_of_two_from(counts[0], is_tiled ? std::min(size, kUsualBlock) : size);
  const unsigned y = power_of_two_from(counts[1], size / across);
  const unsigned z = power_of_two_from(counts[2], std::min(size / across / y, 64U));
  shape_.block = {size / y / z, y, z};
  Dim3& grid = shape_.grid;
  grid.x = blocks_for(counts[0], shape_.block.x, most_blocks);
  const auto room = [&](unsigned taken) {
    return compiled_.source.grid == Grid::kOneEach
               ? kLargestGridSide
               : std::min(most_blocks / taken, kLargestGridSide);
  };
  grid.y = blocks_for(counts[1], y, room(grid.x));
  grid.z = blocks_for(counts[2], z, room(grid.x * grid.y));
}

// Each block adds to the cost of a barrier, so there are more than one for each multiprocessor only
// where every thread gets several turns.
void Launch::shape_one_team(unsigned resident) {
  constexpr unsigned kTurnsEach = 32;
  constexpr unsigned kMostForEach = 4;
  Device& device = stream_.device();
  const auto processors =
      static_cast<unsigned>(device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  Count longest = kernel_.program.shared_counts.empty() ? Count{processors} * kTeamBlock : 0;
  for (const Expr& turns : kernel_.program.shared_counts) longest = std::max(longest, count(turns));
  const unsigned each = blocks_for(longest, processors * kTeamBlock * kTurnsEach,
                                   std::min(resident / processors / kTeamBlock, kMostForEach));
  shape_.block = kTeamBlock;
  shape_.cooperative = device.attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0;
  const unsigned most = shape_.cooperative ? processors * each : 1;
  shape_.grid = blocks_for(longest, kTeamBlock, std::min(most, limit_blocks(most)));
}

void Launch::choose_shape() {
  Function& function = *compiled_.function;
  Count shared = 0;
  for (const Parameter& parameter : compiled_.source.parameters) {
    if (parameter.kind != Parameter::Kind::kStorage || parameter.storage->space != Space::kShared)
      continue;
    shared += shared_bytes(*parameter.storage);
  }
  const int room =
      stream_.device().attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  if (shared > room) {
    fail(kTranslateError, "The vectors that a block's threads share take ",
         format_bytes(static_cast<double>(shared)), ", but this device gives a block ",
         format_bytes(room), ". Use smaller tiles.");
  }
  shape_.shared = static_cast<unsigned>(shared);
  if (shared != 0) function.allow_shared(shape_.shared);
  const Function::Occupancy occupancy = function.occupancy(shape_.shared);
  const double total = iterations_of(kernel_, resolver_.inputs);
  // Room for what is sure to come is asked for at once, so a loop that cannot fit never starts.
  const double most = always_appends(kernel_) ? 0x1p52 : kFirstLogCapacity;
  log_capacity_ = static_cast<Count>(std::min(total, most));
  if (!kernel_.by_blocks) {
    const double processors = stream_.device().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    shape_.block = std::max(occupancy.block, kWarp);
    if (compiled_.source.grid == Grid::kBatched && !kernel_.reductions.empty() &&
        stream_.device().is_cpu()) {
      // Here no memory latency has to be hidden, and merging a thread's part costs many turns.
      shape_.block = total < processors * kUsualBlock * kBatch ? kWarp : kUsualBlock;
      const double useful = std::max(processors, total / kUsualBlock / kTurnsWorthMerging);
      return shape_threads(limit_blocks(static_cast<unsigned>(std::min(useful, 8 * processors))));
    }
    if (compiled_.source.grid != Grid::kFlat) {
      while (shape_.block.x > kWarp && total < processors * shape_.block.x) shape_.block.x /= 2;
      return shape_threads(limit_blocks(occupancy.blocks));
    }
    if (kernel_.program.is_one_team()) return shape_one_team(occupancy.blocks * occupancy.block);
    const auto lanes = static_cast<unsigned>(kernel_.program.lanes);
    const double threads = total * lanes;
    shape_.block = lanes > kWarp ? lanes : threads < processors * kUsualBlock ? kWarp : kUsualBlock;
    const unsigned most = limit_blocks(occupancy.blocks * occupancy.block / shape_.block.x);
    shape_.grid = blocks_for(static_cast<Count>(std::min(threads, 0x1p60)), shape_.block.x, most);
    return;
  }
  Count widest = kWarp;
  for (const Team& team : kernel_.teams) {
    Count threads = 1;
    for (const Counter& counter : team.counters) {
      threads *= counter.count->uniform ? std::min<Count>(count(counter.count), 1024) : kUsualBlock;
      threads = std::min<Count>(threads, 1024);
    }
    widest = std::max(widest, threads);
  }
  shape_.block = blocks_for(widest, kWarp, function.max_threads() / kWarp) * kWarp;
  shape_.grid = static_cast<unsigned>(std::min<double>(total, limit_blocks(occupancy.blocks)));
}

}  // namespace cudr::compiler
