#pragma once

#include "classify/plan.h"

namespace cudr::gen {

// What changed between two summaries, and what is not bound.
std::string report(const std::string& title, const Plan& plan, const std::string& old_summary,
                   const std::string& new_summary);

}  // namespace cudr::gen
