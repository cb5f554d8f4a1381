#include <cudr/guard.h>

#include <climits>

#include "algorithm/matrix.h"

namespace cudr::algorithm {
namespace {

// Unlike the compiler, this takes arrays of every type.
SEXP array_transpose(SEXP values) {
  const Array& x = as_array(values, "x");
  const std::vector<int>& dim = x.shape().dim;
  if (dim.size() > 2) fail(kArgumentError, "argument is not a matrix");
  if (dim.size() == 2) return wrap_array(transpose(x.stream(), x, dim[0], dim[1]));
  if (x.length() > INT_MAX) fail(kArgumentError, "A matrix cannot have ", x.length(), " columns.");
  return wrap_array(transpose(x.stream(), x, length_of(x), 1));
}
CUDR_EXPORT(array_transpose);

}  // namespace
}  // namespace cudr::algorithm
