// Prints the loops by which threads take the grid's iterations, with the body within them.
#pragma once

#include "compiler/ir/print_statements.h"

namespace cudr::compiler {

void print_grid(Printer& out, const Kernel& kernel, Source& source);

}  // namespace cudr::compiler
