// Looking at R's variables and fields before R itself would, without doing what R might never do.
#pragma once

#include "compiler/syntax/reader.h"

namespace cudr::compiler {

// The environment in which R would find the symbol, or null.
SEXP home_of(SEXP symbol, SEXP environment);

enum class Reading : unsigned char {
  kHarmless,
  kMissing,     // an argument that was left out and has no default
  kHasEffects,  // an active binding, or an argument whose code prints, signals or assigns
};
Reading reading_of(SEXP symbol, SEXP home);

void define_variable(SEXP symbol, SEXP value, SEXP environment);

// substitute(): the code of a promise, or the value of any other variable of a function.
SEXP code_or_value(SEXP symbol, SEXP frame);
// Whether a function's variable is an array, or an argument whose code has or makes one. It forces
// no promise.
bool seems_to_be_array(SEXP symbol, SEXP frame);
// Whether the code calls one of cudr's functions by name.
bool calls_cudr(SEXP code);

// What a symbol stands for when it is called. If there is nothing, the first raises R's error and
// the second gives null.
SEXP function_named(SEXP symbol, SEXP environment);
SEXP function_if_any(SEXP symbol, SEXP environment);

// Empty if `whole$name`, or the same by `[[` or `[`, is a plain field that can be read once for
// all iterations.
std::string why_not_plain_field(SEXP whole, SEXP accessor, const std::string& name,
                                SEXP environment);
// Empty if frame[i, name] is frame[[name]][i].
std::string why_not_plain_column(SEXP frame, const std::string& name);

}  // namespace cudr::compiler
