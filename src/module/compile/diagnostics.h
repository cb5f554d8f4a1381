// Turns NVRTC's log into R's errors and warnings.
#pragma once

#include <cudr/error.h>

#include <string>

#include "module/compile/source.h"

namespace cudr {

inline constexpr const char* kCompileError = "cudr_compile_error";

// Has the fields `log` and, where the log gives a place, `file`, `line` and `source_line`.
// `instance` is the template instance that was asked for, if any.
Error compile_error(const Source& source, const std::string& log, const std::string& instance = "");

// The warnings about the user's own files; "" if there are none.
std::string user_warnings(const Source& source, const std::string& log);

// Counting from 1; "" if there is no such line.
std::string line_of(const SourceFile& file, int line);

int count_errors(const std::string& log);

}  // namespace cudr
