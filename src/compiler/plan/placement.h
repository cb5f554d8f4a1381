// Whether a loop that could be a grid had better run on the host, and how to say what became of it.
#pragma once

#include "compiler/ir/dependence.h"

namespace cudr::compiler {

double iterations_of(const Kernel& kernel, const Inputs& inputs);
bool has_care(const Verdict& verdict, Care care);

// Null, or why the host should run the loop and leave the device its body.
const char* reason_for_host(const Kernel& kernel, const Verdict& verdict, const Inputs& inputs);
// Whether its few iterations look like steps: one that is parallel only because it runs once, or
// one that leaves a vector among the `live` names.
bool looks_like_steps(const Kernel& kernel, const Inputs& inputs, const Names& live);

// "for (i in seq_along(x))"
std::string loop_title(const Node& loop);
std::string describe_grid(const Kernel& kernel, const Verdict& verdict, const Inputs& inputs);
std::string describe_conflict(const Node& loop, const Verdict& verdict);
// A refusal's reason, without its quotation and its advice.
std::string gist_of(const std::string& refusal);

}  // namespace cudr::compiler
