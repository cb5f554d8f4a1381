#include "module/compile/source_names.h"

#include <cudr/error.h>

#include <algorithm>

#include "module/signature/mangling.h"
#include "module/signature/names.h"
#include "module/text/lexer.h"

namespace cudr {
namespace {

bool is_identifier(std::string_view token) {
  return !token.empty() && is_word_character(token[0]) && (token[0] < '0' || token[0] > '9');
}

// The tokens of a declaration, up to its `{` or `;`.
using Heading = std::vector<std::string_view>;

// "a::b::" for `namespace a::b`, and "" for any other heading.
std::string namespace_of(const Heading& heading) {
  std::string prefix;
  const auto keyword = std::find(heading.begin(), heading.end(), "namespace");
  for (auto token = keyword; token != heading.end(); ++token) {
    if (token != keyword && is_identifier(*token)) prefix.append(*token).append("::");
  }
  return prefix;
}

// Empty unless the heading is of a kernel's template. An instance has `<...>` after its name.
std::string_view template_name(const Heading& heading) {
  auto token =
      std::find(std::find(heading.begin(), heading.end(), "template"), heading.end(), "__global__");
  for (int depth = 0; token != heading.end() && token + 1 != heading.end(); ++token) {
    depth += *token == "(" ? 1 : *token == ")" ? -1 : 0;
    // __launch_bounds__ and its like may come before the name.
    if (depth > 0 || token[1] != "(" || ends_with(*token, "__")) continue;
    return is_identifier(*token) ? *token : "";
  }
  return "";
}

void add_templates(std::string_view text, std::vector<std::string>& names) {
  std::vector<std::string> scopes;
  Heading heading;
  Lexer lexer(text);
  for (std::string_view token; !(token = lexer.next()).empty();) {
    if (token != "{" && token != "}" && token != ";") {
      if (token != "\n") heading.push_back(token);
      continue;
    }
    if (const std::string_view name = template_name(heading); !name.empty()) {
      names.push_back(concat(join(scopes, ""), name));
    }
    if (token == "{") scopes.push_back(namespace_of(heading));
    if (token == "}" && !scopes.empty()) scopes.pop_back();
    heading.clear();
  }
}

}  // namespace

std::vector<std::string> kernel_templates(const Sources& sources) {
  std::vector<std::string> names;
  for (const Source& source : sources) {
    add_templates(source.main.text, names);
    for (const SourceFile& header : source.headers) add_templates(header.text, names);
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

std::string qualified_instance(const std::vector<std::string>& templates,
                               const std::string& instance) {
  const std::string name = instance.substr(0, instance.find('<'));
  std::vector<std::string> found;
  for (const std::string& candidate : templates) {
    if (same_name(candidate, name)) return instance;
    if (same_name(unqualified(candidate), name)) found.push_back(candidate);
  }
  if (found.size() > 1) {
    fail(kNameError, "`", name, "` names ", found.size(), " templates. Choose one of ",
         list_names(found), ".");
  }
  return found.empty() ? instance : found[0] + instance.substr(name.size());
}

SourceWords::SourceWords(const Sources& sources) {
  const auto add = [&](const SourceFile& file) {
    Lexer lexer(file.text);
    for (std::string_view token; !(token = lexer.next()).empty();) words_.insert(token);
  };
  for (const Source& source : sources) {
    add(source.main);
    std::for_each(source.headers.begin(), source.headers.end(), add);
  }
}

bool SourceWords::spell(std::string_view name) const {
  Lexer lexer(name);
  for (std::string_view token; !(token = lexer.next()).empty();) {
    if (is_identifier(token) && words_.count(token) == 0) return false;
  }
  return true;
}

}  // namespace cudr
