// The translations of fused calls, kept by a key that spells out the calls.
#pragma once

#include "compiler/plan/variant.h"

namespace cudr::compiler {

// Empty at first, and again once it has long been out of use.
std::shared_ptr<Variants> variants_for(const std::string& key);

}  // namespace cudr::compiler
