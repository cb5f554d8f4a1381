// From `.threads`, `.grid`, `.block` and `.shared` to the shape of a launch.
#pragma once

#include <cudr/convert.h>

#include "module/launch/launch.h"
#include "module/signature/interface.h"

namespace cudr {

struct LaunchOptions {
  SEXP threads;
  SEXP grid;
  SEXP block;
  SEXP shared;
};

LaunchShape launch_shape(Function& function, const KernelInfo& kernel,
                         const LaunchOptions& options);

// Adds `.cluster`. A grid that came from `.threads` is rounded up to whole clusters.
void add_cluster(LaunchShape& shape, SEXP cluster, bool may_round_up);

}  // namespace cudr
