// Summaries outside loops. One whose result may stay on the device is put off, so that several can
// share a pass over their data.
#pragma once

#include "compiler/plan/variant.h"

namespace cudr::compiler {

// The tag of a last operand, a mask: elements where that is FALSE are left out.
inline constexpr const char* kWhere = "\1where";

// Translator::whole_summary(), for operands that may end in such a mask.
Value summarize(Translator& t, const Builtin& row, Values arguments);

// Whether R gives this summary one type, whatever the values.
bool has_fixed_type(const Builtin& summary, Type type, bool may_be_empty);

// Whether it is of one vector, with no option but `na.rm` and a mask.
bool is_plain_summary(const Call& call);
// Whether it leaves elements out.
bool may_be_empty(const Call& call);

// The result, in R.
Item summary_of(const Call& call, Type type);

// Gives a pending summary its array, and with it the others that can share its kernel.
void compute_summary(Object& first);

}  // namespace cudr::compiler
