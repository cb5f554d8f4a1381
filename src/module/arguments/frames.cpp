#include "module/arguments/frames.h"

#include <algorithm>
#include <cstring>

#include "array/r_vector.h"
#include "module/arguments/element_types.h"
#include "module/arguments/fields.h"

namespace cudr {
namespace {

// Conversions need aligned elements with no gaps, so columns pass through a buffer of this many.
constexpr std::size_t kBatch = 4096;

struct Column {
  const char* name;
  std::size_t offset;
  ElementType type;
};

std::vector<Column> columns_of(const CType& record, SEXP frame, const Argument& where) {
  const Protected names(Rf_getAttrib(frame, R_NamesSymbol));
  RecordFields fields(record);
  if (Rf_xlength(names) != XLENGTH(frame)) {
    reject(where, "a data frame whose columns are named from " + fields.names(), frame);
  }
  std::vector<Column> columns;
  for (R_xlen_t i = 0; i < XLENGTH(frame); ++i) {
    const RecordField& field = fields.take(utf8(STRING_ELT(names, i)), where);
    const Member& member = *field.member;
    const std::optional<ElementType> type = element_type_of(member.type);
    if (!type || !member.type.members.empty() || member.bit_size != 0) {
      fail(kArgumentError, "`", where.field(member.name.c_str()).text(),
           "` is not a plain number, so a column cannot fill it. Give a list that has a named "
           "list for each struct.");
    }
    columns.push_back({member.name.c_str(), field.base + member.offset, *type});
  }
  return columns;
}

std::size_t count_rows(SEXP frame) { return Rf_asInteger(call_r("base", "nrow", {frame})); }

void copy_strided(char* to, std::size_t to_step, const char* from, std::size_t from_step,
                  std::size_t size, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) std::memcpy(to + i * to_step, from + i * from_step, size);
}

void convert_batch(ElementType from, const void* source, ElementType to, void* target,
                   std::size_t first, std::size_t count, const Argument& where) {
  const std::size_t done = convert_elements(from, source, to, target, count);
  if (done == count) return;
  fail_to_convert(where, first + done, from,
                  static_cast<const char*>(source) + done * element_size(from), to);
}

}  // namespace

SEXP frame_to_structs(const CType& record, SEXP frame, const Argument& where) {
  const std::size_t rows = count_rows(frame);
  const Protected structs(new_vector(RAWSXP, static_cast<R_xlen_t>(rows * record.size)));
  auto* bytes = reinterpret_cast<char*>(RAW(structs));
  std::fill_n(bytes, rows * record.size, '\0');
  std::vector<AnyElement> spare(kBatch), converted(kBatch);
  R_xlen_t index = 0;
  for (const Column& column : columns_of(record, frame, where)) {
    SEXP values = VECTOR_ELT(frame, index++);
    const Argument place = where.field(column.name);
    const ElementType from = r_element_type(values, place);
    if (static_cast<std::size_t>(XLENGTH(values)) != rows) reject(place, "one column", values);
    const std::size_t size = element_size(column.type);
    for (std::size_t first = 0; first < rows; first += kBatch) {
      const std::size_t count = std::min(kBatch, rows - first);
      convert_batch(from, readable_elements(values, first, count, spare.data()), column.type,
                    converted.data(), first, count, place);
      copy_strided(bytes + first * record.size + column.offset, record.size,
                   reinterpret_cast<const char*>(converted.data()), size, size, count);
    }
  }
  return structs;
}

SEXP frame_from_structs(const CType& record, SEXP frame, SEXP structs, const Argument& where) {
  const std::size_t rows = count_rows(frame);
  const auto* bytes = reinterpret_cast<const char*>(RAW(structs));
  const Protected result(call_safely([&] { return Rf_shallow_duplicate(frame); }));
  std::vector<AnyElement> gathered(kBatch);
  R_xlen_t index = 0;
  for (const Column& column : columns_of(record, frame, where)) {
    const ElementType layout = element_info(column.type).r_type;
    SEXP values = SET_VECTOR_ELT(result, index++, new_r_vector(layout, rows));
    const std::size_t size = element_size(column.type);
    for (std::size_t first = 0; first < rows; first += kBatch) {
      const std::size_t count = std::min(kBatch, rows - first);
      copy_strided(reinterpret_cast<char*>(gathered.data()), size,
                   bytes + first * record.size + column.offset, record.size, size, count);
      convert_batch(column.type, gathered.data(), layout,
                    static_cast<char*>(writable_elements(values)) + first * element_size(layout),
                    first, count, where.field(column.name));
    }
  }
  return result;
}

void refuse_fields_by_column(const CType& record, const Shape& shape, const Argument& where) {
  if (shape.dim.size() != 2 || shape.dim[0] < 2 || shape.dim[1] < 2 ||
      shape.dimnames.get() == R_NilValue) {
    return;
  }
  const RecordFields fields(record);
  const auto names_fields = [&](SEXP names) {
    for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) {
      if (fields.find(utf8(STRING_ELT(names, i))) == nullptr) return false;
    }
    return names != R_NilValue;
  };
  if (!names_fields(VECTOR_ELT(shape.dimnames, 1)) || names_fields(VECTOR_ELT(shape.dimnames, 0))) {
    return;
  }
  fail(kArgumentError, "`", where.text(), "` has a column for each field of ", record.spelling,
       ", but a matrix is stored by column and a struct's fields lie together. Give a data frame",
       uniform_number(record) == nullptr ? "." : ", or the matrix's transpose.");
}

}  // namespace cudr
