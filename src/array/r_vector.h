// R vectors seen as elements of a type.
#pragma once

#include <cudr/convert.h>

#include <cstddef>
#include <string>

#include "array/element_type.h"

namespace cudr {

// An element type from its name.
ElementType as_element_type(SEXP name, const Argument& where);

// The type whose layout a double, integer, integer64, complex, logical or raw vector has. Anything
// else is refused by name: factors, characters, lists, dates.
ElementType r_element_type(SEXP vector, const Argument& where);

// Writes a vector of length one to `target`, which need not be aligned, by the rules of an upload.
void convert_scalar(SEXP value, ElementType type, void* target, const Argument& where);

// An unfilled vector with the layout of element_info(type).r_type, or a raw one for kUint8.
SEXP new_r_vector(ElementType layout, std::size_t length);

SEXPTYPE r_type_of(ElementType layout);

// The memory of a vector from new_r_vector().
void* writable_elements(SEXP vector);

// Elements from `first` on. They are copied to `spare`, which has room for `count`, where the
// vector has no memory of its own, as 1:1e9 has not.
const void* readable_elements(SEXP vector, std::size_t first, std::size_t count, void* spare);

// Raises cudr_range_error for `element`, which is at `index` (from 0) in `where`.
[[noreturn]] void fail_to_convert(const Argument& where, std::size_t index, ElementType from,
                                  const void* element, ElementType to,
                                  std::string_view advice = "");

inline constexpr std::string_view kRawAdvice = " gpu_read(x, raw = TRUE) gives the bytes.";

}  // namespace cudr
