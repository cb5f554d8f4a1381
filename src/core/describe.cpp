// R values in a few words, for messages.
#include <cudr/handle.h>

namespace cudr {
namespace {

std::string describe_scalar(SEXP value) {
  switch (TYPEOF(value)) {
    case LGLSXP: {
      const int flag = LOGICAL_ELT(value, 0);
      return flag == NA_LOGICAL ? "NA" : flag != 0 ? "TRUE" : "FALSE";
    }
    case INTSXP:
      return INTEGER_ELT(value, 0) == NA_INTEGER ? "NA" : concat(INTEGER_ELT(value, 0));
    case REALSXP:
      return R_IsNA(REAL_ELT(value, 0)) != 0 ? "NA" : format_exact(REAL_ELT(value, 0));
    case STRSXP: {
      constexpr int kLongest = 60;
      SEXP text = STRING_ELT(value, 0);
      if (text == NA_STRING) return "NA";
      if (Rf_length(text) > kLongest) return concat("a string of ", Rf_length(text), " bytes");
      return concat('"', utf8(text), '"');
    }
    default:
      return "";
  }
}

}  // namespace

std::string describe(SEXP value) {
  if (value == R_NilValue) return "NULL";
  if (SEXP pointer = handle_pointer(value)) return describe_handle(pointer);
  if (Rf_isFunction(value)) return "a function";
  if (is_integer64(value) && Rf_xlength(value) == 1) {
    const std::optional<WholeNumber> number = whole_number_at(value, 0);
    return number ? concat(number->negative ? "-" : "", number->magnitude) : "NA";
  }
  SEXP classes = Rf_getAttrib(value, R_ClassSymbol);
  if (Rf_xlength(classes) > 0) {
    return concat("an object of class \"", utf8(STRING_ELT(classes, 0)), '"');
  }
  const std::string type = Rf_type2char(TYPEOF(value));
  if (!Rf_isVector(value)) return concat("an object of type \"", type, '"');
  const std::string scalar = Rf_xlength(value) == 1 ? describe_scalar(value) : "";
  if (!scalar.empty()) return scalar;
  return concat(type[0] == 'i' || type[0] == 'e' ? "an " : "a ", type,
                TYPEOF(value) == VECSXP ? "" : " vector", " of length ", Rf_xlength(value));
}

}  // namespace cudr
