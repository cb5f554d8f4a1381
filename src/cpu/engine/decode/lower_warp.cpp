// Operations among the lanes of a warp.
#include "cpu/engine/decode/instruction.h"

namespace cudr::cpu::decode {
namespace {

const Type& b32() { return ptx::type_named("b32"); }
const Type& predicate() { return ptx::type_named("pred"); }

Value active_lanes(Instruction& x) {
  return x.build.emit(active_mask, Step::kEffect, Width::k32).dest;
}

// The mask that follows `count` other operands. Forms without .sync take whichever lanes are there.
Value members(Instruction& x, size_t count) {
  const ptx::Module& module = x.context.module.module;
  x.expect_operands(count + x.has("sync"));
  if (x.has("sync")) return x.source(count, "u32");
  x.require(module.target < 70 || module.version < 64, "it needs .sync on sm_70 and later");
  return active_lanes(x);
}

Value among(Instruction& x, Collective collective, uint32_t mode, Values sources,
            Width result = Width::k32) {
  Step& step = x.build.emit(exchange, Step::kSuspend, result, sources);
  step.op.collective = collective;
  step.op.mode = mode;
  return step.dest;
}

Value shuffle_lanes(Instruction& x) {
  const Value mask = members(x, 4), a = x.source(1, "b32"), b = x.source(2, "b32"),
              c = x.source(3, "b32");
  const auto mode = static_cast<uint32_t>(x.choice("up|down|bfly|idx"));
  const auto [result, in_range] = x.pair(0);
  x.expect_result(*result);
  if (in_range) {
    const Value flag = x.build.scalar(shuffle_is_in_range, Width::k32,
                                      {fixed_row(kLaunchBank, kLaneRow), b, c}, 0, mode);
    x.assign(*in_range, x.build.is_nonzero(flag), predicate());
  }
  constexpr std::string_view kNames[] = {"shfl.up", "shfl.down", "shfl.bfly", "shfl.idx"};
  const Value value = among(x, shuffle, mode, {a, b, c, mask});
  x.build.draft.steps.back().op.run = Builder::handler(kNames[mode], b32());
  x.assign(*result, value, b32());
  return {};
}

Value vote(Instruction& x) {
  Builder& build = x.build;
  const Value mask = members(x, 2);
  const Value choice = build.select(x.source(1, "pred"), literal(1), literal(0));
  const auto lanes_where = [&](bool truth) {
    const Value lanes =
        among(x, ballot, x.choice("all|any|uni|ballot"), {choice, literal(truth), {}, mask});
    build.draft.steps.back().op.run = Builder::handler("ballot", b32());
    return lanes;
  };
  Value result = lanes_where(!x.has("all"));
  if (!x.has("ballot")) result = build.is_nonzero(result);
  if (x.has("uni")) result = build.op("and", {result, build.is_nonzero(lanes_where(false))});
  x.assign(x.operand(0), x.choice("all|uni") >= 0 ? build.invert(result) : result, x.type());
  return {};
}

Value match(Instruction& x) {
  Builder& build = x.build;
  const Value mask = members(x, 2), key = x.source(x.operand(1), x.type());
  const Value high = key.width == Width::k64 ? build.op("high", {key}, Width::k32) : literal(0);
  const Value lanes = among(x, x.has("all") ? match_all : match_any, 0,
                            {build.resize(key, Width::k32), high, {}, mask});
  const auto [result, all_match] = x.pair(0);
  x.require(!all_match || x.has("all"), "it has one result");
  if (all_match) x.assign(*all_match, build.is_nonzero(lanes), predicate());
  x.assign(*result, lanes, b32());
  return {};
}

Value reduce_lanes(Instruction& x) {
  const uint32_t mode =
      x.choice("add|min|max|and|or|xor") | (x.type().is_signed() ? kReduceSigned : 0);
  return among(x, reduce, mode, {x.a, {}, {}, x.b});
}

Value warp_barrier(Instruction& x) {
  among(x, synchronize, 0, {{}, {}, {}, members(x, 0)}, Width::kNone);
  x.build.draft.steps.back().op.run = Builder::handler("bar.warp", b32());
  return {};
}

}  // namespace

std::vector<Form> warp_forms() {
  return {
      {"activemask", "", "b32", "T=", active_lanes},
      {"shfl", "sync? up|down|bfly|idx", "b32", "", shuffle_lanes},
      {"vote", "sync? all|any|uni", "pred", "", vote},
      {"vote", "sync? ballot", "b32", "", vote},
      {"match", "sync any|all", "b32|b64", "", match},
      {"redux", "sync add|min|max", "u32|s32", "T=Tb", reduce_lanes},
      {"redux", "sync and|or|xor", "b32", "T=Tb", reduce_lanes},
      {"bar", "warp sync", "", "", warp_barrier},
  };
}

}  // namespace cudr::cpu::decode
