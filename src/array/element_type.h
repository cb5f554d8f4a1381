// The table of element types, and conversion between them in host memory.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "array/element_codec.h"

namespace cudr {

enum class ElementKind : unsigned char { kFloat, kSigned, kUnsigned, kComplex, kBoolean };

struct ElementInfo {
  ElementType type;
  const char* name;
  std::size_t size;
  ElementKind kind;
  bool holds_na;
  // The layout of the R vector that a download gives: kFloat64 (double), kInt32 (integer),
  // kInt64 (integer64), kComplex128 or kLogical.
  ElementType r_type;
};

// Room for one element of any type.
struct alignas(16) AnyElement {
  unsigned char bytes[16];
};

// In the order of the enumerators.
extern const std::array<ElementInfo, 16> kElementTypes;

inline const ElementInfo& element_info(ElementType type) {
  return kElementTypes[static_cast<std::size_t>(type)];
}
inline std::size_t element_size(ElementType type) { return element_info(type).size; }
inline const char* element_name(ElementType type) { return element_info(type).name; }

std::optional<ElementType> find_element_type(std::string_view name);

// Converts `count` aligned elements. Returns the index of the first that `to` cannot hold, or
// `count`. Safe on any thread.
std::size_t convert_elements(ElementType from, const void* source, ElementType to, void* target,
                             std::size_t count);

// Whether `to` holds every value of `from`, perhaps rounded.
bool always_converts(ElementType from, ElementType to);

// An element as an error message shows it: "1.5", "NA".
std::string format_element(ElementType type, const void* element);

// What a type holds, for error messages: "whole numbers from 0 to 255".
std::string describe_range(ElementType type);

}  // namespace cudr
