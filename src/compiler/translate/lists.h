// Lists and data frames within a loop. A list is of one of three forms:
//
//   an input, which has a `lookup`, and about which R/function-lists.R answers questions;
//   `fields`, each a value of its own;
//   a `length` and a rule for each `item`, as lapply() makes.
//
// A data frame has fields too, and its `length` is the number of its rows.
#pragma once

#include "compiler/translate/translator.h"

namespace cudr::compiler {

inline constexpr const char* kFrame = "data.frame";

bool is_frame(Translator& t, const Value& x);
// The same list in the second form.
Value expanded(Translator& t, const Value& list);
// x as it is now, whatever is later assigned to what it reads.
Value frozen(Translator& t, Value x, const std::string& name);

// seq_along(x) with x's names, for any list or vector.
Value places_in(Translator& t, const Value& x);
// Its element at a position from 0, which is in range.
Value item_at(Translator& t, const Value& x, const Expr& k);

// list[...] and list[[subscript]]
Value subset_list(Translator& t, const Value& list, Values subscripts, bool drops);
Value element_of_list(Translator& t, const Value& list, const Value& subscript);
// The list after list$name <- value.
Value with_field(Translator& t, const Value& list, const std::string& name, Value value);

// How the host is to make a value that leaves the loop: by the function `maker` of
// R/function-lists.R, from the parts and from the input `lookup`, if there is one.
std::shared_ptr<const Value> recipe_for(const char* maker, Values parts, int lookup = -1);

// Keeps x in place `k` of `room` within the thread, and gives the rule for reading any place.
Value::Item shelve(Translator& t, const Value& x, const Expr& k, const Expr& room);

}  // namespace cudr::compiler
