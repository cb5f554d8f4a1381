// The least that a call from R into C can cost.
#include <Rinternals.h>

SEXP empty_call(SEXP first, SEXP second) { return R_NilValue; }
