#include "text.h"

namespace cudr::gen {

std::string join(const Strings& items, std::string_view separator) {
  std::string out;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) out += separator;
    out += items[i];
  }
  return out;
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
