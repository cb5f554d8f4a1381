#include <cudr/error.h>

#include <algorithm>

namespace cudr {

Error::Error(const char* r_class, std::string message)
    : classes_{r_class}, message_(std::move(message)) {}

Error::Error(std::vector<std::string> classes, std::string message)
    : classes_(std::move(classes)), message_(std::move(message)) {}

Error::Error(const Error& other) = default;
Error::~Error() = default;

Error& Error::with(std::string name, Value value) {
  fields_.emplace_back(std::move(name), std::move(value));
  return *this;
}

Error& Error::append(std::string_view text) {
  message_ += text;
  return *this;
}

bool Error::is(std::string_view r_class) const {
  return std::find(classes_.begin(), classes_.end(), r_class) != classes_.end();
}

void fail_with_parts(const char* r_class, std::initializer_list<TextPart> message) {
  throw Error(r_class, concat_parts(message));
}

}  // namespace cudr
