// Floating-point arithmetic.
#include <cmath>
#include <limits>

#include "cpu/engine/decode/floats.h"
#include "cpu/engine/ops/scalar.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu::decode {
namespace {

uint64_t sign_bit(Value value) { return uint64_t{1} << (value.width == Width::k64 ? 63 : 31); }
Value magnitude(Builder& build, Value value) { return build.mask(value, ~sign_bit(value)); }

scalar::Format format_of(const Type& type) {
  const std::string_view element = type.name.substr(0, type.name.find('x'));
  return static_cast<scalar::Format>(index_among(element, "f16|bf16|tf32|e4m3|e5m2"));
}

Value flushed(Builder& build, Value value, const Type& type) {
  if (type.bits == 32) {
    const bool is_normal = value.is_literal() && (value.number & 0x7F800000) != 0;
    return is_normal ? value : build.op("ftz", type, {value});
  }
  const Value least = real_literal(std::numeric_limits<double>::min(), type);
  const Value tiny = build.test("lt", type, magnitude(build, value), least);
  return build.select(tiny, build.mask(value, sign_bit(value)), value);
}

struct Elements {
  const Type& type;  // the working type
  Value a, b, c;
};

template <Value (*compute)(Instruction&, const Elements&)>
Value elementwise(Instruction& x) {
  const Type& type = x.type();
  const bool flush = x.has("ftz") && (type.bits < 64 || x.has("approx"));
  Value results[2];
  for (unsigned i = 0; i < element_count(type); ++i) {
    const auto element = [&](Value v) { return v ? float_element(x.build, v, type, i, flush) : v; };
    const Elements in{working_type(type), element(x.a), element(x.b), element(x.c)};
    results[i] = finish_float(x, compute(x, in), type, flush);
  }
  return type.packed ? join_halves(x.build, results[0], results[1], 16) : results[0];
}

Value arithmetic(Instruction& x, const Elements& in) {
  const bool flushes = x.is("mul") && x.has("ftz") && in.type.bits == 32;
  return x.build.rounded(x.rounding(), flushes ? "mul.ftz" : x.opcode(), in.type, {in.a, in.b});
}

Value fused(Instruction& x, const Elements& in) {
  if (is_narrow(x.type())) {
    return x.build.scalar(scalar::fused_for_narrowing, Width::k64, {in.a, in.b, in.c});
  }
  return x.build.rounded(x.rounding(), x.has("ftz") ? "fma.ftz" : "fma", in.type,
                         {in.a, in.b, in.c});
}

// A GPU multiplies by the reciprocal, which underflows for the largest divisors.
Value approximate_quotient(Instruction& x, const Elements& in) {
  Builder& build = x.build;
  const Value huge =
      build.test("lt", in.type, real_literal(0x1p126, in.type), magnitude(build, in.b));
  const Value infinite = build.op("mul", in.type, {in.b, real_literal(INFINITY, in.type)});
  return build.op("div", in.type, {in.a, build.select(huge, infinite, in.b)});
}

Value reciprocal(Instruction& x, const Elements& in) {
  const Value divisor = x.is("rsqrt") ? x.build.op("sqrt", in.type, {in.a}) : in.a;
  return x.build.rounded(x.rounding(), "div", in.type, {real_literal(1, in.type), divisor});
}

// rcp and rsqrt with .approx.ftz read and write only the upper half of a double.
Value coarse_reciprocal(Instruction& x, const Elements& in) {
  constexpr uint64_t kUpperHalf = ~low_bits(32);
  const Value result = reciprocal(x, {in.type, x.build.mask(in.a, kUpperHalf), {}, {}});
  const Value nan = literal(INT64_MAX, Width::k64);
  return x.build.mask(x.build.select(x.build.test("nan", in.type, result, result), nan, result),
                      kUpperHalf);
}

Value function_of_one(Instruction& x, const Elements& in) {
  Builder& build = x.build;
  if (!is_narrow(x.type())) return build.rounded(x.rounding(), x.opcode(), in.type, {in.a});
  const Type& single = ptx::type_named("f32");
  const Value result =
      build.op(x.opcode(), single, {build.op("cvt.f32", in.type, {in.a}, Width::k32)});
  return build.op("cvt.f64", single, {result}, Width::k64);
}

Value change_sign(Instruction& x, const Elements& in) {
  return x.build.op(x.opcode(), in.type, {in.a});
}

Value extreme(Instruction& x, const Elements& in) {
  Builder& build = x.build;
  Value result;
  if (x.has("xorsign")) {
    const Value sign = build.mask(build.op("xor", {in.a, in.b}), sign_bit(in.a));
    result = build.op(x.opcode(), in.type, {magnitude(build, in.a), magnitude(build, in.b)});
    result = build.select(build.test("nan", in.type, result, result), result,
                          build.op("or", {result, sign}));
  } else {
    result = build.op(x.opcode(), in.type, {in.a, in.b});
  }
  if (!x.has("NaN")) return result;
  const Value nan = literal(sign_bit(result) - 1, result.width);
  return build.select(build.test("nan", in.type, in.a, in.b), nan, result);
}

Value copy_sign(Instruction& x) {
  return x.build.op("or", {x.build.mask(x.a, sign_bit(x.a)), magnitude(x.build, x.b)});
}

Value classify(Instruction& x) {
  Builder& build = x.build;
  const Type& type = x.type();
  if (x.choice("number|notanumber") >= 0) return build.test("nan", type, x.a, x.a, x.has("number"));
  const Value size = magnitude(build, x.a), infinity = real_literal(INFINITY, type);
  if (x.has("infinite")) return build.test("eq", type, size, infinity);
  const Value finite = build.test("lt", type, size, infinity);
  if (x.has("finite")) return finite;
  const Value least = real_literal(type.bits == 64 ? 0x1p-1022 : 0x1p-126, type);
  const Value subnormal =
      build.op("and", {build.test("lt", type, size, least), build.is_nonzero(size)});
  return x.has("subnormal") ? subnormal : build.op("xor", {finite, subnormal});  // zero is normal
}

constexpr std::string_view kHalves = "f16|f16x2";
constexpr std::string_view kBrains = "bf16|bf16x2";

}  // namespace

