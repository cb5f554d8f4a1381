#pragma once

#include <stdexcept>
#include <string>

namespace cudr::gen {

struct Place {
  std::string file;
  unsigned line = 0;
};

// A fault in the input, which ends the run before any file is written.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message) : std::runtime_error(message) {}
  Failure(const Place& place, const std::string& message)
      : Failure(place.file + ":" + std::to_string(place.line) + ": " + message) {}
};

}  // namespace cudr::gen
