// In sum(sapply(subjects, misfit)), the way back runs each turn again and needs nothing from its
// first run. That run can then be dropped, if the second one stores the results.
#pragma once

#include "compiler/ir/uses.h"

namespace cudr::compiler {

// Whether the loop's turns are long, and each only stores its own element of the vectors `changed`.
// They may then run in any order, and again.
bool only_collects(const Statement& loop, const Places& changed);

// Drops the loop over `counter` from `forward`, and gives what followed it, which is to run after
// `back`. If that might change a result, it leaves `forward` as it is and gives nothing.
Block postpone_after(Block& forward, const Variable& counter, const Places& collected,
                     const Block& back);

}  // namespace cudr::compiler
