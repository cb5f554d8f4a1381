// The types of the intermediate representation.
#pragma once

#include <cstdint>

namespace cudr::compiler {

// R's types come in the order in which R promotes them.
enum class Type : unsigned char {
  kBool,   // C++'s: never NA
  kIndex,  // 64 bits, never NA: lengths, counters and offsets from 0
  kLogical,
  kInteger,
  kFloat,
  kDouble,
  kComplex,
};

inline bool is_real(Type type) { return type == Type::kFloat || type == Type::kDouble; }
inline bool is_whole(Type type) { return type < Type::kFloat; }
inline int size_of(Type type) {
  return type == Type::kComplex ? 16 : type == Type::kDouble || type == Type::kIndex ? 8 : 4;
}

inline const char* cuda_name(Type type) {
  constexpr const char* kNames[] = {"bool",  "Index",  "int",          "int",
                                    "float", "double", "cudr::Complex"};
  return kNames[static_cast<int>(type)];
}

using Count = std::int64_t;

inline constexpr double kLargestInteger = 2147483647;
// What NA becomes as an Index: past the end of any array, with room left for arithmetic.
inline constexpr double kMissingIndex = 0x1p61;

}  // namespace cudr::compiler
