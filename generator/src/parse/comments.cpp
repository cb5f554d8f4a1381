#include "parse/comments.h"

#include "text.h"

namespace cudr::gen {

constexpr size_t kNowhere = std::string_view::npos;

std::string_view comment_before(std::string_view source, size_t offset) {
  const size_t end = source.rfind("*/", offset);
  if (end == kNowhere || contains(source.substr(end, offset - end), ";")) return {};
  const size_t start = source.rfind("/*", end);
  return start == kNowhere ? std::string_view() : source.substr(start, end - start);
}

std::string parameter_doc(std::string_view comment, const std::string& name) {
  constexpr std::string_view kCommand = "\\param";
  for (size_t at = comment.find(kCommand); at != kNowhere;) {
    const size_t next = comment.find(kCommand, at + 1);
    std::string_view entry = comment.substr(0, next).substr(at + kCommand.size());
    at = next;
    entry = entry.substr(0, std::min(entry.find("\n *\n"), entry.find("\\return")));
    size_t start = entry.find_first_not_of(" \t");
    std::string tag;
    if (start != kNowhere && entry[start] == '[') {
      const size_t close = entry.find(']');
      if (close == kNowhere) continue;
      tag = entry.substr(start, close + 1 - start);
      start = entry.find_first_not_of(" \t", close + 1);
    }
    if (start == kNowhere || name_at(entry, start) != name) continue;
    return lower(tag.append(entry.substr(start + name.size())));
  }
  return "";
}

std::map<size_t, std::string> groups_in(std::string_view source) {
  std::map<size_t, std::string> groups;
  for (const std::string_view command : {"\\defgroup ", "\\addtogroup ", "\\ingroup "}) {
    for (size_t at = source.find(command); at != kNowhere; at = source.find(command, at + 1)) {
      groups[at] = name_at(source, at + command.size());
    }
  }
  return groups;
}

}  // namespace cudr::gen
