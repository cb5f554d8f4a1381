// Objects of the package Matrix. Those that the device makes have temporaries in their slots, so
// they are Matrix's own to any code that reads them.
#pragma once

#include <string_view>

#include "compiler/plan/object.h"

namespace cudr::compiler {

inline constexpr const char* kSparseClass = "dgCMatrix";
inline constexpr const char* kDenseClass = "dgeMatrix";
inline constexpr const char* kDiagonalClass = "ddiMatrix";

// Empty unless it is an object of one of Matrix's classes.
std::string_view matrix_class_of(SEXP value);
// How many entries such an object keeps.
std::size_t stored_entries(SEXP value);

// Such an object, or a plain matrix or vector. A vector counts as a column.
struct MatrixParts {
  std::string_view matrix_class;  // empty if it is plain
  bool is_vector = false;
  int rows = 0;
  int columns = 0;
  Root row_names{};
  Root column_names{};
  Item values{};
  // Of a sparse matrix.
  Item column_starts{};
  Item row_numbers{};

  bool is_sparse() const { return matrix_class == kSparseClass; }
  std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }
  bool has_names() const {
    return row_names.get() != R_NilValue || column_names.get() != R_NilValue;
  }
  // Swaps the extents and the names, but not the values.
  MatrixParts flipped() const;
};

// Nothing for another class, for an empty matrix, for slots that do not fit, and for dimnames that
// have names, which Matrix's versions treat differently.
std::optional<MatrixParts> parts_of(const Item& x);

// An object of the class that `parts` names.
Item matrix_object(const MatrixParts& parts);
// The values of a dense matrix, with its dim and dimnames.
Item plain_matrix(const MatrixParts& parts);

}  // namespace cudr::compiler
