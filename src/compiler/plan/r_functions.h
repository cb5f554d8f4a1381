// R's functions: finding them, and matching them with the rows of the table.
#pragma once

#include "compiler/syntax/reader.h"
#include "compiler/translate/builtin.h"

namespace cudr::compiler {

SEXP cudr_namespace();
// Whether it is the namespace of one of R's own packages.
bool is_standard_environment(SEXP environment);
// Whether it is a closure from such a namespace.
bool is_standard_closure(SEXP function);
SEXP symbol_named(const std::string& name);
// Code that evaluates to `value`.
SEXP quoted(SEXP value);

// Raises an error as R's own functions do.
void stop_in_r(const std::string& message, SEXP call);

// Null for a function that has no row.
const Builtin* row_of(SEXP function);
// Whether a call of the row's `function` on plain vectors could reach a method that is not R's own.
bool has_users_method(const Builtin& row, SEXP function, SEXP environment);
// The S3 method that R would find for that class, or null.
SEXP s3_method(const std::string& generic, const std::string& r_class, SEXP environment);
SEXP function_of(const Builtin& row);
SEXP macro_of(const Builtin& row);
SEXP internal_function(const char* name);

// The function that gpu_function() was given, if `function` came from there.
SEXP original_of(SEXP function);

}  // namespace cudr::compiler
