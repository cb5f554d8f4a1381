// Sparse matrices of doubles, kept as compressed columns or rows.
#pragma once

#include "algorithm/matrix.h"

namespace cudr::algorithm {

// The columns of a matrix, or its rows. Line k has the entries from starts[k] to below
// starts[k + 1], and `places` says where along its line each lies. All count from 0.
struct SparseLines {
  Count line_length = 0;
  ArrayPtr starts;  // int32
  ArrayPtr places;  // int32
  ArrayPtr values;  // float64

  Count count() const { return length_of(*starts) - 1; }
  Count entries() const { return length_of(*places); }
};

// Whether every line and entry lies within the matrix, as the rest here assume. Waits.
bool is_well_formed(Stream& stream, const SparseLines& lines);

// The pattern of the rows of a matrix whose columns are given, or the reverse.
struct Crossing {
  ArrayPtr starts;
  ArrayPtr places;
  ArrayPtr order;  // where each of its entries was, from 1
};
Crossing cross_lines(Stream& stream, const SparseLines& lines);
ArrayPtr reorder_entries(Stream& stream, const Array& values, const Array& order);

// For each entry, the factor of its line or of its place.
ArrayPtr spread_over_entries(Stream& stream, const SparseLines& lines, const Array& factors,
                             bool is_by_line);

ArrayPtr sum_lines(Stream& stream, const SparseLines& lines);

// The matrix whose rows are `lines`, times the float64 matrix `dense`; or that product's transpose.
ArrayPtr multiply_lines(Stream& stream, const SparseLines& lines, const Factor& dense,
                        bool transposes);

}  // namespace cudr::algorithm
