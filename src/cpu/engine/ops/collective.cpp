// Operations among the lanes of a warp.
#include "cpu/engine/block.h"
#include "cpu/engine/junk.h"
#include "cpu/engine/ops/ops.h"

namespace cudr::cpu {
namespace {

// What is read from a lane that takes no part, where a GPU's result is undefined.
constexpr auto kJunkWord = static_cast<uint32_t>(kJunk);

// Calls f with each set of lanes that name the same members.
template <typename F>
void for_each_member_set(const Exchange& in, F f) {
  for (LaneMask rest = in.lanes; rest != 0;) {
    const LaneMask members = in.members[first_lane(rest)] & rest;
    f(members);
    rest &= ~members;
  }
}

uint32_t reduce_pair(uint32_t mode, uint32_t a, uint32_t b) {
  const bool less =
      mode & kReduceSigned ? static_cast<int32_t>(a) < static_cast<int32_t>(b) : a < b;
  switch (mode & ~kReduceSigned) {
    case kSum:
      return a + b;
    case kLeast:
      return less ? a : b;
    case kGreatest:
      return less ? b : a;
    case kAnd:
      return a & b;
    case kOr:
      return a | b;
    default:
      return a ^ b;
  }
}

}  // namespace

void shuffle(const Exchange& in, uint32_t* results) {
  for (unsigned lane : LanesOf{in.lanes}) {
    const int found = shuffle_source(in.mode, static_cast<int>(lane), in.b[lane], in.c[lane]);
    const unsigned source = found < 0 ? lane : found;
    results[lane] = has_lane(in.members[lane] & in.lanes, source) ? in.a[source] : kJunkWord;
  }
}

uint64_t shuffle_is_in_range(const Scalars& in) {
  return shuffle_source(in.mode, static_cast<int>(in.a), in.b, in.c) >= 0;
}

void ballot(const Exchange& in, uint32_t* results) {
  LaneMask votes = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    votes |= LaneMask{in.a[lane] == in.b[lane]} << lane;
  for (unsigned lane = 0; lane < kLanes; ++lane)
    results[lane] = votes & in.lanes & in.members[lane];
}

void match_any(const Exchange& in, uint32_t* results) {
  for (unsigned lane : LanesOf{in.lanes}) {
    for (unsigned other : LanesOf{in.lanes & in.members[lane]}) {
      results[lane] |= LaneMask{in.a[lane] == in.a[other] && in.b[lane] == in.b[other]} << other;
    }
  }
}

void match_all(const Exchange& in, uint32_t* results) {
  match_any(in, results);
  for (unsigned lane : LanesOf{in.lanes}) {
    if (results[lane] != (in.lanes & in.members[lane])) results[lane] = 0;
  }
}

void reduce(const Exchange& in, uint32_t* results) {
  for_each_member_set(in, [&](LaneMask members) {
    uint32_t total = in.a[first_lane(members)];
    for (unsigned lane : LanesOf{members & (members - 1)})
      total = reduce_pair(in.mode, total, in.a[lane]);
    for (unsigned lane : LanesOf{members}) results[lane] = total;
  });
}

void synchronize(const Exchange& in, uint32_t*) {
  RaceDetector* races = in.warp.block().races();
  if (!races) return;
  for_each_member_set(in, [&](LaneMask members) {
    races->order_lanes(in.warp.index(), members == in.warp.live() ? kAllLanes : members);
  });
}

}  // namespace cudr::cpu
