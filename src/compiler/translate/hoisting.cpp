#include "compiler/translate/hoisting.h"

#include <cstdio>

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;
using Strings = std::vector<std::string>;

constexpr int kLongestKnown = 256;

// Its type, and then its elements. Empty if they are not known.
Strings spelt_out(Translator& t, const Value& x) {
  if (x.is(Kind::kNull)) return {"NULL"};
  if (is_text(x)) {
    Strings strings = strings_in(t, x);
    if (!strings.empty()) strings.insert(strings.begin(), "character");
    return strings;
  }
  if (!x.is(Kind::kData) || x.is_factor || x.type == Type::kComplex || !x.dims.empty() ||
      !x.sources.empty() || x.cost == Value::Cost::kLoop || is_labelled(x)) {
    return {};
  }
  const Expr count = t.specialized(x.length, kLongestKnown);
  if (!count->is_constant() || count->value > kLongestKnown) return {};
  Strings strings = {is_real(x.type) ? "double" : x.type == Type::kInteger ? "integer" : "logical"};
  for (int k = 0; k < count->value; ++k) {
    const std::optional<double> number = t.known(x.at(index(k)));
    if (!number) return {};
    char digits[32];
    std::snprintf(digits, sizeof digits, "%a", *number);
    strings.emplace_back(digits);
  }
  return strings;
}

// A call whose arguments vary is put off, and R makes it if its result leaves the loop.
Builtin hoisting(const char* name) {
  const auto lower = [name](Translator& t, Values& x) {
    if (const std::optional<Value> result = hoisted(t, name, x)) return *result;
    x.insert(x.begin(), value_of(Kind::kString, name));
    Value later = value_of(Kind::kList, name);
    later.recipe = recipe_for("called_later", x);
    return frozen(t, later, "part");
  };
  return only_in_loops({name, "...", Role::kInThread, Labels::kNone, lower});
}

Builtin fixed(const char* name) {
  const auto lower = [name](Translator& t, Values& x) {
    const std::optional<Value> result = hoisted(t, name, x);
    if (!result) t.refuse("its arguments must be the same in all iterations");
    return *result;
  };
  return only_in_loops({name, "...", Role::kInThread, Labels::kNone, lower});
}

const Rows kRows = {hoisting("paste"),
                    hoisting("paste0"),
                    hoisting("sprintf"),
                    fixed("gl"),
                    fixed("combn"),
                    fixed("expand.grid"),
                    fixed("percentage_headings"),
                    fixed("grep"),
                    fixed("grepl"),
                    fixed("startsWith"),
                    fixed("endsWith")};

}  // namespace

std::optional<Value> hoisted(Translator& t, const std::string& name, const Values& arguments) {
  if (t.room == nullptr) return std::nullopt;
  Strings words = {name};
  const Value* input = nullptr;
  for (const Value& x : arguments) {
    Strings parts = spelt_out(t, x);
    if (parts.empty()) {
      if (input != nullptr || x.lookup < 0 || !x.sources.empty() || t.is_changed_later(x))
        return std::nullopt;
      input = &x;
      parts = {"input"};
    }
    words.push_back(x.tag);
    words.push_back(concat(parts.size()));
    words.insert(words.end(), parts.begin(), parts.end());
  }
  const auto has_separator = [](const std::string& word) { return word.find(kEnd) != word.npos; };
  if (std::any_of(words.begin(), words.end(), has_separator)) return std::nullopt;
  const Value result = t.derived(input != nullptr ? *input : t.call_definition("no_input", {}),
                                 "called_now", join(words, std::string(1, kEnd)) + kEnd);
  return result.is_given() ? std::optional(result) : std::nullopt;
}

}  // namespace cudr::compiler
