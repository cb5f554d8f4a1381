#include "parse/constants.h"

#include <set>

namespace cudr::gen {
namespace {

bool is_integer_literal(const std::string& token) {
  return std::isdigit(static_cast<unsigned char>(token[0])) != 0 && !contains(token, ".") &&
         (starts_with(lower(token), "0x") || !contains(lower(token), "e"));
}

bool is_operator(const std::string& token) {
  return has({"(", ")", "-", "+", "*", "|", "&", "~", "<<", ">>"}, token);
}

// Removes the first "(type)" from the tokens, and returns the type.
std::string take_cast(Strings& tokens, const Header& header) {
  for (auto open = tokens.begin(); open != tokens.end() && open + 1 != tokens.end(); ++open) {
    const std::string& word = open[1];
    const bool is_type = header.named.count(word) != 0 || word == "void" || word == "int";
    const auto close = std::find(open, tokens.end(), ")");
    if (*open != "(" || !is_type || close == tokens.end()) continue;
    std::string type = join(Strings(open + 1, close), "");
    tokens.erase(open, close + 1);
    return type;
  }
  return "";
}

}  // namespace

void add_constants(const std::vector<Strings>& macros, Header& header) {
  std::set<std::string> known;
  for (const Type* type : header.declarations) {
    for (const Enumerator& enumerator : type->enumerators) known.insert(enumerator.name);
  }
  for (const Strings& macro : macros) {
    Strings tokens(macro.begin() + 1, macro.end());
    Constant constant{macro[0], join(tokens, ""), "", ""};
    constant.cast = take_cast(tokens, header);
    const bool is_integer = std::all_of(tokens.begin(), tokens.end(), [&](const std::string& t) {
      return is_integer_literal(t) || is_operator(t) || known.count(t) != 0;
    });
    if (!is_integer || std::all_of(tokens.begin(), tokens.end(), is_operator)) continue;
    if (constant.name[0] == '_' || known.count(constant.name) != 0) continue;
    if (constant.cast.empty()) known.insert(constant.name);
    constant.value = join(tokens, "");
    header.constants.push_back(constant);
  }
}

}  // namespace cudr::gen
