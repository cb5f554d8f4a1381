// The memory through which kernels report, and what becomes of their reports in R.
#pragma once

#include "array/array.h"
#include "compiler/ir/kernel.h"
#include "compiler/plan/warnings.h"

namespace cudr::compiler {

// One for each device.
class Reports {
 public:
  explicit Reports(Device& device);

  // For a kernel that the host waits for, and then calls collect().
  CUdeviceptr immediate(Stream& stream, bool counts);
  Report collect();
  // Between two slices of that kernel.
  void forget_pauses(Stream& stream);
  // For a kernel that nothing waits for. What it reports is raised at a later wait.
  CUdeviceptr deferred(SEXP blamed);
  // For a kernel that nothing waits for, and whose reductions need a report in device memory. Its
  // warnings are raised by fetch_together().
  CUdeviceptr for_conclusion(Stream& stream, bool may_warn, SEXP blamed);
  // For a kernel whose report is of no interest.
  CUdeviceptr ignored() const { return ignored_->address(); }

 private:
  ArrayPtr immediate_;
  ArrayPtr ignored_;
  ArrayPtr concluded_;
  // A kernel that was stopped leaves its count of blocks behind.
  std::optional<std::uint64_t> stops_when_cleared_;
  bool is_dirty_ = true;
  std::shared_ptr<Allocation> deferred_;
};

// Downloads a few small arrays with one wait, and gives the warnings of the kernels that concluded.
struct Fetch {
  ArrayPtr source;
  void* target;
};
void fetch_together(std::vector<Fetch> fetches);
bool has_unread_conclusions();

bool has_warned(const Report& report);
// Clears each warning that it raises. Kernels may be setting others meanwhile.
void raise_each(Report& report, SEXP blamed, WarningTime time);

// Null if there was none.
const Fault* fault_in(const Report& report, const Kernel& kernel);

void raise_warnings(Report& report, const Kernel& kernel, SEXP blamed, WarningTime time);
// Raises R's error or the kernel's refusal, if there is one. `code` is the call to blame for a
// fault that names none.
void raise_fault(const Report& report, const Kernel& kernel, SEXP code);

}  // namespace cudr::compiler
