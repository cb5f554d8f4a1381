// Copies the elements around a box, with a thread for each.
#pragma once

#include "tiles.h"

namespace cudr::algorithm {

// Which of `pieces` an element follows, if it has this rank in the gaps after them.
__device__ inline Count piece_before(Count rank, Count pieces, Count gap) {
  return gap > 0 ? min(rank / gap, pieces - 1) : pieces - 1;
}

// A slab's gap counts those between its runs too.
template <typename T>
__device__ void copy_margins(const T* __restrict__ x, Count count, Count first, Count run,
                             Count runs, Count run_gap, Count slabs, Count slab_gap,
                             T* __restrict__ out) {
  Count i = Count{blockIdx.x} * kThreads + threadIdx.x;
  if (i >= count) return;
  if (i >= first) {
    const Count slab = piece_before(i - first, slabs, slab_gap);
    i += (slab * runs + piece_before(i - first - slab * slab_gap, runs, run_gap) + 1) * run;
  }
  out[i] = x[i];
}

}  // namespace cudr::algorithm