bool is_narrow(const Type& type) {
  return type.is_float() && type.name != "f32" && type.name != "f64";
}
const Type& working_type(const Type& type) {
  return is_narrow(type) ? ptx::type_named("f64") : type;
}

Value float_element(Builder& build, Value value, const Type& type, unsigned index, bool flush) {
  if (!is_narrow(type)) return flush ? flushed(build, value, type) : value;
  const scalar::Narrowing how{format_of(type), Rounding::kNearest, flush, false};
  return build.scalar(scalar::to_double, Width::k64,
                      {build.shift_right(value, index * type.bits / 2)}, 0,
                      bit_cast<uint32_t>(how));
}

Value finish_float(Instruction& x, Value value, const Type& type, bool flush) {
  Builder& build = x.build;
  const Type& working = working_type(type);
  if (x.has("sat")) value = build.op("sat", working, {value});
  if (x.has("relu")) {
    const Value zero = real_literal(0, working);
    value = build.select(build.test("le", working, value, zero), zero, value);
  }
  if (!is_narrow(type)) return flush ? flushed(build, value, type) : value;
  const scalar::Narrowing how{format_of(type), x.rounding(), flush, x.has("satfinite")};
  const bool keeps_payload = x.is("cvt") && x.type(1).name == "f64";
  return build.scalar(keeps_payload ? scalar::from_double_with_payload : scalar::from_double,
                      Width::k32, {value}, 0, bit_cast<uint32_t>(how));
}

Value join_halves(Builder& build, Value low, Value high, unsigned bits) {
  if (bits == 32) return build.op("pack", ptx::type_named("b64"), {low, high});
  return build.op("or", {build.extend(low, bits, false), build.shift_left(high, bits)});
}

std::vector<Form> float_forms() {
  return {
      {"add|sub|mul", "rn|rz|rm|rp? ftz? sat?", "f32", "T=TT", elementwise<arithmetic>},
      {"add|sub|mul", "rn|rz|rm|rp?", "f64", "T=TT", elementwise<arithmetic>},
      {"add|sub|mul", "rn? ftz? sat?", kHalves, "T=TT", elementwise<arithmetic>},
      {"fma|mad", "rn|rz|rm|rp ftz? sat?", "f32", "T=TTT", elementwise<fused>},
      {"fma|mad", "rn|rz|rm|rp", "f64", "T=TTT", elementwise<fused>},
      {"fma", "rn ftz? sat?", kHalves, "T=TTT", elementwise<fused>},
      {"fma", "rn ftz? relu", kHalves, "T=TTT", elementwise<fused>},
      {"fma", "rn relu?", kBrains, "T=TTT", elementwise<fused>},
      {"div", "rn|rz|rm|rp|full ftz?", "f32", "T=TT", elementwise<arithmetic>},
      {"div", "approx ftz?", "f32", "T=TT", elementwise<approximate_quotient>},
      {"div", "rn|rz|rm|rp", "f64", "T=TT", elementwise<arithmetic>},
      {"rcp", "rn|rz|rm|rp|approx ftz?", "f32", "T=T", elementwise<reciprocal>},
      {"rcp", "rn|rz|rm|rp ftz?", "f64", "T=T", elementwise<reciprocal>},
      {"rcp|rsqrt", "approx ftz", "f64", "T=T", elementwise<coarse_reciprocal>},
      {"rsqrt", "approx ftz?", "f32|f64", "T=T", elementwise<reciprocal>},
      {"sqrt", "rn|rz|rm|rp|approx ftz?", "f32", "T=T", elementwise<function_of_one>},
      {"sqrt", "rn|rz|rm|rp", "f64", "T=T", elementwise<function_of_one>},
      {"sin|cos|lg2|ex2", "approx ftz?", "f32", "T=T", elementwise<function_of_one>},
      {"tanh", "approx", "f32", "T=T", elementwise<function_of_one>},
      {"tanh|ex2", "approx", kHalves, "T=T", elementwise<function_of_one>},
      {"abs|neg", "ftz?", "f32", "T=T", elementwise<change_sign>},
      {"abs|neg", "", "f64", "T=T", elementwise<change_sign>},
      {"abs|neg", "ftz?", kHalves, "T=T", elementwise<change_sign>},
      {"abs|neg", "", kBrains, "T=T", elementwise<change_sign>},
      {"min|max", "", "f64", "T=TT", elementwise<extreme>},
      {"min|max", "ftz? NaN?", "f32|f16|f16x2", "T=TT", elementwise<extreme>},
      {"min|max", "NaN?", kBrains, "T=TT", elementwise<extreme>},
      {"min|max", "ftz? NaN? xorsign abs", "f32|f16|f16x2", "T=TT", elementwise<extreme>},
      {"min|max", "NaN? xorsign abs", kBrains, "T=TT", elementwise<extreme>},
      {"copysign", "", "f32|f64", "T=TT", copy_sign},
      {"testp", "finite|infinite|number|notanumber|normal|subnormal", "f32|f64", "p=T", classify},
  };
}

}  // namespace cudr::cpu::decode
