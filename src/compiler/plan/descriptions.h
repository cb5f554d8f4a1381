// How to say what became of a loop.
#pragma once

#include "compiler/ir/dependence.h"

namespace cudr::compiler {

// "for (i in seq_along(x))"
std::string loop_title(const Node& loop);
std::string describe_grid(const Kernel& kernel, const Verdict& verdict, const Inputs& inputs);
std::string describe_conflict(const Node& loop, const Verdict& verdict);
// A refusal's reason, without its quotation and its advice.
std::string gist_of(const std::string& refusal);

}  // namespace cudr::compiler
