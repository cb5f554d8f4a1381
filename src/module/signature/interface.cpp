#include "module/signature/interface.h"

#include <cudr/text.h>

#include <utility>

namespace cudr {

using Kind = CType::Kind;

CType simple_type(Kind kind, std::uint64_t size, std::string spelling) {
  CType type;
  type.kind = kind;
  type.size = size;
  type.spelling = std::move(spelling);
  return type;
}

CType unknown_bytes(std::uint64_t size) {
  return simple_type(Kind::kOpaque, size, size == 8 ? "b64" : concat("b8[", size, "]"));
}

CType const_type(CType type) {
  if (!type.is_const && type.kind != Kind::kPointer && !type.is_void()) {
    type.spelling.insert(0, "const ");
  }
  type.is_const = true;
  return type;
}

CType pointer_type(CType target) {
  std::string spelling = target.is_void() && target.is_const ? "const void" : target.spelling;
  spelling += !spelling.empty() && spelling.back() == '*' ? "*" : " *";
  CType type = simple_type(Kind::kPointer, 8, std::move(spelling));
  type.members.push_back({"", std::move(target)});
  return type;
}

CType array_type(CType element, std::uint64_t count) {
  std::string spelling = element.spelling;
  const std::size_t inner = element.kind == Kind::kArray ? spelling.find('[') : std::string::npos;
  spelling.insert(inner == std::string::npos ? spelling.size() : inner,
                  "[" + std::to_string(count) + "]");
  CType type = simple_type(Kind::kArray, element.size * count, std::move(spelling));
  type.is_const = element.is_const;
  type.members.push_back({"", std::move(element)});
  return type;
}

CType as_library_number(CType type, std::string_view name) {
  static constexpr struct {
    std::string_view name;
    Kind kind;
    std::uint64_t size;
  } kNumbers[] = {
      {"__half", Kind::kFloat, 2},
      {"half", Kind::kFloat, 2},
      {"__nv_bfloat16", Kind::kBFloat, 2},
      {"nv_bfloat16", Kind::kBFloat, 2},
      {"cuComplex", Kind::kComplex, 8},
      {"cuFloatComplex", Kind::kComplex, 8},
      {"complex<float>", Kind::kComplex, 8},
      {"cuDoubleComplex", Kind::kComplex, 16},
      {"complex<double>", Kind::kComplex, 16},
  };
  for (const auto& number : kNumbers) {
    const bool fits = type.kind == Kind::kStruct ? type.size == number.size
                                                 : type.kind == Kind::kOpaque && type.size == 0;
    if (number.name == name && fits) return simple_type(number.kind, number.size, type.spelling);
  }
  return type;
}

const CType* uniform_number(const CType& type) {
  switch (type.kind) {
    case Kind::kOpaque:
    case Kind::kWord:
    case Kind::kPointer:
    case Kind::kUnion:
      return nullptr;
    case Kind::kArray:
      return uniform_number(type.target());
    case Kind::kStruct:
      break;
    default:
      return &type;
  }
  const CType* number = nullptr;
  std::uint64_t filled = 0;
  for (const Member& field : type.members) {
    const CType* next = field.bit_size == 0 ? uniform_number(field.type) : nullptr;
    if (!next || (number && (next->kind != number->kind || next->size != number->size))) {
      return nullptr;
    }
    number = next;
    filled += field.type.size;
  }
  return filled == type.size ? number : nullptr;
}

std::string declaration_of(const Member& member) {
  const std::string& type = member.type.spelling;
  if (member.type.kind == Kind::kArray && !type.empty() && type.back() == ']') {
    const std::size_t extents = type.find('[');
    return type.substr(0, extents) + " " + member.name + type.substr(extents);
  }
  if (ends_with(type, "] *")) {
    const std::size_t extents = type.find('[');
    return concat(type.substr(0, extents), " (*", member.name, ")",
                  type.substr(extents, type.size() - 2 - extents));
  }
  return type + (!type.empty() && type.back() == '*' ? "" : " ") + member.name;
}

std::string parameter_list(const std::vector<Member>& parameters) {
  std::string text;
  for (const Member& parameter : parameters) {
    text += (text.empty() ? "" : ", ") + declaration_of(parameter);
  }
  return text;
}

}  // namespace cudr
