// What R/array.R, R/array-shape.R and R/array-print.R call.
#include <cudr/guard.h>

#include <climits>

#include "array/r_vector.h"
#include "array/transfer.h"

namespace cudr {
namespace {

SEXP array_from(SEXP x, SEXP type_name, SEXP memory) {
  std::optional<ElementType> type;
  if (type_name != R_NilValue) type = as_element_type(type_name, "type");
  const MemoryKind kind = as_memory_kind(memory, "memory");
  const Array* source = find_array(x, "x");
  Stream& stream = current_stream();
  if (source == nullptr) return wrap_array(upload(x, type, stream, "x", kind));
  return wrap_array(cast(*source, type.value_or(source->element_type()), stream, "x", kind));
}
CUDR_EXPORT(array_from);

ArrayPtr allocate(SEXP dim, SEXP type_name, SEXP memory) {
  Shape shape = as_shape(dim, "dim");
  const ElementType type = as_element_type(type_name, "type");
  const MemoryKind kind = as_memory_kind(memory, "memory");
  return Array::create(current_stream(), type, std::move(shape), kind);
}

SEXP array_empty(SEXP dim, SEXP type, SEXP memory) {
  return wrap_array(allocate(dim, type, memory));
}
CUDR_EXPORT(array_empty);

SEXP array_zeros(SEXP dim, SEXP type, SEXP memory) {
  const ArrayPtr array = allocate(dim, type, memory);
  fill_with_zeros(*array, current_stream());
  return wrap_array(array);
}
CUDR_EXPORT(array_zeros);

SEXP array_read(SEXP x, SEXP raw) {
  const Array& array = as_array(x, "x");
  if (!as_bool(raw, "raw")) return download(array, "x");
  array.require_usable();
  const Protected bytes(new_r_vector(ElementType::kUint8, array.bytes()));
  download_bytes(array, RAW(bytes));
  return bytes;
}
CUDR_EXPORT(array_read);

SEXP array_view(SEXP x, SEXP from, SEXP to) {
  const Array& array = as_array(x, "x");
  array.require_usable();
  const std::size_t first = as_integer<std::size_t>(from, "from", 1, array.length() + 1) - 1;
  const auto end = as_integer<std::size_t>(to, "to", first, array.length());
  return wrap_array(array.view(first, end - first));
}
CUDR_EXPORT(array_view);

// A finalizer may get here after the collector has freed the array.
void array_free(SEXP x) {
  if (!is_collected(x)) as_array(x, "x").allocation().free();
}
CUDR_EXPORT(array_free);

SEXP array_type(SEXP x) { return r_string(element_name(layout_of(x, "x").type)); }
CUDR_EXPORT(array_type);

SEXP array_length(SEXP x) {
  const std::size_t length = layout_of(x, "x").shape.length;
  return length <= INT_MAX ? r_number(static_cast<int>(length)) : r_number(length);
}
CUDR_EXPORT(array_length);

SEXP array_dim(SEXP x) {
  const Shape shape = layout_of(x, "x").shape;
  return shape.dim.empty() ? R_NilValue : r_integers(shape.dim);
}
CUDR_EXPORT(array_dim);

SEXP array_dimnames(SEXP x) { return layout_of(x, "x").shape.dimnames; }
CUDR_EXPORT(array_dimnames);

SEXP array_names(SEXP x) {
  const Shape shape = layout_of(x, "x").shape;
  const bool from_dimnames = shape.dim.size() == 1 && shape.dimnames.get() != R_NilValue;
  return from_dimnames ? VECTOR_ELT(shape.dimnames, 0) : shape.names.get();
}
CUDR_EXPORT(array_names);

// `attribute` is dim, dimnames or names, and R checks its value.
SEXP array_reshape(SEXP x, SEXP attribute, SEXP value) {
  const Array& array = as_array(x, "x");
  const Protected positions(
      position_vector(attribute == R_DimSymbol ? Shape(array.length()) : array.shape()));
  const bool unnames = attribute == R_NamesSymbol && value == R_NilValue;
  if (unnames && array.shape().dim.size() == 1) attribute = R_DimNamesSymbol;
  call_safely([&] { return Rf_setAttrib(positions, attribute, value); });
  return wrap_array(array.seen_as(array.element_type(), Shape::of(positions)));
}
CUDR_EXPORT(array_reshape);

// Printing a workspace should get past an array whose values are gone.
SEXP array_header(SEXP x) {
  std::string problem;
  bool has_values = false;
  try {
    const Array& array = as_array(x, "x");
    if (!array.allocation().freed()) {
      array.require_usable();
      has_values = true;
    }
  } catch (const Error& error) {
    if (handle_pointer(x) == nullptr) throw;
    problem = concat(" ", error.what());
  }
  return ListBuilder()
      .add("text", r_string(describe_handle(x) + problem))
      .add("has_values", r_number(has_values))
      .list();
}
CUDR_EXPORT(array_header);

}  // namespace
}  // namespace cudr
