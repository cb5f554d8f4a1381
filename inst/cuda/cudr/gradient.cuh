// What the code for derivatives calls.
#pragma once

#include "arithmetic.cuh"

namespace cudr {

// A derivative times a slope. An exact 0 wins over NaN and the infinities.
__device__ inline double chained(double a, double b) { return (a == 0) | (b == 0) ? 0 : a * b; }

// How many turns to run before the next checkpoint, on the way to a turn that is `distance` away,
// with `free` slots left. These are the binomial checkpoints of Griewank (1992): with s slots, and
// no turn run more than r times, choose(s + r, r) turns can be reversed.
__device__ inline Index checkpoint_stride(Index distance, Index free) {
  if (free == 0) return distance + 1;
  double reach = 1;
  double runs = 0;
  while (reach <= double(distance)) {
    runs += 1;
    reach *= (double(free) + 1 + runs) / runs;
  }
  // What the slots after the next one can reverse by themselves.
  const double beyond = reach * (double(free) + 1) / (double(free) + 1 + runs);
  return larger(Index{1}, distance + 1 - Index(beyond + 0.5));
}

}  // namespace cudr
