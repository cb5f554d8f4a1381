#include <chrono>

#include "cpu/engine/block.h"
#include "cpu/engine/faults.h"
#include "cpu/engine/ops/ops.h"

namespace cudr::cpu {
namespace {

const Op* enter_function(Warp& warp, const Op* op, const Function& callee) {
  if (callee.builtin != Function::Builtin::kNone) return call_builtin(warp, op, callee.builtin);
  return warp.call(op, callee);
}

}  // namespace

const Op* leave(Warp& warp, const Op*, std::byte*) { return warp.leave(); }
const Op* exchange(Warp& warp, const Op* op, std::byte* out) { return warp.exchange(op, out); }

const Op* gather(Warp& warp, const Op* op, std::byte*) {
  if (warp.active() == kAllLanes) return op + 1;
  if (warp.active() != warp.live()) return warp.wait(op, Group::kGathering);
  warp.fault(*op, first_lane(warp.active()), Fault::Kind::kIllegalInstruction,
             "a matrix instruction needs all 32 threads of a warp");
}

const Op* trap(Warp& warp, const Op* op, std::byte*) {
  const unsigned lane = first_lane(warp.active());
  if (op->mode == kTrapInstruction) warp.fault(*op, lane, Fault::Kind::kTrap, "trap");
  warp.fault(*op, lane, Fault::Kind::kIllegalInstruction,
             "an indirect branch's index is past its list of targets");
}

const Op* call(Warp& warp, const Op* op, std::byte*) {
  return enter_function(warp, op, warp.block().grid().code.functions[op->immediate]);
}

const Op* call_indirectly(Warp& warp, const Op* op, std::byte*) {
  const auto* pointers = warp.row<uint64_t>(op->sources[0]);
  const unsigned lead = first_lane(warp.active());
  LaneMask others = 0;
  for (unsigned lane : LanesOf{warp.active()}) {
    others |= LaneMask{pointers[lane] != pointers[lead]} << lane;
  }
  warp.put_off(op, others);
  const std::vector<Function>& functions = warp.block().grid().code.functions;
  const uint64_t index = (pointers[lead] - kFunctionWindow) / kFunctionSpacing;
  if (index >= functions.size() || pointers[lead] % kFunctionSpacing != 0 ||
      !functions[index].address_taken || functions[index].entry) {
    warp.fault(*op, lead, Fault::Kind::kIllegalInstruction,
               "call through " + format_address(pointers[lead]) + ", which is no device function");
  }
  if (functions[index].signature != op->mode) {
    warp.fault(*op, lead, Fault::Kind::kIllegalInstruction,
               "call of '" + plain_name(functions[index].name) + "' with the wrong signature");
  }
  const Op* next = enter_function(warp, op, functions[index]);
  return next ? warp.wait(next, Group::kReady) : nullptr;
}

const Op* apply_scalar(Warp& warp, const Op* op, std::byte* out) {
  uint64_t results[kLanes] = {};
  for (unsigned lane : LanesOf{warp.active()}) {
    results[lane] =
        op->scalar({warp.source(*op, 0, lane), warp.source(*op, 1, lane), warp.source(*op, 2, lane),
                    warp.source(*op, 3, lane), op->bits, op->mode});
  }
  store_row(*op, results, out);
  return op + 1;
}

const Op* active_mask(Warp& warp, const Op* op, std::byte* out) {
  broadcast(out, warp.active());
  return op + 1;
}

// Nanoseconds serve as cycles too.
const Op* read_clock(Warp& warp, const Op* op, std::byte* out) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  broadcast<uint64_t>(out, now.count());
  warp.note_polling();
  return op + 1;
}

const Op* sleep_briefly(Warp& warp, const Op* op, std::byte*) {
  warp.note_polling();
  return op + 1;
}

}  // namespace cudr::cpu
