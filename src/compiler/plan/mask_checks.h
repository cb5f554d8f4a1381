// R refuses `x[mask] <- v` if the mask has an NA and `v` is longer than 1. Within a serial loop the
// device looks for that while R goes on, and the error is raised before anything else can be seen.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

class MaskChecks {
 public:
  // For an assignment `code` whose value has an element for each that the mask chooses.
  void queue(const Item& mask, SEXP code);

  // Both raise the first error. The first looks only at kernels that have ended, and never waits.
  void poll();
  void settle();

 private:
  // The device writes here the number of the first check that fails. It is in the host's memory.
  ArrayPtr verdict_;
  // The checks of one assignment share a number. Lower ones are of earlier loops.
  double first_number_ = 0;
  std::vector<Root> assignments_;
};

}  // namespace cudr::compiler
