#pragma once

#include "../../inst/cuda/cudr/algorithm/tiles.h"

namespace cudr::algorithm {

// Slabs of runs of consecutive elements, none of which overlap.
struct Box {
  struct Axis {
    Count step = 0;
    Count count = 1;
  };

  Count first = 0;
  Count run = 1;
  Axis runs{};
  Axis slabs{};

  Count size() const { return run * runs.count * slabs.count; }
  Count last() const {
    return first + run - 1 + runs.step * (runs.count - 1) + slabs.step * (slabs.count - 1);
  }
};

}  // namespace cudr::algorithm
