// Calls that are the same in all iterations, which R makes once before each launch.
#pragma once

#include "compiler/translate/translator.h"

namespace cudr::compiler {

// The result of R's function `name`, as an input. Empty unless the arguments are short and known at
// the launch, or one of them is an input that the loop leaves alone.
std::optional<Value> hoisted(Translator& t, const std::string& name, const Values& arguments);

}  // namespace cudr::compiler
