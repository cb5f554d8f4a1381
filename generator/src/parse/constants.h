#pragma once

#include <vector>

#include "model.h"
#include "text.h"

namespace cudr::gen {

// Adds to `header` those macros, each a name and then its tokens, that are integer expressions.
void add_constants(const std::vector<Strings>& macros, Header& header);

}  // namespace cudr::gen
