// Building messages. Free of R.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace cudr {

// One piece of a message: text, a character or a number.
class TextPart {
 public:
  TextPart(const char* text) : text_(text) {}
  TextPart(const std::string& text) : text_(text) {}
  TextPart(std::string_view text) : text_(text) {}

  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
  TextPart(Number number) {
    int length = 1;
    if constexpr (std::is_same_v<Number, char>) {
      digits_[0] = number;
    } else if constexpr (std::is_floating_point_v<Number>) {
      length = std::snprintf(digits_, sizeof digits_, "%.15g", static_cast<double>(number));
    } else if constexpr (std::is_signed_v<Number>) {
      length = std::snprintf(digits_, sizeof digits_, "%lld", static_cast<long long>(number));
    } else {
      length =
          std::snprintf(digits_, sizeof digits_, "%llu", static_cast<unsigned long long>(number));
    }
    text_ = {digits_, static_cast<std::size_t>(length)};
  }

  TextPart(const TextPart&) = delete;
  std::string_view text() const { return text_; }

 private:
  char digits_[32];
  std::string_view text_;
};

inline std::string concat_parts(std::initializer_list<TextPart> parts) {
  std::string result;
  for (const TextPart& part : parts) result += part.text();
  return result;
}

// concat("element ", 3, " of `", name, "`")
template <typename... Parts>
std::string concat(const Parts&... parts) {
  return concat_parts({TextPart(parts)...});
}

template <typename Strings>
std::string join(const Strings& strings, std::string_view separator) {
  std::string result;
  bool first = true;
  for (const auto& string : strings) {
    result.append(first ? "" : separator).append(string);
    first = false;
  }
  return result;
}

inline bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

inline bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// "0.1", "NaN", "-Inf". Fifteen digits alone would show 3.0000000000000004 as a whole number.
inline std::string format_exact(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Inf" : "-Inf";
  std::string brief = concat(number);
  if (std::strtod(brief.c_str(), nullptr) == number) return brief;
  char exact[32];
  std::snprintf(exact, sizeof exact, "%.17g", number);
  return exact;
}

// "0x7f00"
inline std::string format_address(std::uint64_t address) {
  char text[24];
  std::snprintf(text, sizeof text, "0x%llx", static_cast<unsigned long long>(address));
  return text;
}

// "512 B", "1.5 GiB"
inline std::string format_bytes(double bytes) {
  constexpr const char* kUnits[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < std::size(kUnits); ++unit) bytes /= 1024;
  char text[32];
  std::snprintf(text, sizeof text, "%.4g %s", bytes, kUnits[unit]);
  return text;
}

// CUDA's 12080 as "12.8".
inline std::string format_version(int version) {
  return concat(version / 1000, ".", version % 1000 / 10);
}

}  // namespace cudr
