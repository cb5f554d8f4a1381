// ldmatrix, movmatrix, mma and wmma.
#include <algorithm>
#include <cstdio>

#include "cpu/engine/decode/instruction.h"
#include "cpu/engine/ops/matrix.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu::decode {
namespace {

void gather_warp(Instruction& x) {
  x.require(x.has("aligned") || (x.is("wmma") && x.context.module.module.version < 63),
            "it needs .aligned");
  x.build.emit(gather, Step::kSuspend);
}

Element element_of(const Type& type) {
  return static_cast<Element>(
      index_among(type.name, "f16|bf16|tf32|e4m3|e5m2|f32|f64|s8|u8|s4|u4|s32|b1"));
}

struct Shape {
  unsigned m = 0, n = 0, k = 0;
};

// From a modifier such as "m16n8k8".
Shape shape_of(const Instruction& x) {
  Shape shape;
  for (std::string_view modifier : x.modifiers()) {
    std::sscanf(std::string(modifier).c_str(), "m%un%uk%u", &shape.m, &shape.n, &shape.k);
  }
  return shape;
}

// Whether a, and then b, is by column.
std::vector<bool> layouts_of(const Instruction& x) {
  std::vector<bool> layouts;
  for (std::string_view modifier : x.modifiers()) {
    if (modifier == "row" || modifier == "col") layouts.push_back(modifier == "col");
  }
  return layouts;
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
  const Shape shape = shape_of(x);
  const bool stores = x.has("store");
  FragmentShape fragment{};
  fragment.rows = x.has("b") ? shape.k : shape.m;
  fragment.columns = x.has("a") ? shape.k : shape.n;
  fragment.element = element_of(x.type());
  fragment.by_column = x.has("col");
  fragment.is_factor = x.choice("a|b") >= 0;
  x.require(x.type().bits >= 8 || x.has("b") == x.has("col"), "a must be by row, and b by column");
  const bool has_stride = x.operand_count() > 2;
  x.expect_operands(2 + has_stride);
  const Value stride = has_stride ? x.source(2, "u32")
                                  : literal(fragment.by_column ? fragment.rows : fragment.columns);
  std::vector<Value> registers;
  list_fragment(x, stores, fragment.registers(), x.type(), !stores, registers);
  Step& step = emit_access(x, transfer_fragment, !stores, stores ? Access::kWrite : Access::kRead,
                           std::max(x.type().bytes(), 1U), std::move(registers));
  step.sources[1] = stride;
  step.op.mode = bit_cast<uint32_t>(fragment);
  return {};
}

// wmma on halves names only the types of d and c.
const Type& operand_type(const Instruction& x, unsigned which) {
  if (x.type_count() == 4) return x.type(which);
  return Product::is_factor(which) ? ptx::type_named("f16") : x.type(which == Product::kC);
}

Product product_of(const Instruction& x) {
  const Shape shape = shape_of(x);
  const std::vector<bool> by_column = layouts_of(x);
  Product product{};
  for (unsigned i = 0; i < 4; ++i) product.elements[i] = element_of(operand_type(x, i));
  product.m = shape.m;
  product.n = shape.n;
  product.k = shape.k;
  product.opaque = x.is("wmma");
  product.quartered = x.has("m8n8k4") && product.elements[Product::kA] == Element::kF16;
  product.a_by_column = by_column[0];
  product.b_by_row = !by_column[1];
  product.ordered = x.has("sp::ordered_metadata");
  product.sparse = product.ordered || x.has("sp");
  product.saturates = x.has("satfinite");
  product.exclusive_or = x.has("xor");
  const bool any_layout =
      product.opaque ? operand_type(x, Product::kA).bits >= 8 : product.quartered;
  x.require(any_layout || (!product.a_by_column && !product.b_by_row),
            "a must be by row, and b by column");
  return product;
}

Value multiply(Instruction& x) {
  Product product = product_of(x);
  x.expect_operands(product.sparse ? 6 : 4);
  Value metadata;
  if (product.sparse) {
    x.require(x.operand(4).is_bare_name(), "its metadata must be in a register");
    metadata = x.source(4, "b32");
    x.require(x.constant(5) < 4 / product.metadata_lanes(), "its sparsity selector is too large");
    product.selector = x.constant(5);
  }
  std::vector<Value> fragments;
  for (unsigned i = 0; i < 4; ++i) {
    list_fragment(x, i, product.registers(i), operand_type(x, i), i == Product::kD, fragments);
  }
  gather_warp(x);
  Step& step = x.build.emit(multiply_matrices, Step::kEffect, Width::kNone, {metadata});
  step.op.immediate = bit_cast<uint64_t>(product);
  step.listed = std::move(fragments);
  x.build.round_last_step(x.rounding());
  return {};
}

#define CUDR_WIDE_SHAPES "m16n16k16|m8n32k16|m32n8k16"
#define CUDR_MMA " sync aligned? row|col row|col"
#define CUDR_SPARSE " sp|sp::ordered_metadata" CUDR_MMA
#define CUDR_WMMA " mma" CUDR_MMA
#define CUDR_TRANSFER " sync aligned? row|col global|shared|shared::cta?"

}  // namespace

