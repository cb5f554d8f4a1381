// Products and transposes of matrices that are already in memory.
#pragma once

#include "algorithm/launch.h"

namespace cudr::algorithm {

// `rows` is of the matrix as it is stored, column by column, whatever its array's own shape.
struct Factor {
  const Array* array;
  Count rows;
  Count columns;
  bool transposed = false;

  Count height() const { return transposed ? columns : rows; }
  Count width() const { return transposed ? rows : columns; }
};

// The factors conform, and are both float64 or both float32.
ArrayPtr multiply(Stream& stream, const Factor& a, const Factor& b);

// Of a float64 or float32 matrix that is not empty. The result is a plain vector.
ArrayPtr row_sums(Stream& stream, const Factor& a);

ArrayPtr transpose(Stream& stream, const Array& x, Count rows, Count columns);

}  // namespace cudr::algorithm
