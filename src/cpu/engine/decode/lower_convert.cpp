// mov and cvt.
#include <algorithm>

#include "cpu/engine/decode/floats.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu::decode {
namespace {

// The number of elements in a vector operand, and 1 for any other.
size_t length_of(Instruction& x, const Operand& operand) {
  if (operand.kind == Operand::kVector) return operand.items.size();
  const Symbol* symbol =
      operand.component.empty() ? x.context.find(operand.name, x.text.line) : nullptr;
  return symbol && symbol->kind == Symbol::kRegister ? symbol->declaration->vector : 1;
}

const Type& part_type(Instruction& x, size_t count) {
  x.require(
      x.type().kind == Type::kBits && (count == 2 || count == 4) && x.type().bits / count >= 8,
      "the vector does not suit the type");
  return ptx::type_of(Type::kBits, x.type().bits / count);
}

// The one value, or the two Halves, that the elements of the source make up.
std::vector<Value> pack(Instruction& x, size_t count) {
  const Type& part = part_type(x, count);
  std::vector<Value> values;
  for (const Operand& item : x.elements(x.operand(1), count)) {
    values.push_back(x.source(item, part));
  }
  for (unsigned bits = part.bits; count > 1 && bits < 64; bits *= 2) {
    count /= 2;
    for (size_t i = 0; i < count; ++i) {
      values[i] = join_halves(x.build, values[2 * i], values[2 * i + 1], bits);
    }
  }
  values.resize(count);
  return values;
}

void unpack(Instruction& x, size_t count, const Halves& whole) {
  const Type& part = part_type(x, count);
  unsigned at = 0;
  for (const Operand& item : x.elements(x.operand(0), count)) {
    const Value half = whole[at / 64];
    const Value word = at % 64 < 32 ? x.build.resize(half, width_of(part))
                                    : x.build.op("high", {half}, Width::k32);
    x.assign(item, x.build.shift_right(word, at % 32), part, Fit::kExact,
             word.width != half.width || at % 32 != 0);  // or else later parts read it again
    at += part.bits;
  }
}

Value move_128_bits(Instruction& x) {
  x.expect_operands(2);
  const auto source = [&] { return x.source_halves(x.elements(x.operand(1), 1)[0]); };
  if (const size_t parts = length_of(x, x.operand(0)); parts != 1) {
    unpack(x, parts, source());
    return {};
  }
  Halves value;
  if (const size_t pieces = length_of(x, x.operand(1)); pieces != 1) {
    std::copy_n(pack(x, pieces).begin(), value.size(), value.begin());
  } else {
    value = source();
  }
  const Halves target = x.dest_halves(x.elements(x.operand(0), 1)[0]);
  for (const size_t i : {1, 0}) x.build.assign(target[i], value[i], true);
  return {};
}

Value move(Instruction& x) {
  x.expect_operands(2);
  const size_t count = x.vector_size();
  if (count > 1) {
    std::vector<Value> values;
    for (const Operand& item : x.elements(x.operand(1), count)) {
      values.push_back(x.build.op("mov", {x.any_source(item, x.type(), Fit::kExact)}));
    }
    const std::vector<Operand> targets = x.elements(x.operand(0), count);
    for (size_t i = 0; i < count; ++i)
      x.assign(targets[i], values[i], x.type(), Fit::kExact, false);
  } else if (const size_t parts = length_of(x, x.operand(0)); parts != 1) {
    unpack(x, parts, {x.source(x.operand(1), x.type())});
  } else if (const size_t pieces = length_of(x, x.operand(1)); pieces != 1) {
    x.assign(x.operand(0), pack(x, pieces)[0], x.type());
  } else {
    x.expect_result(x.operand(0));
    const Operand source =
        x.type().kind == Type::kBits ? x.elements(x.operand(1), 1)[0] : x.operand(1);
    const Value value = x.any_source(source, x.type(), Fit::kExact);
    x.assign(x.elements(x.operand(0), 1)[0], value, x.type());
  }
  return {};
}

const Type& at_least_32(const Type& type) {
  return ptx::type_of(type.kind, std::max<unsigned>(type.bits, 32));
}
uint64_t largest(const Type& type) { return low_bits(type.bits - type.is_signed()); }

// `value` is a whole value of the type `from`.
Value clamp(Builder& build, Value value, const Type& from, const Type& to) {
  const Type& type = at_least_32(from);
  if (from.is_signed() && (!to.is_signed() || to.bits < from.bits)) {
    value = build.op("max", type, {value, literal(to.is_signed() ? ~largest(to) : 0, value.width)});
  }
  if (largest(to) >= largest(from)) return value;
  return build.op("min", type, {value, literal(largest(to), value.width)});
}

Value between_integers(Instruction& x, Value value) {
  const Type &to = x.type(0), &from = x.type(1);
  if (x.has("sat") || to.bits > from.bits) value = x.build.extend(value, from);
  if (x.has("sat")) {
    x.require(largest(to) < largest(from) || (from.is_signed() && !to.is_signed()),
              ".sat is not allowed where no value can overflow");
    value = clamp(x.build, value, from, to);
  }
  return x.build.extend(x.build.resize(value, width_of(to), from.is_signed()), to);
}

bool flushes(const Instruction& x, const Type& type) { return x.has("ftz") && type.name == "f32"; }

void check_flush(const Instruction& x) {
  x.require(!x.has("ftz") || flushes(x, x.type(0)) || flushes(x, x.type(1)),
            ".ftz needs an .f32 operand");
}

Value change_type(Instruction& x, Value value, const Type& to, const Type& from,
                  Rounding rounding) {
  return x.build.rounded(rounding, "cvt." + std::string(to.name), from, {value}, width_of(to));
}

Value round_to_whole(Instruction& x, Value value, const Type& type) {
  constexpr std::string_view kNames[] = {"rni", "rzi", "rmi", "rpi"};
  const int how = x.choice("rni|rzi|rmi|rpi");
  return how < 0 ? value : x.build.op(kNames[how], type, {value});
}

Value float_to_integer(Instruction& x, Value value) {
  Builder& build = x.build;
  const Type &to = x.type(0), &from = x.type(1), &working = working_type(from);
  const Value real = float_element(build, value, from, 0, flushes(x, from));
  const Value whole = x.has("rzi") ? real : round_to_whole(x, real, working);
  const Value result = change_type(x, whole, at_least_32(to), working, Rounding::kNearest);
  if (to.bits == 64 || (to.bits == 32 && !is_narrow(from))) return result;
  const Value if_nan =
      build.extend(literal(from.bits == 64 ? uint64_t{1} << (to.bits - 1) : 0), to);
  return build.select(build.test("nan", working, real, real), if_nan,
                      clamp(build, result, at_least_32(to), to));
}

Value integer_to_float(Instruction& x, Value value) {
  const Type &to = x.type(0), &from = x.type(1);
  const Value real = change_type(x, x.build.extend(value, from), working_type(to),
                                 at_least_32(from), x.rounding());
  return finish_float(x, real, to, false);
}

Value convert_element(Instruction& x, Value value, unsigned index) {
  const Type &to = x.type(0), &from = x.type(1), &start = working_type(from),
             &end = working_type(to);
  const bool flush = flushes(x, from) && to.name != "f16";
  Value real = round_to_whole(x, float_element(x.build, value, from, index, flush), start);
  if (flush) real = x.build.op("canonical", start, {real});
  if (&start != &end) {
    real = change_type(x, real, end, start, end.bits == 32 ? x.rounding() : Rounding::kNearest);
  }
  if (is_narrow(from) && end.bits == 32) real = x.build.op("canonical", end, {real});
  return finish_float(x, real, to, flushes(x, to));
}

Value widen_brain(Instruction& x, Value value) { return x.build.shift_left(value, 16); }

// A NaN only loses its low bits, and .satfinite lowers its last kept bit by one, as for an
// infinity.
Value to_tensor_float(Instruction& x, Value value) {
  Builder& build = x.build;
  const Value nan =
      build.op("sub", {build.mask(value, ~low_bits(13)), literal(x.has("satfinite") << 13)});
  return build.select(build.test("nan", x.type(1), value, value), nan,
                      convert_element(x, value, 0));
}

Value between_floats(Instruction& x, Value value) {
  const Value low = convert_element(x, value, 0);
  if (!x.type().packed) return low;
  return join_halves(x.build, low, convert_element(x, value, 1), x.type().bits / 2);
}

template <Value (*compute)(Instruction&, Value)>
Value convert(Instruction& x) {
  x.expect_operands(2);
  check_flush(x);
  const Value value = x.any_source(x.operand(1), x.type(1), Fit::kWider);
  x.expect_result(x.operand(0));
  x.assign(x.operand(0), compute(x, value), x.type(0),
           x.type(0).declarable ? Fit::kWider : Fit::kExact);
  return {};
}

Value convert_two(Instruction& x) {
  return join_halves(x.build, convert_element(x, x.b, 0), convert_element(x, x.a, 0),
                     x.type().bits / 2);
}

Value pack_integers(Instruction& x) {
  Builder& build = x.build;
  const Type &to = x.type(0), &from = x.type(1);
  const Value both =
      join_halves(build, clamp(build, x.b, from, to), clamp(build, x.a, from, to), to.bits);
  return x.c ? join_halves(build, both, x.c, 2 * to.bits) : both;
}

#define CUDR_INTEGERS "u8|u16|u32|u64|s8|s16|s32|s64"

}  // namespace

