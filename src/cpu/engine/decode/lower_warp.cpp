// Operations among the lanes of a warp, matrix instructions included.
#include "cpu/engine/decode/instruction.h"
#include "cpu/ptx/bits.h"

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

Value read_active_mask(Instruction& x) { return active_lanes(x); }

Value shuffle_lanes(Instruction& x) {
  const Value mask = members(x, 4), a = x.source(1, "b32"), b = x.source(2, "b32"),
              c = x.source(3, "b32");
  const auto mode = static_cast<uint32_t>(x.choice("up|down|bfly|idx"));
  const auto [result, in_range] = x.pair(0);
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
  const Value mask = members(x, 2), choice = x.source(1, "pred");
  const auto lanes_where = [&](bool truth) {
    return among(x, ballot, x.choice("all|any|uni|ballot"),
                 {build.select(choice, literal(truth), literal(!truth)), {}, {}, mask});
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
  return among(x, synchronize, 0, {{}, {}, {}, members(x, 0)}, Width::kNone);
}

void gather_warp(Instruction& x) { x.build.emit(gather, Step::kSuspend); }

void list_fragment(Instruction& x, size_t operand, size_t count, const Type& type,
                   std::vector<Value>& into) {
  for (const Operand& item : x.elements(x.operand(operand), count)) {
    const Value value = operand == 0 ? x.dest(item, type) : x.source(item, type);
    into.push_back(value ? value : x.build.new_register(width_of(type)));
  }
}

Value load_matrices(Instruction& x) {
  x.expect_operands(2);
  const unsigned count = 1U << x.choice("x1|x2|x4");
  std::vector<Value> results;
  list_fragment(x, 0, count, b32(), results);
  gather_warp(x);
  const Address address = x.address(x.operand(1), x.space());
  Step& step = x.build.emit(load_matrix, Step::kEffect, Width::kNone, {address.base});
  set_access(step.op, address, Access::kRead, 16);
  step.op.mode = count;
  step.op.bits = x.has("trans");
  step.listed = std::move(results);
  return {};
}

Value move_matrix(Instruction& x) {
  gather_warp(x);
  return x.build.emit(transpose_matrix, Step::kEffect, Width::k32, {x.a}).dest;
}

Element element_of(const Type& type) {
  return static_cast<Element>(
      index_among(type.name, "f16|bf16|tf32|e4m3|e5m2|f32|f64|s8|u8|s4|u4|s32"));
}

Value multiply(Instruction& x) {
  x.expect_operands(4);
  const int size =
      x.choice("m8n8k4|m8n8k8|m8n8k16|m8n8k32|m8n8k64|m16n8k4|m16n8k8|m16n8k16|m16n8k32|m16n8k64");
  const MatrixShape shape{static_cast<uint8_t>(size < 5 ? 8 : 16),
                          static_cast<uint8_t>(4 << (size % 5)),
                          element_of(x.type(0)),
                          element_of(x.type(1)),
                          element_of(x.type(2)),
                          element_of(x.type(3)),
                          x.has("satfinite")};
  const unsigned counts[] = {fragment_registers(shape.d, shape.rows, 8),
                             fragment_registers(shape.a, shape.rows, shape.depth),
                             fragment_registers(shape.b, 8, shape.depth),
                             fragment_registers(shape.c, shape.rows, 8)};
  std::vector<Value> fragments;
  for (size_t i = 0; i < 4; ++i) {
    const Type& type = x.type(i);
    list_fragment(x, i, counts[i], type.declarable && type.bits >= 32 ? type : b32(), fragments);
  }
  gather_warp(x);
  Step& step = x.build.emit(multiply_matrices, Step::kEffect);
  step.op.immediate = bit_cast<uint64_t>(shape);
  step.listed = std::move(fragments);
  return {};
}

Value refuse_quad_pairs(Instruction& x) {
  x.fail("the CPU device has no m8n8k4 for .f16", LoadError::Kind::kUnsupported);
}

#define CUDR_MMA " sync aligned row col"

}  // namespace

std::vector<Form> warp_forms() {
  return {
      {"activemask", "", "b32", "T=", read_active_mask},
      {"shfl", "sync? up|down|bfly|idx", "b32", "", shuffle_lanes},
      {"vote", "sync? all|any|uni", "pred", "", vote},
      {"vote", "sync? ballot", "b32", "", vote},
      {"match", "sync any|all", "b32|b64", "", match, 70},
      {"redux", "sync add|min|max", "u32|s32", "T=Tb", reduce_lanes, 80},
      {"redux", "sync and|or|xor", "b32", "T=Tb", reduce_lanes, 80},
      {"bar", "warp sync", "", "", warp_barrier},
  };
}

std::vector<Form> matrix_forms() {
  return {
      {"ldmatrix", "sync aligned m8n8 x1|x2|x4 trans? shared|shared::cta?", "b16", "",
       load_matrices, 75},
      {"movmatrix", "sync aligned m8n8 trans", "b16", "b=b", move_matrix, 75},
      {"mma", "m16n8k8" CUDR_MMA, "f16 f16 f16 f16", "", multiply, 75},
      {"mma", "m16n8k8" CUDR_MMA, "f32 f16 f16 f32", "", multiply, 75},
      {"mma", "m16n8k16" CUDR_MMA, "f16 f16 f16 f16", "", multiply, 80},
      {"mma", "m16n8k16" CUDR_MMA, "f32 f16 f16 f32", "", multiply, 80},
      {"mma", "m16n8k8|m16n8k16" CUDR_MMA, "f32 bf16 bf16 f32", "", multiply, 80},
      {"mma", "m16n8k4|m16n8k8" CUDR_MMA, "f32 tf32 tf32 f32", "", multiply, 80},
      {"mma", "m8n8k4 rn?" CUDR_MMA, "f64 f64 f64 f64", "", multiply, 80},
      {"mma", "m16n8k16|m16n8k32" CUDR_MMA, "f32 e4m3|e5m2 e4m3|e5m2 f32", "", multiply, 89},
      {"mma", "m16n8k16|m16n8k32" CUDR_MMA, "f16 e4m3|e5m2 e4m3|e5m2 f16", "", multiply, 89},
      {"mma", "m8n8k16 satfinite?" CUDR_MMA, "s32 s8|u8 s8|u8 s32", "", multiply, 75},
      {"mma", "m16n8k16|m16n8k32 satfinite?" CUDR_MMA, "s32 s8|u8 s8|u8 s32", "", multiply, 80},
      {"mma", "m8n8k32 satfinite?" CUDR_MMA, "s32 s4|u4 s4|u4 s32", "", multiply, 75},
      {"mma", "m16n8k32|m16n8k64 satfinite?" CUDR_MMA, "s32 s4|u4 s4|u4 s32", "", multiply, 80},
      {"mma", "m8n8k4 sync aligned row|col row|col", "f16|f32 f16 f16 f16|f32", "",
       refuse_quad_pairs},
  };
}

}  // namespace cudr::cpu::decode
