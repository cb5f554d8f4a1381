// A scan that reads and writes each element once. Each tile publishes its own total. The last tile
// of each group publishes the group's total, and then the total of everything up to its end. A
// later tile starts from the nearest total of that last kind and joins whole groups onto it from
// left to right, so the rounding is the same whichever it finds.
#pragma once

#include "../stats/cumulative.cuh"
#include "block.cuh"

namespace cudr::algorithm {

enum Progress : unsigned { kNothing, kOwnTotal, kGroupTotal, kRunningTotal };

// `control` starts as zeros: the next tile to hand out, an overflow flag, then each tile's
// progress.
template <typename State>
class TileBoard {
 public:
  __device__ TileBoard(unsigned* control, unsigned* totals)
      : progress_(control + 2), totals_(totals) {}

  __device__ Progress await(Count tile, Progress least) const {
    unsigned seen = kNothing;
    while ((seen = progress_[tile]) < least) continue;
    return Progress(seen);
  }

  __device__ void publish(Count tile, Progress kind, State total) const {
    unsigned words[kWords];
    memcpy(words, &total, sizeof total);
    for (int i = 0; i < kWords; ++i) slot(tile, kind)[i] = words[i];
    __threadfence();
    progress_[tile] = kind;
  }

  __device__ State read(Count tile, Progress kind) const {
    __threadfence();
    unsigned words[kWords];
    for (int i = 0; i < kWords; ++i) words[i] = slot(tile, kind)[i];
    State total;
    memcpy(&total, words, sizeof total);
    return total;
  }

 private:
  static_assert(sizeof(State) <= kLargestScanState, "the host allots less room than this");
  static constexpr int kWords = sizeof(State) / 4;

  // The last tile of a group publishes no total of its own.
  __device__ volatile unsigned* slot(Count tile, Progress kind) const {
    return totals_ + (2 * tile + (kind == kRunningTotal)) * kWords;
  }

  volatile unsigned* progress_;
  volatile unsigned* totals_;
};

// A group has a tile for each lane.
constexpr int kGroup = 32;

// The total of the group's tiles before this one. A whole warp calls it.
template <typename Op>
__device__ typename Op::State earlier_tiles(const TileBoard<typename Op::State>& board,
                                            Count tile) {
  const int place = int(tile % kGroup);
  const Count watched = tile - place + lane_index();
  if (watched < tile) board.await(watched, kOwnTotal);
  __syncwarp();
  const auto own = watched < tile ? board.read(watched, kOwnTotal) : Op::identity();
  return shuffle(scan_warp<Op>(own), place);
}

// The total of the groups before this tile's. A whole warp calls it.
template <typename Op>
__device__ typename Op::State earlier_groups(const TileBoard<typename Op::State>& board,
                                             Count tile) {
  const Count watched = (tile / kGroup - lane_index()) * kGroup - 1;
  unsigned finished = 0;
  while (finished == 0) {
    const bool has_all = watched < 0 || board.await(watched, kGroupTotal) == kRunningTotal;
    finished = __ballot_sync(kWholeWarp, has_all);
  }
  const int nearest = __ffs(int(finished)) - 1;
  const auto part = watched >= 0 && lane_index() <= nearest
                        ? board.read(watched, lane_index() == nearest ? kRunningTotal : kGroupTotal)
                        : Op::identity();
  auto total = shuffle(part, nearest);
  for (int lane = nearest - 1; lane >= 0; --lane) total = Op::join(total, shuffle(part, lane));
  return total;
}

// Publishes this tile's totals, given in the last thread, and tells every thread what came before.
// Two warps wait side by side, so that a group's total never waits for an earlier group's.
template <typename Op>
__device__ typename Op::State exchange_totals(const TileBoard<typename Op::State>& board,
                                              Count tile, typename Op::State own) {
  __shared__ typename Op::State groups, tiles;
  const bool is_last = threadIdx.x == kThreads - 1;
  const bool ends_group = tile % kGroup == kGroup - 1;
  if (warp_index() == kWarps - 1) {
    if (is_last && !ends_group) board.publish(tile, kOwnTotal, own);
    __syncwarp();
    const auto total = earlier_tiles<Op>(board, tile);
    if (is_last) tiles = total;
    own = Op::join(total, own);
    if (is_last && ends_group) board.publish(tile, kGroupTotal, own);
  } else if (warp_index() == 0) {
    const auto total = earlier_groups<Op>(board, tile);
    if (lane_index() == 0) groups = total;
  }
  __syncthreads();
  if (is_last && ends_group) board.publish(tile, kRunningTotal, Op::join(groups, own));
  return Op::join(groups, tiles);
}

// `in` and `out` may be the same.
template <typename Op>
__device__ void scan(const typename Op::Value* in, typename Op::Value* out, Count n,
                     unsigned* control, unsigned* totals) {
  using State = typename Op::State;
  __shared__ typename Op::Value values[kScanTile];
  __shared__ unsigned tile;
  // Tiles are taken in the order in which blocks start, so none waits for a block yet to start.
  if (threadIdx.x == 0) tile = atomicAdd(control, 1U);
  __syncthreads();
  const Count first = Count{tile} * kScanTile;
  const int size = int(min(n - first, Count{kScanTile}));
#pragma unroll
  for (int item = 0; item < kScanItems; ++item) {
    const int i = item * kThreads + int(threadIdx.x);
    values[i] = i < size ? in[first + i] : 0;
  }
  __syncthreads();

  auto* run = values + threadIdx.x * kScanItems;
  State own = Op::lift(run[0]);
  for (int i = 1; i < kScanItems; ++i) own = Op::join(own, Op::lift(run[i]));
  const State in_tile = scan_block<Op>(own);
  const State before = exchange_totals<Op>({control, totals}, tile, Op::join(in_tile, own));
  if (stats::accumulate<Op>(run, kScanItems, Op::join(before, in_tile))) atomicOr(control + 1, 1U);
  __syncthreads();
#pragma unroll
  for (int item = 0; item < kScanItems; ++item) {
    const int i = item * kThreads + int(threadIdx.x);
    if (i < size) out[first + i] = values[i];
  }
}

}  // namespace cudr::algorithm