std::vector<Form> conversion_forms() {
  constexpr auto kFloats = convert<between_floats>;
  return {
      {"mov", "", "pred", "", move},
      {"mov", "v2|v4?", "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64", "", move},
      {"mov", "", "b128", "", move_128_bits},
      {"cvt", "sat?", CUDR_INTEGERS " " CUDR_INTEGERS, "", convert<between_integers>},
      {"cvt", "rni|rzi|rmi|rpi ftz? sat?", CUDR_INTEGERS " f16|f32|f64", "",
       convert<float_to_integer>},
      {"cvt", "rn|rz|rm|rp ftz? sat?", "f16|f32|f64 " CUDR_INTEGERS, "", convert<integer_to_float>},
      {"cvt", "rni|rzi|rmi|rpi? sat?", "f16 f16", "", kFloats},
      {"cvt", "rni|rzi|rmi|rpi? ftz? sat?", "f32 f32", "", kFloats},
      {"cvt", "rni|rzi|rmi|rpi? sat?", "f64 f64", "", kFloats},
      {"cvt", "ftz? sat?", "f32|f64 f16", "", kFloats},
      {"cvt", "ftz? sat?", "f64 f32", "", kFloats},
      {"cvt", "rn|rz|rm|rp ftz? sat?", "f16|f32 f64", "", kFloats},
      {"cvt", "rn|rz|rm|rp ftz? sat?", "f16 f32", "", kFloats},
      {"cvt", "", "f32 bf16", "", convert<widen_brain>},
      {"cvt", "rn|rz|rm|rp ftz?", "bf16 f32", "", kFloats},
      {"cvt", "rn|rz relu? satfinite?", "f16|bf16 f32", "", kFloats},
      {"cvt", "rn|rz relu? satfinite?", "f16x2|bf16x2 f32", "T=UU", convert_two},
      {"cvt", "rna satfinite?", "tf32 f32", "", convert<to_tensor_float>},
      {"cvt", "rn satfinite relu?", "e4m3x2|e5m2x2 f32", "T=UU", convert_two},
      {"cvt", "rn satfinite relu?", "e4m3x2|e5m2x2 f16x2", "", kFloats},
      {"cvt", "rn relu?", "f16x2 e4m3x2|e5m2x2", "", kFloats},
      {"cvt", "pack sat", "u16|s16 s32", "u=UU", pack_integers},
      {"cvt", "pack sat", "u8|s8|u4|s4|u2|s2 s32 b32", "u=UUb", pack_integers},
  };
}

}  // namespace cudr::cpu::decode
