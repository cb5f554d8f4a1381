#include "cpu/ptx/types.h"

#include <stdexcept>

namespace cudr::cpu::ptx {
namespace {

constexpr Type kTypes[] = {
    {"b32", Type::kBits, 32},
    {"b64", Type::kBits, 64},
    {"u32", Type::kUnsigned, 32},
    {"u64", Type::kUnsigned, 64},
    {"s32", Type::kSigned, 32},
    {"s64", Type::kSigned, 64},
    {"f32", Type::kFloat, 32},
    {"f64", Type::kFloat, 64},
    {"pred", Type::kPredicate, 1},
    {"b8", Type::kBits, 8},
    {"b16", Type::kBits, 16},
    {"b128", Type::kBits, 128},
    {"u8", Type::kUnsigned, 8},
    {"u16", Type::kUnsigned, 16},
    {"s8", Type::kSigned, 8},
    {"s16", Type::kSigned, 16},
    {"f16", Type::kFloat, 16},
    {"f16x2", Type::kFloat, 32, true, true},
    {"bf16", Type::kFloat, 16, false},
    {"bf16x2", Type::kFloat, 32, false, true},
    {"tf32", Type::kFloat, 32, false},
    {"e4m3", Type::kFloat, 8, false},
    {"e5m2", Type::kFloat, 8, false},
    {"e4m3x2", Type::kFloat, 16, false, true},
    {"e5m2x2", Type::kFloat, 16, false, true},
    {"u4", Type::kUnsigned, 4, false},
    {"s4", Type::kSigned, 4, false},
    {"u2", Type::kUnsigned, 2, false},
    {"s2", Type::kSigned, 2, false},
    {"b1", Type::kBits, 1, false},
};

constexpr std::string_view kSpaceNames[] = {"generic", "global", "shared", "local",
                                            "const",   "param",  "reg"};

}  // namespace

const Type* find_type(std::string_view name) {
  for (const Type& type : kTypes) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

const Type& type_named(std::string_view name) {
  const Type* type = find_type(name);
  if (!type) throw std::logic_error("no PTX type has that name");
  return *type;
}

const Type& type_of(Type::Kind kind, unsigned bits) {
  for (const Type& type : kTypes) {
    if (type.kind == kind && type.bits == bits) return type;
  }
  throw std::logic_error("no PTX type has that width");
}

std::optional<Space> find_space(std::string_view name) {
  for (auto space :
       {Space::kGlobal, Space::kShared, Space::kLocal, Space::kConst, Space::kParam, Space::kReg}) {
    if (space_name(space) == name) return space;
  }
  return std::nullopt;
}

std::string_view space_name(Space space) { return kSpaceNames[static_cast<int>(space)]; }

}  // namespace cudr::cpu::ptx
