// Asynchronous copies, and the mbarrier objects that can wait for them.
#include "cpu/engine/decode/instruction.h"
#include "cpu/engine/ops/scalar.h"

namespace cudr::cpu::decode {
namespace {

Value copy_async(Instruction& x) {
  const uint64_t bytes = x.constant(2);
  x.require(bytes == 16 || (x.has("ca") && (bytes == 4 || bytes == 8)),
            "it cannot copy that many bytes");
  x.require(x.space() == Space::kShared, "it copies to .shared from .global");
  const bool partial = x.operand_count() > (x.has("L2::cache_hint") ? 4U : 3U);
  expect_operands_and_policy(x, 3 + partial);
  Value read = literal(bytes);
  if (partial) {
    const Symbol* symbol = x.context.find(x.operand(3).name, x.text.line);
    const bool is_flag = symbol && symbol->declaration && symbol->declaration->type->is_predicate();
    if (is_flag) x.require_since({80, 75}, x.operand(3).name);
    read = is_flag ? x.build.select(x.source(3, "pred"), literal(0), read) : x.source(3, "u32");
  }
  x.require(!read.is_literal() || read.number <= bytes, "it cannot read more bytes than it copies");
  const Address to = x.address(x.operand(0), Space::kShared);
  const Value from = x.value_of(x.address(x.operand(1), Space::kGlobal), Width::k64);
  Step& step = x.build.emit(start_copy, Step::kEffect, Width::kNone, {to.base, from, read});
  set_access(step.op, to, Access::kWrite, bytes);
  return {};
}

Value manage_copies(Instruction& x) {
  x.expect_operands(x.has("wait_group"));
  if (!x.has("wait_group")) x.build.emit(commit_copies, Step::kEffect);
  if (x.has("commit_group")) return {};
  x.build.emit(await_copies, Step::kEffect).op.immediate =
      x.has("wait_all") ? 0 : x.constant(0) + 1;
  return {};
}

Value update_object(Instruction& x, size_t operand, ScalarFunction update, Value value) {
  const uint32_t mode = x.has("arrive_drop") ? scalar::kVariant : 0;
  return emit_atomic(x.build, x.address(x.operand(operand), x.space()), 64, update, mode, value);
}

Value initialize(Instruction& x) {
  x.expect_operands(x.has("init") ? 2 : 1);
  const Value count = x.build.resize(x.has("init") ? x.source(1, "u32") : literal(0), Width::k64);
  update_object(x, 0, scalar::swap,
                x.build.op("or", {count, x.build.shift_left(count, scalar::kArrivalBits)}));
  return {};
}

void check_order(const Instruction& x) {
  x.require(x.has("cta") == (x.choice("release|acquire") >= 0),
            "a memory order and a scope go together");
}

Value arrive(Instruction& x) {
  check_order(x);
  if (x.has("arrive") && x.operand(0).is_sink()) x.require_since({80, 71}, "_");
  x.expect_operands(x.has("noComplete") ? 3 : 2);
  const Value count = x.has("noComplete") ? x.source(2, "u32") : literal(1);
  x.build.emit(fence, Step::kEffect);
  x.assign(x.operand(0), update_object(x, 1, scalar::arrive_at_object, count), x.type());
  return {};
}

Value arrive_after_copies(Instruction& x) {
  x.expect_operands(1);
  x.build.emit(await_copies, Step::kEffect);
  x.build.emit(fence, Step::kEffect);
  update_object(x, 0, scalar::arrive_at_object, literal(x.has("noinc")));
  return {};
}

// A phase is complete once the object has moved on from it.
Value test_wait(Instruction& x) {
  Builder& build = x.build;
  check_order(x);
  x.expect_operands(3);
  const Value awaited = x.has("parity")
                            ? build.shift_left(build.resize(x.source(2, "u32"), Width::k64), 63)
                            : x.source(2, "b64");
  const Value state = update_object(x, 1, scalar::bit_or, literal(0));
  x.assign(x.operand(0), build.is_nonzero(build.shift_right(build.op("xor", {state, awaited}), 63)),
           ptx::type_named("pred"));
  return {};
}

Value pending_count(Instruction& x) {
  return x.build.extend(x.build.resize(x.a, Width::k32), scalar::kArrivalBits, false);
}

#define CUDR_SHARED " shared|shared::cta?"

}  // namespace

std::vector<Form> async_forms() {
  return {
      {"cp", "async ca|cg shared|shared::cta global L2::cache_hint? L2::64B|L2::128B|L2::256B?", "",
       "", copy_async},
      {"cp", "async commit_group|wait_group|wait_all", "", "", manage_copies},
      {"cp", "async mbarrier arrive noinc?" CUDR_SHARED, "b64", "", arrive_after_copies},
      {"mbarrier", "init|inval" CUDR_SHARED, "b64", "", initialize},
      {"mbarrier", "arrive|arrive_drop noComplete? release? cta?" CUDR_SHARED, "b64", "", arrive},
      {"mbarrier", "test_wait parity? acquire? cta?" CUDR_SHARED, "b64", "", test_wait},
      {"mbarrier", "pending_count", "b64", "u=T", pending_count},
  };
}

}  // namespace cudr::cpu::decode
