// The passes between a translated loop and its printing. Each rewrites the kernel's Program. What
// one assumes of the inputs becomes a guard.
#pragma once

#include "compiler/ir/builder.h"

namespace cudr::compiler {

// Runs those below, in order. `resident_threads` are as many as fill the device.
void optimize(Builder& builder, double resident_threads);

// Unrolls short loops, folds constants, computes each value and makes each check once, and leaves
// to the host what all threads would compute alike.
void simplify(Kernel& kernel);

// Drops what nothing reads.
void prune(Kernel& kernel);

// Gives each iteration a warp or a block, if they are too few for the device and have long loops
// that threads can share.
void share_iterations(Builder& builder, double resident_threads);

// If the kernel may run for long, chooses the loops in which it can pause.
void plan_pauses(Builder& builder, double resident_threads);

// Decides how the grid's threads take the iterations.
void choose_grid(Builder& builder);

// Computes positions and counters in 32 bits, where the inputs' sizes allow.
void narrow(Builder& builder);

// Writes the code with which a thread pauses, and goes on in the next launch.
void write_pauses(Kernel& kernel);

}  // namespace cudr::compiler
