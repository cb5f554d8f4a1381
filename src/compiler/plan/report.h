// The memory through which kernels report, and what becomes of their reports in R.
#pragma once

#include "array/array.h"
#include "compiler/ir/kernel.h"

namespace cudr::compiler {

// One for each device.
class Reports {
 public:
  explicit Reports(Device& device);

  // For a kernel that the host waits for, and then calls collect().
  CUdeviceptr immediate(Stream& stream, bool counts);
  Report collect();
  // For a kernel that nothing waits for. What it reports is raised at a later wait.
  CUdeviceptr deferred() const { return deferred_->address(); }

 private:
  ArrayPtr immediate_;
  bool is_dirty_ = true;
  std::shared_ptr<Allocation> deferred_;
};

bool has_warned(const Report& report);

// Gives R's warnings, and then its error or the kernel's refusal. `code` is the call to blame for
// a fault that names none.
void raise_report(Report& report, const Kernel& kernel, SEXP code);

}  // namespace cudr::compiler
