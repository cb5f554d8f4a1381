#include "text.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

namespace cudr::gen {

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool matches_any(const Strings& patterns, const std::string& name) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return matches(pattern, name); });
}

std::string join(const Strings& items, std::string_view separator) {
  return fmt::format("{}", fmt::join(items, separator));
}

std::string fill(std::string open, const Strings& items, std::string_view close, size_t indent,
                 size_t width) {
  std::string out = std::move(open);
  for (size_t i = 0; i < items.size(); ++i) {
    const size_t column = out.size() - (out.rfind('\n') + 1);
    const size_t tail = i + 1 == items.size() ? close.size() : 1;
    if (column + 1 + items[i].size() + tail > width) {
      out += "\n" + std::string(indent, ' ');
    } else if (i > 0) {
      out += ' ';
    }
    out += items[i];
    if (i + 1 < items.size()) out += ',';
  }
  return out.append(close);
}

}  // namespace cudr::gen
