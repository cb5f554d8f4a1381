// A data frame as an array of structs: a row for each struct, and a column for each field given.
#pragma once

#include <cudr/convert.h>

#include "array/shape.h"
#include "module/signature/interface.h"

namespace cudr {

// A raw vector.
SEXP frame_to_structs(const CType& record, SEXP frame, const Argument& where);

// A copy of `frame` whose columns come from `structs`, a raw vector that it once gave.
SEXP frame_from_structs(const CType& record, SEXP frame, SEXP structs, const Argument& where);

// Refuses a matrix that has a column for each of some fields, as gpu_array() makes of a data frame:
// the kernel would read a column as a run of structs.
void refuse_fields_by_column(const CType& record, const Shape& shape, const Argument& where);

}  // namespace cudr
