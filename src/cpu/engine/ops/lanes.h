// The handlers that are worth vectorising, built once for each instruction set.
#pragma once

#include <string_view>
#include <vector>

#include "cpu/engine/code.h"

#if defined(__x86_64__) && defined(__GNUC__)
#define CUDR_HAS_AVX2_LANES 1
#endif

namespace cudr::cpu {

struct NamedHandler {
  std::string_view name;
  Handler run;
};

struct LaneEngine {
  // These run Ops until one parks the lanes or `limit` is reached, and return the next Op.
  // run_together is for when no idle lane has a value in the frame.
  const Op* (*run_together)(Warp& warp, const Op* op, const Op* limit);
  const Op* (*run_apart)(Warp& warp, const Op* op, const Op* limit);
  void (*merge)(Width width, std::byte* to, const std::byte* from, LaneMask lanes);
  const NamedHandler* handlers;
  size_t handler_count;
};

extern const LaneEngine kPortableLanes;
#ifdef CUDR_HAS_AVX2_LANES
extern const LaneEngine kAvx2Lanes;
#endif

// The fastest that this processor runs, unless CUDR_CPU_PORTABLE is set.
const LaneEngine& lane_engine();

}  // namespace cudr::cpu
