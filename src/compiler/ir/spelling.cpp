#include "compiler/ir/spelling.h"

#include <cudr/text.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace cudr::compiler {
namespace {

// C++'s words, and what generated code calls or CUDA defines without a namespace.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t "
    "char16_t char32_t class compl concept const const_cast consteval constexpr constinit continue "
    "co_await co_return co_yield decltype default defined delete do double dynamic_cast else enum "
    "explicit export extern false float for friend goto if inline int long mutable namespace new "
    "noexcept not not_eq nullptr offsetof operator or or_eq private protected public register "
    "reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename "
    "typeof union unsigned using va_arg va_copy va_end va_start virtual void volatile wchar_t "
    "while xor xor_eq linux unix main blockDim blockIdx gridDim threadIdx warpSize Index cudr "
    "thread report partials fault failed team slice paused "
    "acos acosh asin asinh atan atan2 atanh ceil cos cosh cospi exp expm1 "
    "fabs floor fma lgamma log log10 log1p log2 rint sin sinh sinpi sqrt tan tanh trunc ";

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string identifier(const std::string& hint) {
  constexpr std::size_t kLongest = 40;
  std::string name;
  for (const char c : hint.substr(0, kLongest)) {
    if (is_lower(c) || is_upper(c) || is_digit(c)) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.empty() || is_digit(name[0])) name = "v" + name;
  // A longer name in capitals, or one with CUDA's prefix, may be a macro.
  const bool like_macro = (name.size() > 2 && std::none_of(name.begin(), name.end(), is_lower)) ||
                          starts_with(name, "cuda");
  if (like_macro || contains(kReserved, " " + name + " ")) name = "r_" + name;
  return name;
}

std::string spell_real(double value, bool is_float) {
  std::string spelt = format_exact(value);
  std::replace(spelt.begin(), spelt.end(), ',', '.');
  if (spelt.find_first_of(".e") == std::string::npos) spelt += ".0";
  return is_float ? spelt + "f" : spelt;
}

std::string spell_not_finite(Type type, double value) {
  if (!is_real(type)) return "cudr::kNa";
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  if (static_cast<std::uint32_t>(bits) == 1954) return concat("cudr::na_", cuda_name(type), "()");
  const char* spelt = std::isnan(value) ? "cudr::not_a_number()"
                      : value > 0       ? "cudr::infinity()"
                                        : "(-cudr::infinity())";
  return type == Type::kFloat ? concat("float(", spelt, ")") : spelt;
}

}  // namespace

std::string Namer::fresh(const std::string& hint) {
  const std::string stem = identifier(hint);
  std::string name = stem;
  int& suffix = suffixes_.try_emplace(stem, 1).first->second;
  while (!taken_.insert(name).second) name = concat(stem, stem.back() == '_' ? "" : "_", ++suffix);
  return name;
}

const std::string& Namer::name(const void* thing, const std::string& hint) {
  std::string& name = names_[thing];
  if (name.empty()) name = fresh(hint);
  return name;
}

std::string spell_number(Type type, double value) {
  if (type == Type::kBool) return value != 0 ? "true" : "false";
  if (!std::isfinite(value)) return spell_not_finite(type, value);
  const std::string spelt =
      is_real(type) ? spell_real(value, type == Type::kFloat)
                    : concat(static_cast<Count>(value), type == Type::kIndex ? "LL" : "");
  return spelt[0] == '-' ? "(" + spelt + ")" : spelt;
}

std::string unwrap(const std::string& code) {
  int depth = 0;
  for (std::size_t k = 0; k < code.size(); ++k) {
    depth += code[k] == '(' ? 1 : code[k] == ')' ? -1 : 0;
    if (depth == 0) return k > 0 && k + 1 == code.size() ? code.substr(1, k - 1) : code;
  }
  return code;
}

}  // namespace cudr::compiler
