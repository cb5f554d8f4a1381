// Decides whether two iterations can touch one element. The test runs before each launch, on the
// launch's own sizes and scalars, so it needs no assumptions about them.
#pragma once

#include "compiler/ir/evaluate.h"

namespace cudr::compiler {

// How the kernel has to make an access: a set of these bits.
enum Care : unsigned char {
  kAtomic = 1,
  kCheckBlocks = 2,   // watch for another block at run time
  kCheckThreads = 4,  // watch for another thread of the block
  kTallied = 8,       // add to the block's own cudr::Tally
};

// One set for each of the kernel's accesses.
using Cares = std::vector<unsigned char>;

struct Verdict {
  Cares care;
  // Two accesses that keep the loop from running in parallel, if there are such.
  const Access* write = nullptr;
  const Access* other = nullptr;
};

bool has_care(const Verdict& verdict, Care care);

// `is_distinct` says that the outermost loop runs over whole numbers that are all different.
Verdict analyse_dependence(const Kernel& kernel, const Inputs& inputs, bool is_distinct = false);

}  // namespace cudr::compiler
