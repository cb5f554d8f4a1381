// Structs, unions and arrays that are passed by value, and lists of them.
#include "module/arguments/arguments.h"
#include "module/arguments/fields.h"

namespace cudr {
namespace {

using Kind = CType::Kind;

// One element of a list or an atomic vector, with its class.
SEXP element_at(SEXP vector, R_xlen_t index) {
  if (TYPEOF(vector) == VECSXP) return VECTOR_ELT(vector, index);
  if (TYPEOF(vector) == REALSXP && Rf_isObject(vector) == FALSE) {
    return Rf_ScalarReal(REAL_ELT(vector, index));
  }
  return call_r("base", "[", {vector, Protected(Rf_ScalarReal(static_cast<double>(index + 1)))});
}

}  // namespace

void PackedArguments::put_record(const CType& type, SEXP value, char* target,
                                 const Argument& where) {
  RecordFields unfilled(type);
  const std::vector<RecordField>& fields = unfilled.all();
  const R_xlen_t count = Rf_isVector(value) == TRUE ? XLENGTH(value) : -1;
  const Protected names(count > 0 ? Rf_getAttrib(value, R_NamesSymbol) : R_NilValue);
  // A struct that only wraps an array, as cuda::std::array does, takes the array's values.
  if (count > 0 && names == R_NilValue && fields.size() == 1 &&
      fields[0].member->type.kind == Kind::kArray) {
    return put_field(*fields[0].member, value, target + fields[0].base, where);
  }
  // A double2 takes a complex number, as a pointer to one takes a complex vector.
  if (count == 1 && TYPEOF(value) == CPLXSXP && names == R_NilValue && fields.size() == 2 &&
      uniform_number(type)) {
    const Rcomplex z = COMPLEX_ELT(value, 0);
    for (const std::size_t k : {0, 1}) {
      put_field(*fields[k].member, Protected(Rf_ScalarReal(k == 0 ? z.r : z.i)),
                target + fields[k].base, where.field(fields[k].member->name.c_str()));
    }
    return;
  }
  // c(1, 2) is clear enough for a float2.
  const bool in_order = names == R_NilValue && Rf_isVectorAtomic(value) == TRUE &&
                        static_cast<std::size_t>(count) == fields.size() && uniform_number(type);
  if (count != 0 && names == R_NilValue && !in_order) {
    reject(where, concat("a named list for ", type.spelling, ", with fields ", unfilled.names()),
           value);
  }
  for (R_xlen_t i = 0; i < count; ++i) {
    const RecordField& field =
        in_order ? fields[i] : unfilled.take(utf8(STRING_ELT(names, i)), where);
    const Argument place = where.field(field.member->name.c_str());
    put_field(*field.member, Protected(element_at(value, i)), target + field.base, place);
  }
}

void PackedArguments::put_field(const Member& field, SEXP value, char* target,
                                const Argument& where) {
  target += field.offset;
  if (field.bit_size == 0) return put(field.type, value, target, where);
  const std::uint64_t all_ones = ~std::uint64_t{0} >> (64 - field.bit_size);
  const bool is_signed = field.type.kind == Kind::kSigned;
  const std::uint64_t bits =
      as_integer_bits(value, where, is_signed ? -static_cast<std::int64_t>(all_ones / 2) - 1 : 0,
                      is_signed ? all_ones / 2 : all_ones);
  for (unsigned i = 0; i < field.bit_size; ++i) {
    const unsigned at = field.bit_shift + i;
    target[at / 8] = static_cast<char>(target[at / 8] | (bits >> i & 1) << at % 8);
  }
}

// A list has one value for each element. A vector has every innermost element in memory order, so
// a matrix for a[2][3] is 3 by 2.
void PackedArguments::put_array(const CType& type, SEXP value, char* target,
                                const Argument& where) {
  const CType* element = &type;
  std::vector<int> dim;
  do {
    const std::uint64_t size = element->target().size;
    dim.insert(dim.begin(), static_cast<int>(size == 0 ? 0 : element->size / size));
    element = &element->target();
  } while (element->kind == Kind::kArray && TYPEOF(value) != VECSXP);
  const auto count = static_cast<R_xlen_t>(element->size == 0 ? 0 : type.size / element->size);
  if (Rf_isVector(value) == FALSE || XLENGTH(value) != count) {
    reject(where,
           concat(count, count == 1 ? " value" : " values", ", to fill the whole ", type.spelling),
           value);
  }
  SEXP given = Rf_getAttrib(value, R_DimSymbol);
  if (given != R_NilValue && dim.size() > 1 &&
      dim != std::vector<int>(INTEGER(given), INTEGER(given) + XLENGTH(given))) {
    fail(kArgumentError, "`", where.text(), "` is ", type.spelling,
         ", whose last index runs fastest, so its dim must be the reverse. t() or aperm() does "
         "that.");
  }
  for (R_xlen_t i = 0; i < count; ++i) {
    put(*element, Protected(element_at(value, i)), target + i * element->size, where.element(i));
  }
}

SEXP PackedArguments::list_bytes(const CType& element, SEXP list, const Argument& where) {
  const bool is_one = element.is_record() && Rf_getAttrib(list, R_NamesSymbol) != R_NilValue;
  const R_xlen_t count = is_one ? 1 : XLENGTH(list);
  const Protected bytes(r_raw(std::string(count * element.size, '\0')));
  auto* target = reinterpret_cast<char*>(RAW(bytes));
  for (R_xlen_t i = 0; i < count; ++i) {
    put(element, is_one ? list : VECTOR_ELT(list, i), target + i * element.size,
        is_one ? where : where.element(i));
  }
  return bytes;
}

}  // namespace cudr
