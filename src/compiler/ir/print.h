// Prints a kernel as CUDA C++.
#pragma once

#include "compiler/ir/kernel.h"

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
  };
  Kind kind;
  Expr value{};
  const Storage* storage = nullptr;
};

struct Source {
  std::string text;
  std::string name;
  std::vector<Parameter> parameters;
  // For x, y and z, which of the grid's counters runs along it.
  std::vector<int> axes;
  bool is_batched = false;  // each thread takes kBatch iterations at a time
  bool is_tiled = false;    // each thread takes kBatch neighbours along the last axis
  bool may_fail = false;
  bool may_warn = false;
};

// `care` is from analyse_dependence().
Source print_kernel(const Kernel& kernel, const std::string& care);

}  // namespace cudr::compiler
