// A scan that reads and writes each element once. Each tile publishes its own total, then the total
// of everything up to its end. A later tile starts from the nearest of the second kind and joins
// the first kind onto it from left to right, so the rounding is the same whichever it finds.
#pragma once

#include "../stats/cumulative.cuh"
#include "block.cuh"

namespace cudr::algorithm {

enum Progress : unsigned { kNothing, kOwnTotal, kRunningTotal };

// `control` starts as zeros: the next tile to hand out, an overflow flag, then each tile's
// progress.
template <typename State>
class TileBoard {
 public:
  __device__ TileBoard(unsigned* control, unsigned* totals)
      : progress_(control + 2), totals_(totals) {}

  __device__ unsigned progress(Count tile) const { return progress_[tile]; }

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

  __device__ volatile unsigned* slot(Count tile, Progress kind) const {
    return totals_ + (2 * tile + (kind == kRunningTotal)) * kWords;
  }

  volatile unsigned* progress_;
  volatile unsigned* totals_;
};

// The total of all tiles before this one, in the block's last thread.
template <typename Op>
__device__ typename Op::State look_back(const TileBoard<typename Op::State>& board, Count tile) {
  __shared__ typename Op::State window[kThreads];
  __shared__ unsigned nearest;
  const Count watched = tile - 1 - threadIdx.x;
  if (threadIdx.x == 0) nearest = kThreads;
  unsigned seen = kNothing;
  do {
    while (watched >= 0 && (seen = board.progress(watched)) == kNothing) continue;
  } while (!__syncthreads_or(seen == kRunningTotal));
  const unsigned finished = __ballot_sync(kWholeWarp, seen == kRunningTotal);
  if (seen == kRunningTotal && (finished & earlier_lanes()) == 0) atomicMin(&nearest, threadIdx.x);
  __syncthreads();
  if (threadIdx.x <= nearest) {
    window[threadIdx.x] = board.read(watched, threadIdx.x == nearest ? kRunningTotal : kOwnTotal);
  }
  __syncthreads();
  typename Op::State total = window[nearest];
  if (threadIdx.x == kThreads - 1) {
    for (int i = int(nearest) - 1; i >= 0; --i) total = Op::join(total, window[i]);
  }
  return total;
}

// Publishes this tile's totals, given in the last thread, and tells every thread what came before.
template <typename Op>
__device__ typename Op::State exchange_totals(const TileBoard<typename Op::State>& board,
                                              Count tile, typename Op::State own) {
  __shared__ typename Op::State shared_before;
  const bool is_last = threadIdx.x == kThreads - 1;
  if (is_last) board.publish(tile, tile == 0 ? kRunningTotal : kOwnTotal, own);
  if (tile == 0) return Op::identity();
  const typename Op::State before = look_back<Op>(board, tile);
  if (is_last) {
    board.publish(tile, kRunningTotal, Op::join(before, own));
    shared_before = before;
  }
  __syncthreads();
  return shared_before;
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
