// Where a warp's lanes wait for each other: warp-wide operations and barriers.
#include <algorithm>
#include <cstring>

#include "cpu/engine/block.h"
#include "cpu/engine/faults.h"
#include "cpu/engine/ops/lanes.h"
#include "cpu/engine/ops/ops.h"

namespace cudr::cpu {
namespace {

constexpr unsigned kMembersSource = 3;

bool same_kind(const Op& a, const Op& b) {
  return a.collective == b.collective && a.mode == b.mode;
}

uint32_t site_of(const Code& code, const Group& group) {
  return telling_site(code, group.frame, group.op->site);
}

std::string place_of(const Code& code, const Group& group) {
  return describe_site(code, site_of(code, group));
}

void store_results(const Group& group, LaneMask lanes, const uint32_t* results) {
  if (group.op->merge == Width::kNone) return;
  lane_engine().merge(Width::k32, group.frame->at(group.op->dest),
                      reinterpret_cast<const std::byte*>(results), lanes);
}

}  // namespace

const Op* Warp::exchange(const Op* op, std::byte* out) {
  const auto* members = row<uint32_t>(op->sources[kMembersSource]);
  LaneMask named = members[0];
  if (op->sources[kMembersSource].bank != kLiteralBank || named != kAllLanes) {
    named = 0;
    for (unsigned lane : LanesOf{active_}) {
      if (!has_lane(members[lane], lane)) {
        fault(*op, lane, Fault::Kind::kIllegalInstruction,
              "the mask " + format_address(members[lane]) +
                  " of a warp operation leaves out lane " + std::to_string(lane) +
                  ", which executes it");
      }
      named |= members[lane];
    }
  }
  if (named & live_ & ~active_) return wait(op, Group::kExchanging);
  uint32_t results[kLanes] = {};
  op->collective({row<uint32_t>(op->sources[0]), row<uint32_t>(op->sources[1]),
                  row<uint32_t>(op->sources[2]), members, active_, op->mode, *this, *op},
                 results);
  if (op->merge != Width::kNone) std::memcpy(out, results, sizeof results);
  return op + 1;
}

// The lanes whose members are all present, and all name the same members.
LaneMask Warp::ready_to_exchange(const uint32_t* members, LaneMask present) const {
  LaneMask ready = 0;
  while (present != 0) {
    const LaneMask mask = members[first_lane(present)];
    LaneMask agreeing = 0;
    for (unsigned lane : LanesOf{present}) agreeing |= LaneMask{members[lane] == mask} << lane;
    if (agreeing == (mask & live_)) ready |= agreeing;
    present &= ~agreeing;
  }
  return ready;
}

// Lanes may meet at different instructions of one kind, even in different functions.
bool Warp::finish_exchanges(const Op& model) {
  const auto takes_part = [&](const Group& group) {
    return group.state == Group::kExchanging && same_kind(*group.op, model);
  };
  uint32_t operands[4][kLanes] = {}, results[kLanes] = {};
  LaneMask present = 0;
  for (unsigned i = 0; i < group_count_; ++i) {
    if (!takes_part(groups_[i])) continue;
    enter(groups_[i]);
    present |= active_;
    for (unsigned k = 0; k < 4; ++k) {
      const auto* source = row<uint32_t>(groups_[i].op->sources[k]);
      for (unsigned lane : LanesOf{active_}) operands[k][lane] = source[lane];
    }
  }
  const LaneMask ready = ready_to_exchange(operands[kMembersSource], present);
  if (ready == 0) return false;
  model.collective({operands[0], operands[1], operands[2], operands[kMembersSource], ready,
                    model.mode, *this, model},
                   results);
  for (unsigned i = group_count_; i-- > 0;) {
    if (!takes_part(groups_[i]) || !(groups_[i].lanes & ready)) continue;
    const Group group = groups_[i];
    store_results(group, group.lanes & ready, results);
    groups_[i].lanes &= ~ready;
    if (groups_[i].lanes == 0) unpark(i);
    park(group.op + 1, group.frame, group.lanes & ready, Group::kReady);
  }
  return true;
}

bool Warp::settle() {
  for (unsigned i = 0; i < group_count_; ++i) {
    Group& group = groups_[i];
    if (group.state == Group::kExchanging && finish_exchanges(*group.op)) return true;
    if (group.state == Group::kGathering && group.lanes == live_) {
      group.state = Group::kReady;
      return true;
    }
  }
  return false;
}

void Warp::arrive() {
  const Op& op = *groups_[0].op;
  uint32_t barrier = 0, votes = 0;
  for (unsigned i = 0; i < group_count_; ++i) {
    if (groups_[i].state != Group::kAtBarrier) report_deadlock();
    enter(groups_[i]);
    const Op& here = *groups_[i].op;
    const uint32_t number = row<uint32_t>(here.sources[0])[first_lane(active_)];
    if (i > 0 && number != barrier) report_deadlock();
    barrier = number;
    if (&here != &op && ((here.mode | op.mode) & kBarrierAligned)) {
      fault(here, first_lane(active_), Fault::Kind::kDeadlock,
            "divergent barrier: other threads of the warp wait at " +
                place_of(block_->grid().code, groups_[0]));
    }
    if (here.merge != Width::kNone)
      votes += __builtin_popcount(predicate(here.sources[2]) & active_);
  }
  enter(groups_[0]);
  const uint32_t threads = row<uint32_t>(op.sources[1])[first_lane(active_)];
  if (barrier >= Block::kBarriers || threads % kLanes != 0) {
    fault(op, first_lane(active_), Fault::Kind::kIllegalInstruction,
          "barrier " + std::to_string(barrier) + " for " + std::to_string(threads) +
              " threads: barriers are numbered 0 to 15, and count whole warps");
  }
  block_->arrive(index_, barrier, threads, votes, !(op.mode & kBarrierArrive));
}

void Warp::pass_barrier(uint32_t votes) {
  for (unsigned i = 0; i < group_count_; ++i) {
    Group& group = groups_[i];
    if (group.op->merge != Width::kNone) {
      auto* result = reinterpret_cast<uint32_t*>(group.frame->at(group.op->dest));
      for (unsigned lane : LanesOf{group.lanes}) result[lane] = votes;
    }
    ++group.op;
    group.state = Group::kReady;
  }
}

void Warp::report_deadlock() {
  const Group& group = *std::min_element(groups_, groups_ + group_count_, [](auto& a, auto& b) {
    return first_lane(a.lanes) < first_lane(b.lanes);
  });
  std::string what = group.state == Group::kAtBarrier
                         ? "a barrier can never complete"
                         : "a warp operation waits for lanes that can never reach it";
  if (const Group* other = block_->waiting_elsewhere(site_of(block_->grid().code, group))) {
    what += ": other threads wait at " + place_of(block_->grid().code, *other);
  }
  enter(group);
  fault(*group.op, first_lane(group.lanes), Fault::Kind::kDeadlock, what);
}

const Group* Warp::waiting_elsewhere(uint32_t site) const {
  for (unsigned i = 0; i < group_count_; ++i) {
    if (site_of(block_->grid().code, groups_[i]) != site) return &groups_[i];
  }
  return nullptr;
}

}  // namespace cudr::cpu
