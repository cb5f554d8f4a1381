// C values to R: records, arrays and variants.
#include <algorithm>

#include "bindings/convert.h"

namespace cudr::binding {
namespace {

SEXP text_to_r(const char* text, std::size_t capacity) {
  return r_string({text, static_cast<std::size_t>(std::find(text, text + capacity, 0) - text)});
}

SEXP record_to_r(Call& call, const Type& type, const char* source,
                 std::optional<std::int64_t> tag) {
  const Frame frame{type.fields, const_cast<char*>(source), nullptr, nullptr, tag};
  ListBuilder list;
  for (const Field& field : type.fields) {
    if (!field.is(kOut) || !frame.is_in_use(field)) continue;
    list.add(field.name, field_to_r(call, frame, field));
  }
  return list.list();
}

SEXP elements_to_r(Call& call, const Type& type, const char* source, std::size_t count) {
  if (is_number(type)) return numbers_to_r(type, source, count);
  const Protected list(new_vector(VECSXP, static_cast<R_xlen_t>(count)));
  for (std::size_t i = 0; i < count; ++i) {
    SET_VECTOR_ELT(list, static_cast<R_xlen_t>(i), value_to_r(call, type, source + i * type.size));
  }
  return list;
}

SEXP fixed_array_to_r(Call& call, const Type& type, const char* source) {
  const Type& element = *type.element;
  std::size_t count = type.size / element.size;
  const auto padding = static_cast<std::uint64_t>(type.padding);
  while (type.is(kPadded) && count > 0 &&
         load_integer(element, source + (count - 1) * element.size) == padding) {
    --count;
  }
  return elements_to_r(call, element, source, count);
}

SEXP variants_to_r(Call& call, const Frame& frame, const Field& field) {
  const Field& keys = frame.fields[field.by];
  ListBuilder list;
  for (std::size_t i = 0; i < array_length(frame, keys); ++i) {
    const char* key = load<char*>(frame.slot(keys)) + i * keys.type->size;
    const auto tag = static_cast<std::int64_t>(load_integer(*keys.type, key));
    const char* source = load<char**>(frame.slot(field))[i];
    list.add(enumerator_name(*keys.type, tag),
             value_to_r(call, *select_case(frame, field, tag).type, source));
  }
  return list.list();
}

SEXP single_to_r(Call& call, const Frame& frame, const Field& field) {
  const char* source = frame.target(field);
  if (source == nullptr) return R_NilValue;
  switch (field.type->kind) {
    case Kind::kHandle:
      return handle_to_r(call, *field.type, source, &frame, &field);
    case Kind::kUnion:
      return record_to_r(call, *field.type, source, frame.tag_for(field));
    case Kind::kCallback:
      return callback_to_r(frame, field);
    default:
      return value_to_r(call, *field.type, source);
  }
}

}  // namespace

std::size_t array_length(const Frame& frame, const Field& field) {
  if (field.count < 0) return field.length;
  const std::uint64_t count = frame.number(field.count);
  const bool is_negative =
      frame.fields[field.count].type->kind == Kind::kSigned && count > INT64_MAX;
  return is_negative ? 0 : count - std::min<std::uint64_t>(count, field.less);
}

SEXP value_to_r(Call& call, const Type& type, const char* source) {
  switch (type.kind) {
    case Kind::kHandle:
    case Kind::kHostData:
    case Kind::kImage:
      return handle_to_r(call, type, source);
    case Kind::kString:
    case Kind::kPath:
      return load<char*>(source) == nullptr ? R_NilValue : r_string(load<char*>(source));
    case Kind::kChars:
      return text_to_r(source, type.size);
    case Kind::kBytes:
      return r_raw({source, type.size});
    case Kind::kArray:
      return fixed_array_to_r(call, type, source);
    case Kind::kRecord:
    case Kind::kUnion:
      return record_to_r(call, type, source, std::nullopt);
    default:
      return number_to_r(type, source);
  }
}

SEXP field_to_r(Call& call, const Frame& frame, const Field& field, std::size_t capacity) {
  switch (field.shape) {
    case Shape::kArray:
    case Shape::kBytes:
    case Shape::kText: {
      const char* source = load<char*>(frame.target(field));
      const std::size_t length =
          source == nullptr ? 0 : std::min(capacity, array_length(frame, field));
      if (field.shape == Shape::kArray) return elements_to_r(call, *field.type, source, length);
      if (source == nullptr) source = "";
      return field.shape == Shape::kText ? text_to_r(source, length) : r_raw({source, length});
    }
    case Shape::kVariant:
      return single_to_r(call, frame, select_case(frame, field, *frame.tag_for(field)));
    case Shape::kVariants:
      return variants_to_r(call, frame, field);
    case Shape::kKernelParams:
      return kernel_params_to_r(frame, field);
    case Shape::kUserData:
      return callback_to_r(frame, field);
    default:
      return single_to_r(call, frame, field);
  }
}

}  // namespace cudr::binding
