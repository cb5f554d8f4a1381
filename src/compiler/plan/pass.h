// One kernel over the operands of a call, with the pending work beneath them fused in.
#pragma once

#include "compiler/plan/call_graph.h"
#include "compiler/plan/launch.h"

namespace cudr::compiler {

class Pass {
 public:
  // First computes the operands that are not to be fused. If the kernel runs over `length`
  // positions, it also stores the values of that length that later work is expected to need.
  Pass(Call call, double seed, WarningTime time, std::size_t length = 0);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  // `job` gets the call's operands. False if it is refused.
  bool translate(std::string_view purpose, CallGraph::Job job);
  // The same, for a job that the plan has examined.
  void require(std::string_view purpose, CallGraph::Job job);
  const Variant& variant() const { return *variant_; }

  // `prepare` sees the launch before it runs.
  Launch run(FunctionRef<void(Launch&)> prepare = [](Launch&) {});

 private:
  Call call_;
  WarningTime time_;
  std::shared_ptr<Variant> variant_;

 public:
  CallGraph graph;
};

// A call that is never lowered, for a job over several values.
Call bundle_of(Items items, SEXP code);

// Whether a summary is pending anywhere beneath the call.
bool awaits_summary(const Call& call);
// A summary cannot be fused into the work that reads it.
void compute_summaries_beneath(const Call& call);

// For a value that is being computed though a kernel has fused it before. When its code runs again,
// the first kernel will store it.
void note_second_use(const Object& pending);

WarningTime time_for(const Pending& pending);

}  // namespace cudr::compiler
