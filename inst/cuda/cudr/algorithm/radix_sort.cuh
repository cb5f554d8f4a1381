// One pass of a stable radix sort: count each tile's digits, scan the counts, then scatter.
#pragma once

#include "../stats/sort_key.cuh"
#include "block.cuh"

namespace cudr::algorithm {

static_assert(kDigits == kThreads, "each thread looks after one digit");

struct Pass {
  // The host packs the three into one number.
  __device__ Pass(Count packed)
      : shift(int(packed / 4)), decreasing(packed & 2), na_first(packed & 1) {}

  int shift;
  bool decreasing, na_first;

  template <typename T>
  __device__ unsigned digit(T x) const {
    return unsigned(stats::sort_key(x, decreasing, na_first) >> shift) % kDigits;
  }
};

// Counts are stored digit by digit, so that their scan gives each tile's place for each digit.
__device__ inline Count count_index() { return Count{threadIdx.x} * gridDim.x + blockIdx.x; }

template <typename T>
__device__ void count_digits(const T* __restrict__ x, Count n, Pass pass, unsigned* counts,
                             unsigned* missing) {
  __shared__ unsigned tally[kDigits];
  tally[threadIdx.x] = 0;
  __syncthreads();
  unsigned missing_here = 0;
#pragma unroll
  for (int item = 0; item < kSortItems; ++item) {
    const Count i = Count{blockIdx.x} * kSortTile + item * kThreads + threadIdx.x;
    if (i >= n) continue;
    atomicAdd(&tally[pass.digit(x[i])], 1U);
    missing_here += is_na(x[i]);
  }
  if (pass.shift == 0 && missing_here > 0) atomicAdd(missing, missing_here);
  __syncthreads();
  counts[count_index()] = tally[threadIdx.x];
}

// How many of this warp's earlier elements have this digit. Lanes past the end take no part.
__device__ inline unsigned rank_in_warp(unsigned digit, bool is_present, unsigned* tally) {
  unsigned peers = __ballot_sync(kWholeWarp, is_present);
  if (peers == 0) return 0;
#pragma unroll
  for (int bit = 0; bit < kDigitBits; ++bit) {
    const bool is_set = (digit >> bit & 1) != 0;
    const unsigned set = __ballot_sync(kWholeWarp, is_set);
    peers &= is_set ? set : ~set;
  }
  const unsigned earlier = tally[digit];
  __syncwarp();
  if (is_present && (peers & earlier_lanes()) == 0) tally[digit] = earlier + __popc(peers);
  __syncwarp();
  return earlier + __popc(peers & earlier_lanes());
}

// Turns each warp's tally of this thread's digit into where those elements start in the sorted
// tile. Returns where the digit ends there.
__device__ inline unsigned place_digit(unsigned (*tallies)[kDigits]) {
  unsigned total = 0;
  for (int warp = 0; warp < kWarps; ++warp) total += tallies[warp][threadIdx.x];
  unsigned next = scan_block<Add<unsigned>>(total);
  for (int warp = 0; warp < kWarps; ++warp) {
    const unsigned tally = tallies[warp][threadIdx.x];
    tallies[warp][threadIdx.x] = next;
    next += tally;
  }
  return next;
}

// The tile is sorted in shared memory first, so that neighbouring threads write neighbouring
// elements. With kOrder, positions travel with the values; the first pass makes them up.
template <typename T, bool kOrder>
__device__ void scatter_digits(const T* __restrict__ x, const int* __restrict__ positions, Count n,
                               Pass pass, const unsigned* __restrict__ digit_ends,
                               T* __restrict__ x_out, int* __restrict__ positions_out) {
  __shared__ unsigned tallies[kWarps][kDigits];
  __shared__ unsigned displacement[kDigits];
  __shared__ T sorted[kSortTile];
  __shared__ unsigned short source[kOrder ? kSortTile : 1];
  const Count first = Count{blockIdx.x} * kSortTile;
  const int size = int(min(n - first, Count{kSortTile}));
  const int start = warp_index() * kSortItems * 32 + lane_index();
  unsigned* tally = tallies[warp_index()];
  for (int digit = lane_index(); digit < kDigits; digit += 32) tally[digit] = 0;
  __syncwarp();

  T values[kSortItems];
  unsigned ranks[kSortItems];
#pragma unroll
  for (int k = 0; k < kSortItems; ++k)
    values[k] = start + 32 * k < size ? x[first + start + 32 * k] : 0;
#pragma unroll
  for (int k = 0; k < kSortItems; ++k) {
    ranks[k] = rank_in_warp(pass.digit(values[k]), start + 32 * k < size, tally);
  }
  __syncthreads();
  displacement[threadIdx.x] = digit_ends[count_index()] - place_digit(tallies);
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kSortItems; ++k) {
    if (start + 32 * k >= size) continue;
    const unsigned place = tally[pass.digit(values[k])] + ranks[k];
    sorted[place] = values[k];
    if (kOrder) source[place] = start + 32 * k;
  }
  __syncthreads();
  for (int i = int(threadIdx.x); i < size; i += kThreads) {
    const unsigned to = displacement[pass.digit(sorted[i])] + i;
    x_out[to] = sorted[i];
    if (!kOrder) continue;
    const Count from = first + source[i];
    positions_out[to] = pass.shift == 0 ? int(from + 1) : positions[from];
  }
}

}  // namespace cudr::algorithm
