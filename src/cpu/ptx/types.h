// The types and state spaces of PTX.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cudr::cpu::ptx {

struct Type {
  enum Kind : uint8_t { kBits, kUnsigned, kSigned, kFloat, kPredicate };

  std::string_view name;
  Kind kind;
  uint8_t bits;
  bool declarable = true;  // the others name only an instruction's view of untyped bits
  bool packed = false;     // two values of half the width

  uint32_t bytes() const { return bits / 8; }
  bool is_signed() const { return kind == kSigned; }
  bool is_float() const { return kind == kFloat; }
  bool is_integer() const { return kind == kSigned || kind == kUnsigned; }
  bool is_predicate() const { return kind == kPredicate; }
};

// Null where `name`, given without its dot, is no type.
const Type* find_type(std::string_view name);
const Type& type_named(std::string_view name);
const Type& type_of(Type::Kind kind, unsigned bits);

enum class Space : uint8_t { kGeneric, kGlobal, kShared, kLocal, kConst, kParam, kReg };

std::optional<Space> find_space(std::string_view name);
std::string_view space_name(Space space);

}  // namespace cudr::cpu::ptx
