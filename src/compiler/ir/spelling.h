// How names and numbers are spelt in CUDA C++.
#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/type.h"

namespace cudr::compiler {

// Gives each thing a distinct identifier that resembles its name in R.
class Namer {
 public:
  const std::string& name(const void* thing, const std::string& hint);
  bool knows(const void* thing) const { return names_.count(thing) != 0; }
  std::string fresh(const std::string& hint);

 private:
  std::map<const void*, std::string> names_;
  std::set<std::string> taken_;
  std::map<std::string, int> suffixes_;  // the last that each stem was given
};

// Exact to the last bit.
std::string spell_number(Type type, double value);

// `code` without parentheses that enclose all of it.
std::string unwrap(const std::string& code);

}  // namespace cudr::compiler
