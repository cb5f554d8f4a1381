// `[<-` outside loops.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

// The call's items are x, the subscripts and the value, which may be unsettled. With
// `may_overwrite`, nothing in R needs x's values any more. Null if R has to do it.
Item assign_elements(Call& call, bool may_overwrite);

}  // namespace cudr::compiler
