#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cudr::gen {

using Strings = std::vector<std::string>;

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](auto part) { return contains(text, part); });
}

inline bool has(const Strings& list, std::string_view item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

inline bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

inline std::string name_at(std::string_view text, size_t offset) {
  size_t end = offset;
  while (end < text.size() && is_name_character(text[end])) ++end;
  return std::string(text.substr(offset, end - offset));
}

inline std::string lower(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

// Shell patterns, with *, ? and [].
bool matches(const std::string& pattern, const std::string& name);
bool matches_any(const Strings& patterns, const std::string& name);

std::string join(const Strings& items, std::string_view separator = ", ");

// `open`, the items and `close`, broken into lines of at most `width` characters.
std::string fill(std::string open, const Strings& items, std::string_view close, size_t indent,
                 size_t width = 100);

template <class... Args>
void append(std::string& out, fmt::string_view pattern, const Args&... args) {
  out += fmt::vformat(pattern, fmt::make_format_args(args...));
}

}  // namespace cudr::gen
