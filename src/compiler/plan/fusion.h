// Functions of the table applied outside loops. Most only note what is to be done; a whole chain
// becomes one kernel when a summary ends it or its value is needed.
#pragma once

#include "compiler/plan/compute.h"
#include "compiler/plan/pending.h"

namespace cudr::compiler {

// What came of offering a call to the device. Without a result, R is to make the call.
struct Offer {
  enum class Left : unsigned char {
    kUndecided,   // a whole-array rule leaves the call to the row
    kAsTrivial,   // it takes R no time
    kByChoice,    // R is the quicker
    kForLibrary,  // R stands in for one of NVIDIA's libraries
    kUnable,
  };

  Offer(Item result = nullptr) : result(std::move(result)) {}
  Offer(std::nullptr_t) {}
  Offer(Left left, std::string why = "") : left(left), why(std::move(why)) {}

  bool is_decided() const { return result != nullptr || left != Left::kUndecided; }

  Item result;
  Left left = Left::kUndecided;
  std::string why;
};

// `why` is a reason and a remedy.
inline Offer unable(std::string why) { return {Offer::Left::kUnable, std::move(why)}; }
// For R's own vectors, which are only to be moved around.
Offer only_moved();

Offer offer(const Call& call);
// The same, where the operands and the result may be unsettled.
Offer offer_unsettled(const Call& call);
// The part of offer() that uses the row's own lowering.
Offer offer_fused(const Call& call);
// Whether offer() has any way to run the row on whole vectors.
bool has_rule_outside_loops(const Builtin& row);

// The call with the function that a string given for `FUN` names, where the user wrote it. None if
// there is no such function.
std::optional<Call> with_named_function(Call call, const std::vector<Branch>& formals);

// On the device if it can be, and otherwise in R.
Item apply(Call call);
// apply("*", {x, y}); `tags` are the names of the arguments.
Item apply(std::string_view name, Items items, std::vector<std::string> tags = {});
// The row's R function on the arguments' values.
SEXP call_in_r(const Call& call);
// What R made of float32 data, as float32 data again.
Item in_precision_of(const Call& call, Item result);

// Adds a step to the journal, if one is being kept.
void note_call(const Call& call, const char* where, const std::string& why);

// A rule that offer() tries first, for work that is not a function of one position: sorting, say.
// Rules exist only where kernels can be launched.
struct WholeArrayRule {
  const char* name;
  Offer (*rule)(const Call&);
};
// The name of the rule for every row that has a `whole_definition`.
inline constexpr const char* kDefinedWhole = "(defined)";
// The name of the rule for a call that the device has otherwise refused.
inline constexpr const char* kLastResort = "last resort";
struct WholeArrayRules {
  WholeArrayRules(std::initializer_list<WholeArrayRule> rules);
};

// Whether it is dist() of so many points that the result is large.
bool has_many_pairs(const Call& call);

}  // namespace cudr::compiler
