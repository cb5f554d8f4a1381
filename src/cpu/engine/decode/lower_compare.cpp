// Comparison and selection.
#include "cpu/engine/decode/floats.h"

namespace cudr::cpu::decode {
namespace {

struct Relation {
  std::string_view name, handler;
  bool swapped, inverted;
};

constexpr Relation kIntegerRelations[] = {
    {"eq", "eq", false, false}, {"ne", "eq", false, true}, {"lt", "lt", false, false},
    {"le", "lt", true, true},   {"gt", "lt", true, false}, {"ge", "lt", false, true},
    {"lo", "lt", false, false}, {"ls", "lt", true, true},  {"hi", "lt", true, false},
    {"hs", "lt", false, true},
};

constexpr Relation kFloatRelations[] = {
    {"eq", "eq", false, false},   {"ne", "ne", false, false},  {"lt", "lt", false, false},
    {"le", "le", false, false},   {"gt", "lt", true, false},   {"ge", "le", true, false},
    {"equ", "ne", false, true},   {"neu", "eq", false, true},  {"ltu", "le", true, true},
    {"leu", "lt", true, true},    {"gtu", "le", false, true},  {"geu", "lt", false, true},
    {"nan", "nan", false, false}, {"num", "nan", false, true},
};

template <size_t N>
const Relation& relation_of(const Instruction& x, const Relation (&relations)[N]) {
  for (const Relation& relation : relations) {
    if (x.has(relation.name)) return relation;
  }
  x.fail("the comparison does not suit the type");
}

// Reads the sources into x.a, x.b and x.c.
void read_comparison(Instruction& x, const Type& type) {
  const bool combines = x.choice("and|or|xor") >= 0;
  x.expect_operands(combines ? 4 : 3);
  x.require(!x.has("ftz") || (type.is_float() && type.bits < 64), ".ftz does not suit the type");
  x.require(type.kind != Type::kBits || x.choice("eq|ne") >= 0, "untyped bits have no order");
  x.require(!type.is_signed() || x.choice("lo|ls|hi|hs") < 0,
            "the comparison is for unsigned types");
  x.a = x.source(x.operand(1), type);
  x.b = x.source(x.operand(2), type);
  if (combines) x.c = x.source(3, "pred");
}

Value compare(Instruction& x, const Type& type, unsigned index) {
  const auto prepare = [&](Value value) {
    return type.is_float() ? float_element(x.build, value, type, index, x.has("ftz"))
                           : x.build.extend(value, type);
  };
  const Relation& relation =
      type.is_float() ? relation_of(x, kFloatRelations) : relation_of(x, kIntegerRelations);
  const Value a = prepare(x.a), b = prepare(x.b);
  return x.build.test(relation.handler, working_type(type), relation.swapped ? b : a,
                      relation.swapped ? a : b, relation.inverted);
}

Value combine(Instruction& x, Value result) {
  return x.c ? x.build.op(x.has("and")  ? "and"
                          : x.has("or") ? "or"
                                        : "xor",
                          {result, x.c})
             : result;
}

Value set_predicate(Instruction& x) {
  const Type &type = x.type(), &predicate = ptx::type_named("pred");
  read_comparison(x, type);
  const auto [first, second] = x.pair(0);
  x.require(!is_narrow(type) || type.packed == (second != nullptr),
            "it needs one result for each element");
  const Value result = compare(x, type, 0), p = combine(x, result);
  if (second) {
    x.assign(*second, combine(x, type.packed ? compare(x, type, 1) : x.build.invert(result)),
             predicate);
  }
  x.assign(*first, p, predicate);
  return {};
}

Value set_value(Instruction& x) {
  const Type &result = x.type(0), &type = x.type(1);
  read_comparison(x, type);
  const uint32_t truth = !result.is_float() ? UINT32_MAX : is_narrow(result) ? 0x3C00 : 0x3F800000;
  const auto element = [&](unsigned index) {
    return x.build.select(combine(x, compare(x, type, index)), literal(truth), literal(0));
  };
  const Value low = element(0);
  x.assign(x.operand(0), type.packed ? join_halves(x.build, low, element(1), 16) : low, result);
  return {};
}

Value select(Instruction& x) { return x.build.select(x.c, x.a, x.b); }

Value select_by_sign(Instruction& x) {
  const Type& type = x.type(1);
  const Value holds =
      type.is_float()
          ? x.build.test("le", type, literal(0), float_element(x.build, x.c, type, 0, x.has("ftz")))
          : x.build.test("lt", type, x.c, literal(0), true);
  return x.build.select(holds, x.a, x.b);
}

#define CUDR_SCALARS "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64"
constexpr std::string_view kComparison =
    "eq|ne|lt|le|gt|ge|lo|ls|hi|hs|equ|neu|ltu|leu|gtu|geu|num|nan and|or|xor? ftz?";

}  // namespace

std::vector<Form> comparison_forms() {
  return {
      {"setp", kComparison, CUDR_SCALARS "|f16|f16x2", "", set_predicate},
      {"set", kComparison, "u32|s32|f32 " CUDR_SCALARS, "", set_value},
      {"set", kComparison, "f16 f16|" CUDR_SCALARS, "", set_value},
      {"set", kComparison, "u16|s16|u32|s32 f16", "", set_value},
      {"set", kComparison, "f16x2|u32|s32 f16x2", "", set_value},
      {"selp", "", CUDR_SCALARS, "T=TTp", select},
      {"slct", "", CUDR_SCALARS " s32", "T=TTU", select_by_sign},
      {"slct", "ftz?", CUDR_SCALARS " f32", "T=TTU", select_by_sign},
  };
}

}  // namespace cudr::cpu::decode
