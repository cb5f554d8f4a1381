#include "array/element_type.h"

#include <cudr/text.h>

#include <cmath>

namespace cudr {

using Type = ElementType;
using Kind = ElementKind;

const std::array<ElementInfo, 16> kElementTypes = {{
    {Type::kFloat64, "float64", 8, Kind::kFloat, true, Type::kFloat64},
    {Type::kFloat32, "float32", 4, Kind::kFloat, true, Type::kFloat64},
    {Type::kFloat16, "float16", 2, Kind::kFloat, true, Type::kFloat64},
    {Type::kBfloat16, "bfloat16", 2, Kind::kFloat, true, Type::kFloat64},
    {Type::kInt8, "int8", 1, Kind::kSigned, false, Type::kInt32},
    {Type::kInt16, "int16", 2, Kind::kSigned, false, Type::kInt32},
    {Type::kInt32, "int32", 4, Kind::kSigned, true, Type::kInt32},
    {Type::kInt64, "int64", 8, Kind::kSigned, true, Type::kInt64},
    {Type::kUint8, "uint8", 1, Kind::kUnsigned, false, Type::kInt32},
    {Type::kUint16, "uint16", 2, Kind::kUnsigned, false, Type::kInt32},
    {Type::kUint32, "uint32", 4, Kind::kUnsigned, false, Type::kFloat64},
    {Type::kUint64, "uint64", 8, Kind::kUnsigned, false, Type::kInt64},
    {Type::kComplex64, "complex64", 8, Kind::kComplex, true, Type::kComplex128},
    {Type::kComplex128, "complex128", 16, Kind::kComplex, true, Type::kComplex128},
    {Type::kBool, "bool", 1, Kind::kBoolean, false, Type::kLogical},
    {Type::kLogical, "logical", 4, Kind::kBoolean, true, Type::kLogical},
}};

namespace {

// The greatest finite value, rounded where a double cannot hold it.
double greatest(Type type) {
  const ElementInfo& info = element_info(type);
  if (info.kind == Kind::kBoolean) return 1;
  if (type == Type::kFloat16) return 65504;
  if (type == Type::kBfloat16) return 0x1.FEp127;
  if (type == Type::kFloat32 || type == Type::kComplex64) return __FLT_MAX__;
  if (type == Type::kFloat64 || type == Type::kComplex128) return __DBL_MAX__;
  return std::ldexp(1.0, static_cast<int>(8 * info.size) - (info.kind == Kind::kSigned)) - 1;
}

}  // namespace

std::optional<Type> find_element_type(std::string_view name) {
  for (const ElementInfo& info : kElementTypes) {
    if (name == info.name) return info.type;
  }
  return std::nullopt;
}

bool always_converts(Type from, Type to) {
  const ElementInfo& source = element_info(from);
  const ElementInfo& target = element_info(to);
  if (source.holds_na && !target.holds_na) return false;
  if (greatest(from) > greatest(to)) return false;
  switch (source.kind) {
    case Kind::kComplex:
      return target.kind == Kind::kComplex;
    case Kind::kFloat:
      return target.kind == Kind::kComplex || target.kind == Kind::kFloat;
    case Kind::kSigned:
      return target.kind != Kind::kUnsigned;
    default:
      return true;
  }
}

std::string format_element(Type type, const void* element) {
  const codec::Value value = codec::load(type, element, 0);
  if (value.form == codec::Value::kSigned) {
    return std::to_string(static_cast<codec::I64>(value.whole));
  }
  if (value.form == codec::Value::kUnsigned) return std::to_string(value.whole);
  if (codec::is_missing(value)) return "NA";
  if (element_info(type).kind != Kind::kComplex) return format_exact(value.real);
  return format_exact(value.real) + (value.imaginary < 0 ? "" : "+") +
         format_exact(value.imaginary) + "i";
}

std::string describe_range(Type type) {
  const ElementInfo& info = element_info(type);
  const std::string na = info.holds_na ? ", and NA" : "";
  if (info.kind == Kind::kBoolean) return "TRUE or 1, FALSE or 0" + na;
  if (type == Type::kFloat64) return "real numbers";
  if (info.kind == Kind::kFloat || info.kind == Kind::kComplex) {
    return (info.kind == Kind::kFloat ? "real numbers" : "parts") + std::string(" up to ") +
           format_exact(greatest(type)) + " in size";
  }
  const bool is_signed = info.kind == Kind::kSigned;
  const codec::U64 high = ~codec::U64{0} >> (64 - 8 * info.size + is_signed);
  const std::string low = is_signed ? "-" + std::to_string(high + !info.holds_na) : "0";
  return "whole numbers from " + low + " to " + std::to_string(high) + na;
}

}  // namespace cudr
