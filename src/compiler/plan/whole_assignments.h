// `[<-` outside loops.
#pragma once

#include "compiler/plan/mask_checks.h"

namespace cudr::compiler {

// The call's items are x, the subscripts and the value, which may be unsettled. With
// `may_overwrite`, nothing in R needs x's values any more. With `checks`, an error may be raised
// later. Null if R has to do it.
Item assign_elements(Call& call, bool may_overwrite, FunctionRef<MaskChecks*()> checks);

}  // namespace cudr::compiler
