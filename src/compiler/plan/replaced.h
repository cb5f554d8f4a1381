// A vector with some of its elements replaced, as a pending value. Each element of it asks whether
// it is among those assigned, so it fuses like arithmetic, and may read the old vector anywhere.
#pragma once

#include "compiler/plan/runs.h"

namespace cudr::compiler {

// What is assigned along one axis: the positions of a run, or those where a mask is TRUE. With a
// mask, the value is one number, or has an element for each of the mask's.
struct Span {
  Run run{};
  Item mask{};
};

// `call` is the assignment, and gives x and the code. Null if the device cannot do it.
Item replaced(const Call& call, const std::vector<Span>& spans, const Item& value);

// A vector's type after an assignment to it.
Type type_after(Type vector, Type value);

}  // namespace cudr::compiler
