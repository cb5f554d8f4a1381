// Integer arithmetic, logic and bit manipulation.
#include "cpu/engine/decode/instruction.h"
#include "cpu/engine/ops/scalar.h"

namespace cudr::cpu::decode {
namespace {

const Type& s64() { return ptx::type_named("s64"); }
const Type& unsigned_like(const Type& type) { return ptx::type_of(Type::kUnsigned, type.bits); }
uint32_t sign_mode(const Type& type) { return type.is_signed() ? scalar::kSigned : 0; }

// For operations in which the low bits of the result depend only on the low bits of the sources.
Value wrapping(Instruction& x) { return x.build.op(x.opcode(), x.type(), {x.a, x.b}); }

Value on_whole_values(Instruction& x) {
  Builder& build = x.build;
  return build.op(x.opcode(), x.type(), {build.extend(x.a, x.type()), build.extend(x.b, x.type())});
}

Value saturated(Builder& build, std::string_view name, Value a, Value b) {
  const Value exact =
      build.op(name, s64(), {build.resize(a, Width::k64, true), build.resize(b, Width::k64, true)});
  const Value above = build.op("max", s64(), {exact, literal(int64_t{INT32_MIN}, Width::k64)});
  return build.resize(build.op("min", s64(), {above, literal(INT32_MAX, Width::k64)}), Width::k32);
}

Value saturating(Instruction& x) { return saturated(x.build, x.opcode(), x.a, x.b); }

Value product(Instruction& x) {
  Builder& build = x.build;
  const Type& type = x.type();
  if (x.has("lo")) return build.op("mul", type, {x.a, x.b});
  if (type.bits == 16) {
    const Value whole = build.op("mul", {build.extend(x.a, type), build.extend(x.b, type)});
    return x.has("hi") ? build.shift_right(whole, 16) : whole;
  }
  return x.has("hi") ? build.op("mul.hi", type, {x.a, x.b})
                     : build.op("mul.wide", type, {x.a, x.b}, Width::k64);
}

Value product24(Instruction& x) {
  Builder& build = x.build;
  const bool is_signed = x.type().is_signed();
  const Value whole =
      build.op("mul.wide", x.type(),
               {build.extend(x.a, 24, is_signed), build.extend(x.b, 24, is_signed)}, Width::k64);
  return build.resize(build.shift_right(whole, x.has("hi") ? 16 : 0), Width::k32);
}

Value multiply_add(Instruction& x) {
  if (x.is("mad") && x.has("lo")) return x.build.op("mad", x.type(), {x.a, x.b, x.c});
  const Value term = x.is("mad") ? product(x) : product24(x);
  return x.has("sat") ? saturated(x.build, "add", term, x.c) : x.build.op("add", {term, x.c});
}

// Subtraction borrows where addition carries.
Value carry_chain(Instruction& x) {
  Builder& build = x.build;
  const bool subtracts = x.opcode()[0] == 's', multiplies = x.opcode()[0] == 'm';
  const Type& type = unsigned_like(x.type());
  Value total = multiplies ? product(x) : x.a, carry;
  const auto include = [&](Value term) {
    const Value next = build.op(subtracts ? "sub" : "add", {total, term});
    const Value out =
        subtracts ? build.test("lt", type, total, term) : build.test("lt", type, next, term);
    carry = carry ? build.op("or", {carry, out}) : out;
    total = next;
  };
  include(multiplies ? x.c : x.b);
  if (x.opcode().back() == 'c') {
    include(build.select(x.context.carry_flag(), literal(1, total.width), literal(0, total.width)));
  }
  if (x.has("cc")) build.assign(x.context.carry_flag(), carry, true);
  return total;
}

Value sum_of_differences(Instruction& x) {
  Builder& build = x.build;
  const Value a = build.extend(x.a, x.type()), b = build.extend(x.b, x.type());
  const Value difference =
      build.op("sub", {build.op("max", x.type(), {a, b}), build.op("min", x.type(), {a, b})});
  return build.op("add", {difference, x.c});
}

Value absolute(Instruction& x) { return x.build.op("abs", {x.build.extend(x.a, x.type())}); }
Value negate(Instruction& x) { return x.build.op("sub", {literal(0, x.a.width), x.a}); }
Value complement(Instruction& x) { return x.build.invert(x.a); }
Value count_bits(Instruction& x) { return x.build.op(x.opcode(), {x.a}, Width::k32); }
Value reverse_bits(Instruction& x) { return x.build.op("brev", {x.a}); }

// The first bit that differs from the sign. Where there is none, the result is all ones.
Value find_leading_bit(Instruction& x) {
  Builder& build = x.build;
  const unsigned last = x.type().bits - 1;
  const Value bits =
      x.type().is_signed() ? build.op("xor", {x.a, build.shift_right(x.a, last, true)}) : x.a;
  const Value zeros = build.op("clz", {bits}, Width::k32);
  if (!x.has("shiftamt")) return build.op("sub", {literal(last), zeros});
  return build.select(build.is_nonzero(bits), zeros, literal(UINT32_MAX));
}

Value logical_not(Instruction& x) {
  const Value set = x.build.is_nonzero(x.build.extend(x.a, x.type()));
  return x.build.select(set, literal(0, x.a.width), literal(1, x.a.width));
}

Value shift(Instruction& x) {
  Builder& build = x.build;
  if (x.is("shl")) {
    return x.b.is_literal() ? build.shift_left(x.a, x.b.number) : build.op("shl", {x.a, x.b});
  }
  const Type& type = x.type().is_signed() ? x.type() : unsigned_like(x.type());
  const Value value = build.extend(x.a, type);
  return x.b.is_literal() ? build.shift_right(value, x.b.number, type.is_signed())
                          : build.op("shr", type, {value, x.b});
}

Value funnel_shift(Instruction& x) {
  const Value count = x.has("wrap")
                          ? x.build.extend(x.c, 5, false)
                          : x.build.op("min", unsigned_like(x.type()), {x.c, literal(32)});
  return x.build.op(x.has("l") ? "shf.l" : "shf.r", {x.a, x.b, count});
}

bool is_plain_field(const Type& type, Value position, Value length) {
  return position.is_literal() && length.is_literal() && length.number > 0 &&
         position.number + length.number <= type.bits;
}

Value extract_field(Instruction& x) {
  const Type& type = x.type();
  if (is_plain_field(type, x.b, x.c)) {
    return x.build.extend(x.build.shift_right(x.a, x.b.number), x.c.number, type.is_signed());
  }
  return x.build.scalar(scalar::extract_field, x.a.width, {x.a, x.b, x.c}, type.bits,
                        sign_mode(type));
}

Value insert_field(Instruction& x) {
  Builder& build = x.build;
  if (!is_plain_field(x.type(), x.c, x.d)) {
    return build.scalar(scalar::insert_field, x.a.width, {x.a, x.b, x.c, x.d}, x.type().bits);
  }
  return build.insert(x.b, x.a, x.c.number, x.d.number);
}

template <ScalarFunction kFunction>
Value by_lane(Instruction& x) {
  const uint32_t variant = x.has("wrap") ? scalar::kVariant : 0;
  return x.build.scalar(kFunction, x.a.width, {x.a, x.b, x.c}, x.type().bits,
                        sign_mode(x.type()) | variant);
}

Value lookup_logic(Instruction& x) {
  x.require(x.d.is_literal() && x.d.number < 256, "the truth table must be a constant below 256");
  return x.build.scalar(scalar::lookup_logic, Width::k32, {x.a, x.b, x.c, x.d});
}

Value lookup_logic_and_test(Instruction& x) {
  x.expect_operands(6);
  const auto [result, flag] = x.pair(0);
  x.require(flag && !flag->is_sink(), "it needs a predicate for its second result");
  x.a = x.source(1, "b32");
  x.b = x.source(2, "b32");
  x.c = x.source(3, "b32");
  x.d = x.source(4, "u32");
  const Value value = lookup_logic(x);
  x.assign(*flag, x.build.op(x.modifiers()[0], {x.build.is_nonzero(value), x.source(5, "pred")}),
           ptx::type_named("pred"));
  x.assign(*result, value, x.type());
  return {};
}

Value permute(Instruction& x) {
  return x.build.scalar(scalar::permute, Width::k32, {x.a, x.b, x.c}, 32,
                        x.choice("f4e|b4e|rc8|ecl|ecr|rc16") + 1);
}

Value dot_product(Instruction& x) {
  const uint32_t mode = sign_mode(x.type(0)) | (x.type(1).is_signed() ? scalar::kSecondSigned : 0) |
                        (x.has("hi") ? scalar::kVariant : 0);
  return x.build.scalar(scalar::dot_product, Width::k32, {x.a, x.b, x.c}, x.is("dp4a") ? 8 : 16,
                        mode);
}

constexpr std::string_view kIntegers = "u16|u32|u64|s16|s32|s64";
constexpr std::string_view kWords = "u32|u64|s32|s64";
constexpr std::string_view kBits = "b16|b32|b64";

}  // namespace

std::vector<Form> integer_forms() {
  return {
      {"add|sub", "", kIntegers, "T=TT", wrapping},
      {"add|sub", "sat", "s32", "T=TT", saturating},
      {"add|sub", "cc", kWords, "T=TT", carry_chain},
      {"addc|subc", "cc?", kWords, "T=TT", carry_chain},
      {"mad", "lo|hi cc", kWords, "T=TTT", carry_chain},
      {"madc", "lo|hi cc?", kWords, "T=TTT", carry_chain},
      {"mul", "lo|hi", kIntegers, "T=TT", product},
      {"mul", "wide", "u16|u32|s16|s32", "W=TT", product},
      {"mul24", "lo|hi", "u32|s32", "T=TT", product24},
      {"mad", "lo|hi", kIntegers, "T=TTT", multiply_add},
      {"mad", "wide", "u16|u32|s16|s32", "W=TTW", multiply_add},
      {"mad24", "lo|hi", "u32|s32", "T=TTT", multiply_add},
      {"mad|mad24", "hi sat", "s32", "T=TTT", multiply_add},
      {"div|rem|min|max", "", kIntegers, "T=TT", on_whole_values},
      {"sad", "", kIntegers, "T=TTT", sum_of_differences},
      {"abs", "", "s16|s32|s64", "T=T", absolute},
      {"neg", "", "s16|s32|s64", "T=T", negate},
      {"and|or|xor", "", "pred|b16|b32|b64", "T=TT", wrapping},
      {"not", "", "pred|b16|b32|b64", "T=T", complement},
      {"cnot", "", kBits, "T=T", logical_not},
      {"lop3", "", "b32", "T=TTTu", lookup_logic},
      {"lop3", "and|or", "b32", "", lookup_logic_and_test},
      {"shl", "", kBits, "T=Tu", shift},
      {"shr", "", "b16|b32|b64|u16|u32|u64|s16|s32|s64", "T=Tu", shift},
      {"shf", "l|r clamp|wrap", "b32", "T=TTu", funnel_shift},
      {"popc|clz", "", "b32|b64", "u=T", count_bits},
      {"bfind", "shiftamt?", kWords, "u=T", find_leading_bit},
      {"fns", "", "b32", "T=Tbs", by_lane<scalar::find_nth_set>},
      {"brev", "", "b32|b64", "T=T", reverse_bits},
      {"bfe", "", kWords, "T=Tuu", extract_field},
      {"bfi", "", "b32|b64", "T=TTuu", insert_field},
      {"bmsk", "clamp|wrap", "b32", "T=uu", by_lane<scalar::bit_mask>},
      {"szext", "clamp|wrap", "u32|s32", "T=Tu", by_lane<scalar::extend_from_bit>},
      {"prmt", "f4e|b4e|rc8|ecl|ecr|rc16?", "b32", "T=TTT", permute},
      {"dp4a", "", "u32|s32 u32|s32", "u=TUu", dot_product},
      {"dp2a", "lo|hi", "u32|s32 u32|s32", "u=TUu", dot_product},
  };
}

}  // namespace cudr::cpu::decode