std::vector<Form> matrix_forms() {
  return {
      {"ldmatrix", "sync aligned m8n8 x1|x2|x4 trans? shared|shared::cta?", "b16", "",
       load_matrices},
      {"movmatrix", "sync aligned m8n8 trans", "b16", "b=b", move_matrix},
      {"mma", "m16n8k8" CUDR_MMA, "f16 f16 f16 f16", "", multiply},
      {"mma", "m16n8k8" CUDR_MMA, "f32 f16 f16 f32", "", multiply},
      {"mma", "m16n8k16" CUDR_MMA, "f16 f16 f16 f16", "", multiply},
      {"mma", "m16n8k16" CUDR_MMA, "f32 f16 f16 f32", "", multiply},
      {"mma", "m16n8k8|m16n8k16" CUDR_MMA, "f32 bf16 bf16 f32", "", multiply},
      {"mma", "m16n8k4|m16n8k8" CUDR_MMA, "f32 tf32 tf32 f32", "", multiply},
      {"mma", "m8n8k4 rn|rz|rm|rp?" CUDR_MMA, "f64 f64 f64 f64", "", multiply},
      {"mma", "m16n8k16|m16n8k32" CUDR_MMA, "f32 e4m3|e5m2 e4m3|e5m2 f32", "", multiply},
      {"mma", "m16n8k16|m16n8k32" CUDR_MMA, "f16 e4m3|e5m2 e4m3|e5m2 f16", "", multiply},
      {"mma", "m8n8k16 satfinite?" CUDR_MMA, "s32 s8|u8 s8|u8 s32", "", multiply},
      {"mma", "m16n8k16|m16n8k32 satfinite?" CUDR_MMA, "s32 s8|u8 s8|u8 s32", "", multiply},
      {"mma", "m8n8k32 satfinite?" CUDR_MMA, "s32 s4|u4 s4|u4 s32", "", multiply},
      {"mma", "m16n8k32|m16n8k64 satfinite?" CUDR_MMA, "s32 s4|u4 s4|u4 s32", "", multiply},
      {"mma", "m8n8k128 xor|and popc" CUDR_MMA, "s32 b1 b1 s32", "", multiply},
      {"mma", "m16n8k128|m16n8k256 xor|and popc" CUDR_MMA, "s32 b1 b1 s32", "", multiply},
      {"mma", "m8n8k4" CUDR_MMA, "f16|f32 f16 f16 f16", "", multiply},
      {"mma", "m8n8k4" CUDR_MMA, "f32 f16 f16 f32", "", multiply},
      {"mma", "m16n8k16|m16n8k32" CUDR_SPARSE, "f16 f16 f16 f16", "", multiply},
      {"mma", "m16n8k16|m16n8k32" CUDR_SPARSE, "f32 f16 f16 f32", "", multiply},
      {"mma", "m16n8k16|m16n8k32" CUDR_SPARSE, "f32 bf16 bf16 f32", "", multiply},
      {"mma", "m16n8k8|m16n8k16" CUDR_SPARSE, "f32 tf32 tf32 f32", "", multiply},
      {"mma", "m16n8k64" CUDR_SPARSE, "f32 e4m3|e5m2 e4m3|e5m2 f32", "", multiply},
      {"mma", "m16n8k32|m16n8k64 satfinite?" CUDR_SPARSE, "s32 s8|u8 s8|u8 s32", "", multiply},
      {"mma", "m16n8k64|m16n8k128 satfinite?" CUDR_SPARSE, "s32 s4|u4 s4|u4 s32", "", multiply},
      {"wmma", CUDR_WIDE_SHAPES " load a|b" CUDR_TRANSFER, "f16|s8|u8", "", transfer},
      {"wmma", CUDR_WIDE_SHAPES " load a|b" CUDR_TRANSFER, "bf16", "", transfer},
      {"wmma", CUDR_WIDE_SHAPES " load c" CUDR_TRANSFER, "f16|f32|s32", "", transfer},
      {"wmma", CUDR_WIDE_SHAPES " store d" CUDR_TRANSFER, "f16|f32|s32", "", transfer},
      {"wmma", "m16n16k8 load a|b" CUDR_TRANSFER, "tf32", "", transfer},
      {"wmma", "m16n16k8 load c" CUDR_TRANSFER, "f32", "", transfer},
      {"wmma", "m16n16k8 store d" CUDR_TRANSFER, "f32", "", transfer},
      {"wmma", "m8n8k4 load a|b|c" CUDR_TRANSFER, "f64", "", transfer},
      {"wmma", "m8n8k4 store d" CUDR_TRANSFER, "f64", "", transfer},
      {"wmma", CUDR_WIDE_SHAPES CUDR_WMMA, "f16|f32 f16|f32", "", multiply},
      {"wmma", CUDR_WIDE_SHAPES " satfinite?" CUDR_WMMA, "s32 s8 s8 s32", "", multiply},
      {"wmma", CUDR_WIDE_SHAPES " satfinite?" CUDR_WMMA, "s32 u8 u8 s32", "", multiply},
      {"wmma", CUDR_WIDE_SHAPES CUDR_WMMA, "f32 bf16 bf16 f32", "", multiply},
      {"wmma", "m16n16k8" CUDR_WMMA, "f32 tf32 tf32 f32", "", multiply},
      {"wmma", "m8n8k4 rn|rz|rm|rp?" CUDR_WMMA, "f64 f64 f64 f64", "", multiply},
      {"wmma", "m8n8k32 load a|b" CUDR_TRANSFER, "s4|u4", "", transfer},
      {"wmma", "m8n8k128 load a|b" CUDR_TRANSFER, "b1", "", transfer},
      {"wmma", "m8n8k32|m8n8k128 load c" CUDR_TRANSFER, "s32", "", transfer},
      {"wmma", "m8n8k32|m8n8k128 store d" CUDR_TRANSFER, "s32", "", transfer},
      {"wmma", "m8n8k32 satfinite?" CUDR_WMMA, "s32 s4 s4 s32", "", multiply},
      {"wmma", "m8n8k32 satfinite?" CUDR_WMMA, "s32 u4 u4 s32", "", multiply},
      {"wmma", "m8n8k128 xor|and popc" CUDR_WMMA, "s32 b1 b1 s32", "", multiply},
  };
}

}  // namespace cudr::cpu::decode
