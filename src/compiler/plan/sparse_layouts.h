// A dgCMatrix on the device, by columns and by rows. What has been worked out about one is kept for
// as long as uploads are, so a loop checks and sorts its entries only once.
#pragma once

#include "algorithm/sparse.h"
#include "compiler/plan/matrix_classes.h"

namespace cudr::compiler {

// Nothing if an entry lies outside the matrix. The arrays must not be written to.
std::optional<algorithm::SparseLines> lines_of(const MatrixParts& matrix, bool by_rows);

}  // namespace cudr::compiler
