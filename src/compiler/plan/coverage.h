// Where the device takes each row of the table. tools/function-list writes the help's list from it.
#pragma once

#include "compiler/translate/builtin.h"

namespace cudr::compiler {

// Whether offer() has any way to run the row on whole vectors.
bool has_rule_outside_loops(const Builtin& row);

}  // namespace cudr::compiler
