// Names and dimnames within a loop. A kernel knows no strings, so a name is a code that the host
// turns back into one, and the names along an axis are a vector of codes. Like any vector, that
// costs nothing unless it is stored, which happens only for what leaves the loop.
#pragma once

#include "compiler/translate/builtin.h"

namespace cudr::compiler {

// A code is tag * kTagUnit + source * kSourceUnit + position. Each part counts from 1, and is 0 if
// there is none. A tag is one of the kernel's, and a source is an axis of one of its inputs.
// With neither, the name is the number position - 1, written out.
inline constexpr double kSourceUnit = 0x1p32;
inline constexpr double kTagUnit = 0x1p44;
inline constexpr int kSourcesPerInput = 8;
inline int input_of_source(int source) { return (source - 1) / kSourcesPerInput; }
inline int axis_of_source(int source) { return (source - 1) % kSourcesPerInput; }
// In the place of an axis: the names that quantile() makes of the input's values.
inline constexpr int kPercentages = kSourcesPerInput - 1;
// Likewise, the levels of a factor.
inline constexpr int kLevels = kSourcesPerInput - 2;
// Stands for names that the kernel cannot follow. If one leaves the loop, R runs the loop instead.
inline constexpr double kUnknownLabel = -0x1p50;

// Whether x has names or dimnames.
bool is_labelled(const Value& x);
// x, with unknown names along each of its axes.
Value with_unknown_labels(Builder& builder, Value x);
Value unknown_labels(Builder& builder, const Expr& length);

// All the names along an axis of an input. Only such labels have a `lookup`.
Value input_labels(Builder& builder, int lookup, int axis, const Expr& length);
// Only such labels have `names`, which are these.
Value written_labels(Builder& builder, const std::vector<std::string>& names);
// What names(x) gives. Like the other functions here, it gives an absent value for none.
Value names_of(Builder& builder, const Value& x);
Value labels_along(const Value& x, std::size_t axis);
// The labels at `positions`, which count from 0.
Value labels_at(Builder& builder, const Value& labels, const Value& positions);
// What c() calls the elements of `parts`.
Value joined_labels(Builder& builder, const Values& parts);

// Sets the labels of x's axes.
Value with_labels(Value x, Values labels);
// Of `labels`, one for each of `extents`, those that drop() keeps.
Values dropped_labels(Builder& builder, const std::vector<Expr>& extents, const Values& labels);
// Whether both have the same labels, which are written out or are whole axes of inputs, and so mean
// the same anywhere.
bool have_fixed_labels(const Value& a, const Value& b);

// Labels `result` by its row's rule.
void pass_on_labels(Builder& builder, const Builtin& row, const Values& operands, Value& result);

}  // namespace cudr::compiler
