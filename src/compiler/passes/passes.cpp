#include "compiler/passes/passes.h"

namespace cudr::compiler {

void optimize(Builder& builder, double resident_threads) {
  Kernel& kernel = builder.kernel();
  simplify(kernel);
  prune(kernel);
  share_iterations(builder, resident_threads);
  plan_pauses(builder, resident_threads);
  choose_grid(builder);
  narrow(builder);
  if (kernel.program.is_sliced) write_pauses(kernel);
}

}  // namespace cudr::compiler
