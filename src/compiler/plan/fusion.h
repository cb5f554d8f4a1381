// Functions of the table applied outside loops. Most only note what is to be done; a whole chain
// becomes one kernel when a summary ends it or its value is needed.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

// R makes a vector shorter than this sooner than a kernel is launched.
inline constexpr std::size_t kShortestLazy = 4096;

Item apply(Call call);
// apply("*", {x, y}); `tags` are the names of the arguments.
Item apply(std::string_view name, Items items, std::vector<std::string> tags = {});

// The parts of apply(): the row's own lowering or null, and R itself.
Item apply_fused(const Call& call);
Item apply_in_r(const Call& call);

// Adds a step to the journal, if one is being kept.
void note_call(const Call& call, const char* where, const char* why);
// The same for a call that R is to make, if that takes a download.
void note_download(const Call& call, const char* why);

// Gives a pending value its array.
void compute(Object& pending);

// For a value that is dropped: R would have warned whether or not it was used.
void give_up(const Item& item);

// compute(), by a kernel that `job` writes, given the value and `leaf`. Returns the job's second
// output, or null with nothing done if the value is not computed from `leaf`.
using SideJob = FunctionRef<void(Translator&, const Value& value, const Value& leaf)>;
ArrayPtr compute_with(Object& pending, const Item& leaf, char purpose, SideJob job);

// A rule that apply() tries first, for work that is not a function of one position: sorting, say.
// It may give null, to leave the call to the row. Rules exist only where kernels can be launched.
struct WholeArrayRule {
  const char* name;
  Item (*rule)(const Call&);
};
struct WholeArrayRules {
  WholeArrayRules(std::initializer_list<WholeArrayRule> rules);
};

// `[<-`, with the items x, the subscripts and the value. Null if R has to do it.
Item assign_elements(const Call& call);

}  // namespace cudr::compiler
