// How C++ types meet the element types of arrays.
#pragma once

#include <optional>

#include "array/element_type.h"
#include "module/signature/interface.h"

namespace cudr {

// Of a number, or of an array or struct filled with one kind of number. An integer of unknown
// sign counts as signed.
std::optional<ElementType> element_type_of(const CType& type);

// Whether a pointer to `target` may be given an array of `type`.
bool points_at(const CType& target, ElementType type);

}  // namespace cudr
