#include "compiler/translate/builtin.h"

#include <cudr/error.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

namespace cudr::compiler {
namespace {

std::deque<Builtin>& table() {
  static std::deque<Builtin> rows;
  return rows;
}

std::unordered_map<std::string_view, Lower>& complex_rules() {
  static std::unordered_map<std::string_view, Lower> rules;
  return rules;
}

Tree parse_default(const std::string& text) {
  auto node = std::make_shared<Node>();
  node->kind = text == "NULL" ? Node::Kind::kNull : Node::Kind::kNumber;
  if (text == "TRUE" || text == "FALSE" || text == "NA") {
    node->type = Type::kLogical;
    node->number = text == "NA" ? missing(Type::kDouble)->value : text == "TRUE" ? 1 : 0;
  } else {
    node->number = std::strtod(text.c_str(), nullptr);
  }
  return node;
}

Branch parse_formal(std::string text) {
  const std::size_t equals = text.find(" = ");
  if (equals != std::string::npos) {
    return {text.substr(0, equals), parse_default(text.substr(equals + 3))};
  }
  auto node = std::make_shared<Node>();
  node->kind = text.back() == '?' ? Node::Kind::kOther : Node::Kind::kEmpty;
  if (text.back() == '?') text.pop_back();
  return {text, node};
}

std::vector<Branch> parse_formals(std::string_view text) {
  std::vector<Branch> formals;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(", "), text.size());
    formals.push_back(parse_formal(std::string(text.substr(0, end))));
    text.remove_prefix(std::min(end + 2, text.size()));
  }
  return formals;
}

}  // namespace

Builtin::Builtin(const char* name, const char* formals, Role role, Labels labels, Lower lower)
    : name(name),
      formals(parse_formals(formals)),
      role(role),
      labels(labels),
      lower(std::move(lower)) {}

Builtin::Builtin(const char* name, const char* formals, Syntax syntax)
    : name(name), formals(parse_formals(formals)), role(Role::kSyntax), syntax(syntax) {}

Rows::Rows(std::initializer_list<Builtin> rows) {
  for (const Builtin& row : rows) table().push_back(row);
}

ComplexRules::ComplexRules(std::initializer_list<std::pair<const char*, Lower>> rules) {
  complex_rules().insert(rules.begin(), rules.end());
}

ComplexRules::ComplexRules(std::initializer_list<const char*> names, const Lower& rule) {
  for (const char* name : names) complex_rules().emplace(name, rule);
}

const Lower* complex_rule_of(const Builtin& row) {
  const auto found = complex_rules().find(row.name);
  return found == complex_rules().end() ? nullptr : &found->second;
}

std::string no_complex_rule(const Builtin& row) {
  return "the device has no rule for `" + row.name +
         "` of these complex numbers; use Re(), Im() or Mod() first";
}

const std::deque<Builtin>& all_builtins() { return table(); }

const Builtin& builtin_named(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Builtin*> rows;
    for (const Builtin& row : table()) rows.emplace(row.name, &row);
    return rows;
  }();
  if (const auto row = by_name.find(name); row != by_name.end()) return *row->second;
  fail(kArgumentError, "`", name,
       "` is not implemented for arrays; download them with gpu_read().");
}

Builtin loop_macro(const char* name, const char* definition) {
  Builtin row(name, "", Role::kMacro, Labels::kUnknown, nullptr);
  row.macro = definition;
  return row;
}

Builtin search_macro(const char* name, const char* definition) {
  Builtin row = only_in_loops(loop_macro(name, definition));
  row.is_search = true;
  return row;
}

Builtin only_in_loops(Builtin row) {
  row.serves_only_loops = true;
  return row;
}

Builtin defined_whole(Builtin row, const char* definition) {
  row.whole_definition = definition;
  return row;
}

Builtin defined_in_full(Builtin row, const char* definition) {
  row.fuller_definition = definition;
  return row;
}

Builtin macro(const char* name, const char* definition) {
  return defined_whole(loop_macro(name, definition), definition);
}

}  // namespace cudr::compiler
