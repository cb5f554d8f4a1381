// The one exception type. The guard turns it into an R condition. Free of R.
#pragma once

#include <cudr/text.h>

#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace cudr {

class Root;

// The condition's classes are `classes`, then "cudr_error", "error" and "condition".
class Error : public std::exception {
 public:
  using Value = std::variant<int, double, std::string, std::shared_ptr<Root>>;
  using Field = std::pair<std::string, Value>;

  Error(const char* r_class, std::string message);
  Error(std::vector<std::string> classes, std::string message);
  Error(const Error& other);
  ~Error() override;

  // Adds a field to the condition: throw Error(...).with("log", log);
  Error& with(std::string name, Value value);
  // Adds text to the message.
  Error& append(std::string_view text);

  bool is(std::string_view r_class) const;
  const char* what() const noexcept override { return message_.c_str(); }
  const std::vector<std::string>& classes() const { return classes_; }
  const std::vector<Field>& fields() const { return fields_; }

 private:
  std::vector<std::string> classes_;
  std::string message_;
  std::vector<Field> fields_;
};

inline constexpr const char* kArgumentError = "cudr_argument_error";

[[noreturn]] void fail_with_parts(const char* r_class, std::initializer_list<TextPart> message);

// fail(kArgumentError, "`dim` has ", rank, " extents")
template <typename... Parts>
[[noreturn]] void fail(const char* r_class, const Parts&... message) {
  fail_with_parts(r_class, {TextPart(message)...});
}

}  // namespace cudr
