// Prints a kernel as CUDA C++.
#pragma once

#include "compiler/ir/dependence.h"

namespace cudr::compiler {

// What the launch passes for one parameter of the kernel.
struct Parameter {
  enum class Kind : unsigned char {
    kReport,
    kValue,    // `value`, computed by the host
    kStorage,  // an address; for shared memory, an offset; for a log, a cudr::Log
    kBlockShadow,
    kThreadShadow,
    kMarks,  // of the elements of `storage` that increments have made NA
    kPartials,
    kSeed,
    kKept,       // the memory in which threads pause
    kMailboxes,  // of a cudr::GridTeam
    kBudget,     // of each thread for one slice
  };
  Kind kind;
  Expr value{};
  const Storage* storage = nullptr;
};

struct Source {
  std::string text;
  std::string name;
  std::vector<Parameter> parameters;
  // The program's own choice, unless the launch's atomics or checks rule that out.
  Program::Grid grid = Program::Grid::kStrided;
  int kept_words = 0;  // by each thread that pauses
  bool may_fail = false;
  bool may_warn = false;
};

// `care` is from analyse_dependence().
Source print_kernel(const Kernel& kernel, const Cares& care);

}  // namespace cudr::compiler
