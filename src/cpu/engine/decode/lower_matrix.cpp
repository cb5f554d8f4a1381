// ldmatrix, movmatrix, mma and wmma.
#include <cstdio>

#include "cpu/engine/decode/instruction.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu::decode {
namespace {

#define CUDR_WIDE_SHAPES "m16n16k16|m8n32k16|m32n8k16"

void gather_warp(Instruction& x) { x.build.emit(gather, Step::kSuspend); }

Element element_of(const Type& type) {
  return static_cast<Element>(
      index_among(type.name, "f16|bf16|tf32|e4m3|e5m2|f32|f64|s8|u8|s4|u4|s32"));
}

// Reads m, n and k from a modifier such as "m16n8k8".
MatrixShape shape_of(const Instruction& x) {
  MatrixShape shape{};
  for (std::string_view modifier : x.modifiers()) {
    std::sscanf(std::string(modifier).c_str(), "m%hhun%hhuk%hhu", &shape.rows, &shape.columns,
                &shape.depth);
  }
  shape.saturates = x.has("satfinite");
  return shape;
}

void list_fragment(Instruction& x, size_t operand, size_t count, const Type& element,
                   bool is_result, std::vector<Value>& into) {
  const Type& type = element.declarable && element.bits >= 32 ? element : ptx::type_named("b32");
  for (const Operand& item : x.elements(x.operand(operand), count)) {
    const Value value = is_result ? x.dest(item, type) : x.source(item, type);
    into.push_back(value ? value : x.build.new_register(width_of(type)));
  }
}

Step& emit_access(Instruction& x, Handler run, size_t operand, Access access, unsigned bytes,
                  std::vector<Value> fragment) {
  gather_warp(x);
  const Address address = x.address(x.operand(operand), x.space());
  Step& step = x.build.emit(run, Step::kEffect, Width::kNone, {address.base});
  set_access(step.op, address, access, bytes);
  step.listed = std::move(fragment);
  return step;
}

Value load_matrices(Instruction& x) {
  x.expect_operands(2);
  const unsigned count = 1U << x.choice("x1|x2|x4");
  std::vector<Value> results;
  list_fragment(x, 0, count, x.type(), true, results);
  Op& op = emit_access(x, load_matrix, 1, Access::kRead, 16, std::move(results)).op;
  op.mode = count;
  op.bits = x.has("trans");
  return {};
}

Value move_matrix(Instruction& x) {
  gather_warp(x);
  return x.build.emit(transpose_matrix, Step::kEffect, Width::k32, {x.a}).dest;
}

Value transfer(Instruction& x) {
  const MatrixShape shape = shape_of(x);
  const bool stores = x.has("store"), is_sum = x.choice("c|d") >= 0;
  const FragmentShape fragment{x.has("b") ? shape.depth : shape.rows,
                               x.has("a") ? shape.depth : shape.columns, element_of(x.type()),
                               x.has("col")};
  const bool has_stride = x.operand_count() > 2;
  x.expect_operands(2 + has_stride);
  const Value stride = has_stride ? x.source(2, "u32")
                                  : literal(fragment.by_column ? fragment.rows : fragment.columns);
  std::vector<Value> registers;
  list_fragment(x, stores,
                fragment_registers(fragment.element, fragment.rows, fragment.columns, !is_sum),
                x.type(), !stores, registers);
  const auto count = static_cast<uint8_t>(registers.size());
  Step& step = emit_access(x, transfer_fragment, !stores, stores ? Access::kWrite : Access::kRead,
                           x.type().bytes(), std::move(registers));
  step.sources[1] = stride;
  step.op.mode = bit_cast<uint32_t>(fragment);
  step.op.bits = count;
  return {};
}

Value multiply(Instruction& x) {
  x.expect_operands(4);
  const bool opaque = x.is("wmma"), all_named = x.type_count() == 4;
  const Type& half = ptx::type_named("f16");
  const Type* types[] = {&x.type(0), all_named ? &x.type(1) : &half, all_named ? &x.type(2) : &half,
                         &x.type(x.type_count() - 1)};
  MatrixShape shape = shape_of(x);
  std::vector<Value> fragments;
  for (size_t i = 0; i < 4; ++i) {
    shape.elements[i] = element_of(*types[i]);
    const unsigned count =
        fragment_registers(shape.elements[i], i == 2 ? shape.depth : shape.rows,
                           i == 1 ? shape.depth : shape.columns, opaque && (i == 1 || i == 2));
    list_fragment(x, i, count, *types[i], i == 0, fragments);
  }
  gather_warp(x);
  Step& step = x.build.emit(multiply_matrices, Step::kEffect);
  step.op.immediate = bit_cast<uint64_t>(shape);
  step.op.mode = opaque;
  step.listed = std::move(fragments);
  return {};
}

Value refuse_shape(Instruction& x) {
  x.fail("the CPU device does not have this shape for these types", LoadError::Kind::kUnsupported);
}

#define CUDR_MMA " sync aligned row col"
#define CUDR_WMMA " mma sync aligned row|col row|col"
#define CUDR_TRANSFER " sync aligned row|col global|shared|shared::cta?"

}  // namespace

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
      {"mma", "m8n8k4 sync aligned row|col row|col", "f16|f32 f16 f16 f16|f32", "", refuse_shape},
      {"wmma", CUDR_WIDE_SHAPES " load a|b" CUDR_TRANSFER, "f16|s8|u8", "", transfer, 70},
      {"wmma", CUDR_WIDE_SHAPES " load a|b" CUDR_TRANSFER, "bf16", "", transfer, 80},
      {"wmma", CUDR_WIDE_SHAPES " load c" CUDR_TRANSFER, "f16|f32|s32", "", transfer, 70},
      {"wmma", CUDR_WIDE_SHAPES " store d" CUDR_TRANSFER, "f16|f32|s32", "", transfer, 70},
      {"wmma", "m16n16k8 load a|b" CUDR_TRANSFER, "tf32", "", transfer, 80},
      {"wmma", "m16n16k8 load c" CUDR_TRANSFER, "f32", "", transfer, 80},
      {"wmma", "m16n16k8 store d" CUDR_TRANSFER, "f32", "", transfer, 80},
      {"wmma", "m8n8k4 load a|b|c" CUDR_TRANSFER, "f64", "", transfer, 80},
      {"wmma", "m8n8k4 store d" CUDR_TRANSFER, "f64", "", transfer, 80},
      {"wmma", CUDR_WIDE_SHAPES CUDR_WMMA, "f16|f32 f16|f32", "", multiply, 70},
      {"wmma", CUDR_WIDE_SHAPES " satfinite?" CUDR_WMMA, "s32 s8 s8 s32", "", multiply, 72},
      {"wmma", CUDR_WIDE_SHAPES " satfinite?" CUDR_WMMA, "s32 u8 u8 s32", "", multiply, 72},
      {"wmma", CUDR_WIDE_SHAPES CUDR_WMMA, "f32 bf16 bf16 f32", "", multiply, 80},
      {"wmma", "m16n16k8" CUDR_WMMA, "f32 tf32 tf32 f32", "", multiply, 80},
      {"wmma", "m8n8k4 rn?" CUDR_WMMA, "f64 f64 f64 f64", "", multiply, 80},
      {"wmma", "m8n8k32 load|store a|b|c|d" CUDR_TRANSFER, "s4|u4|s32", "", refuse_shape},
  };
}

}  // namespace cudr::cpu::decode
