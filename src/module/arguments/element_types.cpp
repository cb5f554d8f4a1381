#include "module/arguments/element_types.h"

namespace cudr {
namespace {

using Kind = CType::Kind;
using E = ElementType;

std::optional<ElementType> by_size(std::uint64_t size, std::initializer_list<ElementType> types) {
  for (const ElementType type : types) {
    if (element_size(type) == size) return type;
  }
  return std::nullopt;
}

std::optional<ElementType> float_type(std::uint64_t size) {
  return by_size(size, {E::kFloat32, E::kFloat64, E::kFloat16});
}

std::optional<ElementType> signed_type(std::uint64_t size) {
  return by_size(size, {E::kInt32, E::kInt64, E::kInt8, E::kInt16});
}

std::optional<ElementType> unsigned_type(std::uint64_t size) {
  return by_size(size, {E::kUint32, E::kUint64, E::kUint8, E::kUint16});
}

}  // namespace

std::optional<ElementType> element_type_of(const CType& type) {
  const CType* number = uniform_number(type);
  switch (number == nullptr ? Kind::kOpaque : number->kind) {
    case Kind::kFloat:
      return float_type(number->size);
    case Kind::kSigned:
    case Kind::kInteger:
      return signed_type(number->size);
    case Kind::kUnsigned:
      return unsigned_type(number->size);
    case Kind::kBool:
      return E::kBool;
    case Kind::kBFloat:
      return E::kBfloat16;
    case Kind::kComplex:
      return by_size(number->size, {E::kComplex128, E::kComplex64});
    default:
      return std::nullopt;
  }
}

bool points_at(const CType& target, ElementType type) {
  if (target.kind == Kind::kFloat) return float_type(target.size) == type;
  switch (target.kind) {
    case Kind::kOpaque:
    case Kind::kStruct:
    case Kind::kUnion:
      return true;
    case Kind::kArray:
      return points_at(target.target(), type);
    case Kind::kPointer:
    case Kind::kWord:
      return type == E::kUint64 || type == E::kInt64;
    default:
      break;
  }
  const std::optional<ElementType> exact = element_type_of(target);
  if (exact == type) return true;
  // R's logicals are ints, as .C() passes them.
  if (type == E::kLogical) return exact == E::kInt32;
  const bool either_sign =
      target.kind == Kind::kInteger || target.spelling == "char" || target.spelling == "const char";
  return either_sign && (type == signed_type(target.size) || type == unsigned_type(target.size));
}

}  // namespace cudr
