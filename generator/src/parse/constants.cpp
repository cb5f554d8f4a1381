#include "parse/constants.h"

#include <optional>

namespace cudr::gen {
namespace {

using Values = std::map<std::string, int64_t>;

// Evaluates integer literals and known names, joined by - + | << and parentheses. libclang cannot
// evaluate a macro without a second parse.
class Expression {
 public:
  Expression(const Strings& tokens, const Values& known) : tokens_(tokens), known_(known) {}

  std::optional<int64_t> value() {
    const uint64_t result = binary(0);
    if (failed_ || next_ != tokens_.size()) return std::nullopt;
    return static_cast<int64_t>(result);
  }

 private:
  bool take(std::string_view token) {
    const bool found = next_ < tokens_.size() && tokens_[next_] == token;
    if (found) ++next_;
    return found;
  }

  uint64_t binary(int level) {
    if (level == 3) return operand();
    uint64_t left = binary(level + 1);
    while (true) {
      if (level == 0 && take("|")) {
        left |= binary(1);
      } else if (level == 1 && take("<<")) {
        left <<= binary(2) % 64;
      } else if (level == 2 && take("+")) {
        left += binary(3);
      } else if (level == 2 && take("-")) {
        left -= binary(3);
      } else {
        return left;
      }
    }
  }

  uint64_t operand() {
    if (take("-")) return 0 - operand();
    if (take("(")) {
      const uint64_t inner = binary(0);
      failed_ = !take(")") || failed_;
      return inner;
    }
    const std::string token = next_ < tokens_.size() ? tokens_[next_++] : "";
    if (const auto name = known_.find(token); name != known_.end()) return name->second;
    char* end = nullptr;
    const uint64_t literal = std::strtoull(token.c_str(), &end, 0);
    const bool has_integer_suffix =
        std::string_view(end).find_first_not_of("uUlL") == std::string::npos;
    failed_ = failed_ || end == token.c_str() || !has_integer_suffix;
    return literal;
  }

  const Strings& tokens_;
  const Values& known_;
  size_t next_ = 0;
  bool failed_ = false;
};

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
  Values known;
  for (const Type* type : header.declarations) {
    for (const Enumerator& enumerator : type->enumerators)
      known[enumerator.name] = enumerator.value;
  }
  for (const Strings& macro : macros) {
    Strings tokens(macro.begin() + 1, macro.end());
    Constant constant{macro[0], join(tokens, ""), 0, ""};
    constant.cast = take_cast(tokens, header);
    const std::optional<int64_t> value = Expression(tokens, known).value();
    if (!value || constant.name[0] == '_' || known.count(constant.name) != 0) continue;
    known[constant.name] = constant.value = *value;
    header.constants.push_back(constant);
  }
}

}  // namespace cudr::gen
