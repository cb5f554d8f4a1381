// Strings within a loop. A kernel holds each as the code of a name: see labels.h. Equal strings
// have equal codes once both are tags, and so a kernel is specialised on the strings of its inputs.
#pragma once

#include "compiler/translate/translator.h"

namespace cudr::compiler {

// What follows each string, where several pass between R and the compiler as one.
inline constexpr char kEnd = '\x1f';

inline bool is_text(const Value& x) {
  return x.is(Value::Kind::kString) || x.is(Value::Kind::kText);
}

// Whether R would surely leave it as it is, as the name of a column.
bool is_plain_name(const std::string& name);

// Absent labels give NULL.
Value text_value(Value codes);
// Of a string, a text or a factor.
Value codes_of(Translator& t, const Value& x);
// The same, as tags.
Value comparable_codes(Translator& t, const Value& x);
// Empty unless they are known now.
std::vector<std::string> strings_in(Translator& t, const Value& x);
// The strings of a result of R/function-lists.R's joined_strings().
std::vector<std::string> split_strings(const std::string& joined);

// The row's result, if it has a rule for the strings among its arguments.
std::optional<Value> lower_on_text(Translator& t, const Builtin& row, Values& arguments);

// The positions of `names` among `labels`, from 1. One that is not there is 0 or NA.
Value positions_named(Translator& t, const Value& labels, const Value& names);
// Replaces each subscript that is names by their positions in x.
void resolve_names(Translator& t, const Value& x, Values& subscripts);

}  // namespace cudr::compiler
