#pragma once

#include <cudr/text.h>

#include <algorithm>
#include <cctype>
#include <string_view>

#include "module/text/characters.h"

namespace cudr {

// Splits C++ just finely enough to tell a directive from a comment or a string.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  std::size_t position() const { return at_; }

  // A word, a literal, a line's end or one other character; empty at the end.
  std::string_view next() {
    skip_blanks();
    if (at_ == text_.size()) return {};
    const char first = text_[at_];
    if (first == '"' || first == '\'') return take_until(literal_end(first));
    if (!is_word_character(first)) return take_until(at_ + 1);
    const bool is_number = std::isdigit(static_cast<unsigned char>(first)) != 0;
    std::size_t end = at_;
    while (end < text_.size() &&
           (is_word_character(text_[end]) || (is_number && text_[end] == '\''))) {
      ++end;
    }
    const bool is_raw_string = text_.substr(end - 1, 2) == "R\"" && end - at_ <= 3;
    return take_until(is_raw_string ? raw_string_end(end + 1) : end);
  }

  // "name" or <name> with its delimiters, or nothing.
  std::string_view header_name() {
    skip_blanks();
    if (at_ == text_.size() || (text_[at_] != '"' && text_[at_] != '<')) return {};
    const std::size_t close = text_.find_first_of(text_[at_] == '<' ? ">\n" : "\"\n", at_ + 1);
    return close == kNone || text_[close] == '\n' ? std::string_view() : take_until(close + 1);
  }

 private:
  static constexpr auto kNone = std::string_view::npos;

  std::string_view take_until(std::size_t end) {
    const std::string_view token = text_.substr(at_, end - at_);
    at_ += token.size();
    return token;
  }

  std::size_t after(std::string_view closer, std::size_t from) const {
    const std::size_t found = text_.find(closer, from);
    return found == kNone ? text_.size() : found + closer.size();
  }

  void skip_blanks() {
    while (at_ < text_.size()) {
      const std::string_view pair = text_.substr(at_, 2);
      if (pair == "/*") {
        at_ = after("*/", at_ + 2);
      } else if (pair == "//") {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (pair == "\\\n") {
        at_ += 2;
      } else if (pair[0] != '\n' && std::isspace(static_cast<unsigned char>(pair[0]))) {
        ++at_;
      } else {
        return;
      }
    }
  }

  std::size_t literal_end(char quote) const {
    std::size_t end = at_ + 1;
    while (end < text_.size() && text_[end] != '\n') {
      if (text_[end] == quote) return end + 1;
      end += text_[end] == '\\' ? 2 : 1;
    }
    return end;
  }

  std::size_t raw_string_end(std::size_t start) const {
    const std::size_t length = text_.substr(start, 17).find('(');
    if (length == kNone) return start - 1;
    return after(concat(")", text_.substr(start, length), "\""), start);
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace cudr
