#include "module/launch/geometry.h"

#include <cudr/rounding.h>

#include <algorithm>
#include <array>

#include "module/launch/loaded_image.h"

namespace cudr {
namespace {

using Extents = std::array<std::uint64_t, 3>;

constexpr std::uint64_t kWarp = 32;
// The same on every GPU that CUDA 12 or 13 supports.
constexpr Extents kLargestGrid = {0x7fffffff, 0xffff, 0xffff};
constexpr Extents kLargestBlock = {1024, 1024, 64};

Extents as_extents(SEXP value, const Argument& where, std::uint64_t lowest) {
  const char* expected = lowest == 0 ? "one to three whole numbers that are not negative"
                                     : "one to three positive whole numbers";
  const R_xlen_t count = Rf_xlength(value);
  if (count < 1 || count > 3 || TYPEOF(value) == LGLSXP) reject(where, expected, value);
  Extents extents{1, 1, 1};
  for (R_xlen_t i = 0; i < count; ++i) {
    const std::optional<WholeNumber> extent = whole_number_at(value, i);
    if (!extent || extent->negative || extent->magnitude < lowest) reject(where, expected, value);
    extents[i] = extent->magnitude;
  }
  return extents;
}

Dim3 within(const Extents& extents, const Extents& limits, const char* subject, const char* unit) {
  for (int i = 0; i < 3; ++i) {
    if (extents[i] <= limits[i]) continue;
    fail(kArgumentError, subject, " ", extents[i], " ", unit, " in ", "xyz"[i],
         ", and the limit is ", limits[i], ".");
  }
  return {static_cast<unsigned>(extents[0]), static_cast<unsigned>(extents[1]),
          static_cast<unsigned>(extents[2])};
}

double volume(const Extents& extents) {
  return static_cast<double>(extents[0]) * static_cast<double>(extents[1]) *
         static_cast<double>(extents[2]);
}

// The axis in which to double a block: one whose grid would be too long; else x, until a warp's
// loads are contiguous; else the narrowest that has threads left.
int axis_to_widen(const Extents& block, const Extents& threads) {
  const auto can_widen = [&](int i) {
    return block[i] < threads[i] && block[i] < kLargestBlock[i];
  };
  for (const int i : {1, 2}) {
    if (threads[i] > kLargestGrid[i] * block[i] && can_widen(i)) return i;
  }
  int axis = 0;
  if (block[0] < kWarp && can_widen(0)) return axis;
  for (const int i : {1, 2}) {
    if (can_widen(i) && (!can_widen(axis) || block[i] < block[axis])) axis = i;
  }
  return axis;
}

Extents choose_block(Function& function, const KernelInfo& kernel, const Extents& threads,
                     unsigned shared) {
  const auto& required = kernel.required_block;
  if (required[0] != 0) return {required[0], required[1], required[2]};
  std::uint64_t size = function.occupancy(shared).block;
  const double total = volume(threads);
  if (total == 0) return {1, 1, 1};
  // Threads that never interact need not be rounded up to a whole warp.
  if (total < static_cast<double>(std::min(size, kWarp)) && !kernel.threads_interact) {
    return threads;
  }
  // Small jobs get small blocks, so as to reach every multiprocessor.
  const double processors =
      function.image().device().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  while (size > kWarp && total < static_cast<double>(size) * processors) size /= 2;
  if (threads[1] == 1 && threads[2] == 1) return {size, 1, 1};
  Extents block{1, 1, 1};
  for (; size > 1; size /= 2) block[axis_to_widen(block, threads)] *= 2;
  return block;
}

Dim3 checked_block(const Function& function, const Extents& block) {
  constexpr double kFitsAnyKernel = 256;  // threads of 255 registers each
  if (volume(block) > kFitsAnyKernel) function.count_registers();
  if (volume(block) > function.max_threads()) {
    fail(kArgumentError, "`.block` has ", volume(block), " threads, but `", function.name(),
         "` can have at most ", function.max_threads(), " in a block.");
  }
  return within(block, kLargestBlock, "`.block` has", "threads");
}

}  // namespace

LaunchShape launch_shape(Function& function, const KernelInfo& kernel,
                         const LaunchOptions& options) {
  const bool has_block = options.block != R_NilValue, has_grid = options.grid != R_NilValue;
  if (options.threads == R_NilValue ? !has_grid || !has_block : has_grid) {
    fail(kArgumentError, "Say how many threads run `", function.name(),
         "`: give either `.threads` (with `.block`, if you wish), or both `.grid` and `.block`.");
  }
  LaunchShape shape;
  shape.shared = as_integer<unsigned>(options.shared, ".shared");
  if (has_grid) {
    shape.block = checked_block(function, as_extents(options.block, ".block", 1));
    shape.grid =
        within(as_extents(options.grid, ".grid", 0), kLargestGrid, "`.grid` has", "blocks");
    return shape;
  }
  Extents extents = as_extents(options.threads, ".threads", 0);
  const Extents block = has_block ? as_extents(options.block, ".block", 1)
                                  : choose_block(function, kernel, extents, shape.shared);
  shape.block = checked_block(function, block);
  for (int i = 0; i < 3; ++i) {
    if (extents[i] > 1) extents[i] = divide_up(extents[i], block[i]);
  }
  shape.grid = within(extents, kLargestGrid, "`.threads` needs", "blocks");
  return shape;
}

void add_cluster(LaunchShape& shape, SEXP cluster, bool may_round_up) {
  const Extents size = as_extents(cluster, ".cluster", 1);
  shape.cluster = within(size, kLargestGrid, "`.cluster` has", "blocks");
  Extents grid{shape.grid.x, shape.grid.y, shape.grid.z};
  for (int i = 0; i < 3; ++i) {
    if (grid[i] % size[i] != 0 && !may_round_up) {
      fail(kArgumentError, "`.grid` has ", grid[i], " blocks in ", "xyz"[i],
           ", which is not a multiple of `.cluster`'s ", size[i], ".");
    }
    grid[i] = round_up(grid[i], size[i]);
  }
  shape.grid = within(grid, kLargestGrid, "`.threads` needs", "blocks");
}

}  // namespace cudr
