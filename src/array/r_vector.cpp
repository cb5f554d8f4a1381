#include "array/r_vector.h"

#include <cudr/platform.h>

#include <cstring>
#include <vector>

namespace cudr {
namespace {

[[noreturn]] void refuse(const Argument& where, const std::string& what, const char* advice) {
  fail(kArgumentError, "`", where.text(), "` is ", what,
       ", but a device holds only numbers and logical values.", advice);
}

// R's own convention: dates, times and factors say that they are not numeric.
void check_is_numeric(SEXP object, const Argument& where) {
  if (Rf_inherits(object, "factor") == TRUE) {
    refuse(where, "a factor", " as.integer() gives its codes.");
  }
  if (Rf_asLogical(call_r("base", "is.numeric", {object})) != TRUE) {
    refuse(where, describe(object), " Convert it with as.numeric().");
  }
}

}  // namespace

ElementType as_element_type(SEXP name, const Argument& where) {
  if (TYPEOF(name) == STRSXP && Rf_xlength(name) == 1) {
    if (const auto type = find_element_type(CHAR(STRING_ELT(name, 0)))) return *type;
  }
  std::vector<std::string> names;
  for (const ElementInfo& info : kElementTypes) names.push_back(concat('"', info.name, '"'));
  reject(where, "one of " + join(names, ", "), name);
}

ElementType r_element_type(SEXP vector, const Argument& where) {
  switch (TYPEOF(vector)) {
    case REALSXP:
    case INTSXP:
      if (Rf_isObject(vector) == TRUE) {
        if (is_integer64(vector)) return ElementType::kInt64;
        check_is_numeric(vector, where);
      }
      return TYPEOF(vector) == REALSXP ? ElementType::kFloat64 : ElementType::kInt32;
    case LGLSXP:
      return ElementType::kLogical;
    case CPLXSXP:
      return ElementType::kComplex128;
    case RAWSXP:
      return ElementType::kUint8;
    case STRSXP:
      refuse(where, "a character vector", "");
    case VECSXP:
      refuse(where, Rf_isObject(vector) == TRUE ? describe(vector) : "a list", "");
    default:
      refuse(where, describe(vector), "");
  }
}

void convert_scalar(SEXP value, ElementType type, void* target, const Argument& where) {
  if (Rf_isVectorAtomic(value) == FALSE || Rf_xlength(value) != 1) {
    reject(where, "one number", value);
  }
  const ElementType from = r_element_type(value, where);
  AnyElement spare;
  AnyElement converted;
  const void* element = readable_elements(value, 0, 1, &spare);
  if (!codec::store(type, &converted, 0, codec::load(from, element, 0))) {
    throw Error({"cudr_range_error", kArgumentError},
                concat("`", where.text(), "` is ", format_element(from, element), ", but ",
                       element_name(type), " holds ", describe_range(type), "."));
  }
  std::memcpy(target, &converted, element_size(type));
}

SEXPTYPE r_type_of(ElementType layout) {
  switch (layout) {
    case ElementType::kInt32:
      return INTSXP;
    case ElementType::kLogical:
      return LGLSXP;
    case ElementType::kComplex128:
      return CPLXSXP;
    case ElementType::kUint8:
      return RAWSXP;
    default:
      return REALSXP;
  }
}

SEXP new_r_vector(ElementType layout, std::size_t length) {
  const auto size = static_cast<R_xlen_t>(length);
  SEXP vector =
      layout == ElementType::kInt64 ? new_integer64(size) : new_vector(r_type_of(layout), size);
  constexpr std::size_t kWorthHugePages = std::size_t{4} << 20;
  const std::size_t bytes = length * element_size(layout);
  if (bytes >= kWorthHugePages) platform::advise_huge_pages(writable_elements(vector), bytes);
  return vector;
}

void* writable_elements(SEXP vector) { return const_cast<void*>(DATAPTR_RO(vector)); }

const void* readable_elements(SEXP vector, std::size_t first, std::size_t count, void* spare) {
  const int type = TYPEOF(vector);
  if (const auto* memory = static_cast<const char*>(DATAPTR_OR_NULL(vector))) {
    return memory + first * (type == RAWSXP ? 1 : type == REALSXP ? 8 : type == CPLXSXP ? 16 : 4);
  }
  const auto from = static_cast<R_xlen_t>(first);
  const auto size = static_cast<R_xlen_t>(count);
  call_safely([&] {
    if (type == REALSXP) REAL_GET_REGION(vector, from, size, static_cast<double*>(spare));
    if (type == INTSXP) INTEGER_GET_REGION(vector, from, size, static_cast<int*>(spare));
    if (type == LGLSXP) LOGICAL_GET_REGION(vector, from, size, static_cast<int*>(spare));
    if (type == CPLXSXP) COMPLEX_GET_REGION(vector, from, size, static_cast<Rcomplex*>(spare));
    if (type == RAWSXP) RAW_GET_REGION(vector, from, size, static_cast<Rbyte*>(spare));
    return R_NilValue;
  });
  return spare;
}

void fail_to_convert(const Argument& where, std::size_t index, ElementType from,
                     const void* element, ElementType to, std::string_view advice) {
  throw Error(
      {"cudr_range_error", kArgumentError},
      concat("Element ", index + 1, " of `", where.text(), "` is ", format_element(from, element),
             ", but ", element_name(to), " holds ", describe_range(to), ".", advice))
      .with("index", static_cast<double>(index + 1));
}

}  // namespace cudr
