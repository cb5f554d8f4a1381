#include "compiler/plan/matrix_classes.h"

#include "compiler/plan/labels.h"
#include "compiler/plan/temporaries.h"
#include "compiler/syntax/reader.h"

namespace cudr::compiler {
namespace {

constexpr const char* kPackage = "Matrix";

// NULL if there is none.
SEXP slot(SEXP object, const char* name) { return Rf_getAttrib(object, Rf_install(name)); }

// Null unless it is a plain vector of that type. An array might change under a kernel's feet.
Item slot_item(SEXP object, const char* name, Type type) {
  SEXP value = slot(object, name);
  const Item item = Rf_isObject(value) == TRUE ? nullptr : from_r(value);
  if (item == nullptr || !item->is_data || item->type != type) return nullptr;
  if (item->name.empty()) item->name = concat("@", name);
  return item;
}

bool are_names_for(SEXP names, int extent) {
  return names == R_NilValue || (TYPEOF(names) == STRSXP && XLENGTH(names) == extent);
}

bool has_untitled_axes(SEXP dimnames) {
  return Rf_getAttrib(dimnames, R_NamesSymbol) == R_NilValue;
}

bool has_length(const Item& x, std::size_t length) {
  return x != nullptr && x->shape.length == length;
}

std::optional<MatrixParts> plain_parts(const Item& x) {
  const Shape& shape = x->shape;
  if (x->is_factor || x->type == Type::kComplex || shape.length == 0 ||
      !has_untitled_axes(shape.dimnames))
    return std::nullopt;
  if (shape.dim.size() == 2) {
    return MatrixParts{
        "", false, shape.dim[0], shape.dim[1], Root(labels_of(*x, 0)), Root(labels_of(*x, 1)), x};
  }
  if (!shape.dim.empty() || static_cast<double>(shape.length) > kLargestInteger)
    return std::nullopt;
  return MatrixParts{"", true, static_cast<int>(shape.length), 1, {}, {}, x};
}

bool read_entries(SEXP object, MatrixParts& parts) {
  parts.values = slot_item(object, "x", Type::kDouble);
  if (parts.matrix_class == kDenseClass) return has_length(parts.values, parts.size());
  // One whose diagonal is all ones keeps no values.
  if (parts.matrix_class == kDiagonalClass)
    return parts.rows == parts.columns && has_length(parts.values, parts.rows);
  parts.column_starts = slot_item(object, "p", Type::kInteger);
  parts.row_numbers = slot_item(object, "i", Type::kInteger);
  return parts.is_sparse() && parts.values != nullptr && parts.values->shape.length > 0 &&
         has_length(parts.row_numbers, parts.values->shape.length) &&
         has_length(parts.column_starts, std::size_t{1} + parts.columns);
}

}  // namespace

std::string_view matrix_class_of(SEXP value) {
  if (Rf_isS4(value) == FALSE) return {};
  SEXP name = Rf_getAttrib(value, R_ClassSymbol);
  SEXP package = slot(name, "package");
  const bool is_matrixs = is_one_string(name) && is_one_string(package) &&
                          std::string_view(CHAR(STRING_ELT(package, 0))) == kPackage;
  return is_matrixs ? CHAR(STRING_ELT(name, 0)) : "";
}

std::size_t stored_entries(SEXP value) {
  return std::max(Rf_xlength(slot(value, "x")), Rf_xlength(slot(value, "i")));
}

MatrixParts MatrixParts::flipped() const {
  MatrixParts other = *this;
  std::swap(other.rows, other.columns);
  std::swap(other.row_names, other.column_names);
  return other;
}

std::optional<MatrixParts> parts_of(const Item& x) {
  if (x->is_data) return plain_parts(x);
  MatrixParts parts{matrix_class_of(x->r)};
  if (parts.matrix_class.empty()) return std::nullopt;
  SEXP dim = slot(x->r, "Dim");
  SEXP dimnames = slot(x->r, "Dimnames");
  if (TYPEOF(dim) != INTSXP || XLENGTH(dim) != 2 || TYPEOF(dimnames) != VECSXP ||
      XLENGTH(dimnames) != 2 || !has_untitled_axes(dimnames)) {
    return std::nullopt;
  }
  parts.rows = INTEGER_ELT(dim, 0);
  parts.columns = INTEGER_ELT(dim, 1);
  parts.row_names = Root(VECTOR_ELT(dimnames, 0));
  parts.column_names = Root(VECTOR_ELT(dimnames, 1));
  const bool fits = parts.rows > 0 && parts.columns > 0 &&
                    are_names_for(parts.row_names, parts.rows) &&
                    are_names_for(parts.column_names, parts.columns) && read_entries(x->r, parts);
  return fits ? std::optional(parts) : std::nullopt;
}

Item matrix_object(const MatrixParts& parts) {
  const Protected object(call_r("cudr", "new_matrix_object", {Root(r_string(parts.matrix_class))}));
  const auto set = [&](const char* name, SEXP value) {
    const Protected kept(value);
    call_safely([&] { return R_do_slot_assign(object, Rf_install(name), value); });
  };
  const Protected dim(new_vector(INTSXP, 2));
  SET_INTEGER_ELT(dim, 0, parts.rows);
  SET_INTEGER_ELT(dim, 1, parts.columns);
  set("Dim", dim);
  const Protected dimnames(new_vector(VECSXP, 2));
  SET_VECTOR_ELT(dimnames, 0, parts.row_names);
  SET_VECTOR_ELT(dimnames, 1, parts.column_names);
  set("Dimnames", dimnames);
  set("x", expose(parts.values));
  if (parts.is_sparse()) {
    set("p", expose(parts.column_starts));
    set("i", expose(parts.row_numbers));
  }
  return from_r(object);
}

Item plain_matrix(const MatrixParts& parts) {
  Item matrix = from_array(to_array(parts.values));
  matrix->is_borrowed = true;
  matrix->shape = Shape::with_dim({parts.rows, parts.columns});
  set_labels(*matrix, 0, parts.row_names);
  set_labels(*matrix, 1, parts.column_names);
  return matrix;
}

}  // namespace cudr::compiler
