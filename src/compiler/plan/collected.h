// The results that a kernel has kept apart, as the list that lapply() gives.
#pragma once

#include "compiler/plan/launch.h"

namespace cudr::compiler {

// Whether R might give a result an attribute of one of the kernel's inputs, which it does not
// follow.
bool may_lose_attributes(const Collected& form, const Resolver& resolver, std::size_t count);

SEXP collected_results(const Collected& form, const Launch& launch, const Kernel& kernel,
                       const Resolver& resolver, std::size_t count);

// The variable `name` of the frame after the kernel's replays of it. Nothing else changes.
SEXP replayed(const std::string& name, const Launch& launch, const Kernel& kernel,
              const Resolver& resolver, SEXP frame);

}  // namespace cudr::compiler
