// JIT and library options: parallel arrays of keys and of values that each fill one pointer.
#pragma once

#include "bindings/call.h"

namespace cudr::binding {

class Options {
 public:
  // Takes keys beside a list of values, or one named list.
  static void from_r(Call& call, const Frame& frame, const Field& field, SEXP given);

  // A named list of what the library has written: logs, times and the like.
  SEXP outputs(Call& call) const;
  std::string error_log() const;

 private:
  struct Option {
    const Field* field;
    std::string_view log;
  };

  void convert(Call& call, const Type& type, SEXP keys, SEXP values, const Argument& keys_where,
               const Argument& values_where);
  void add(const Frame& table, int index);
  void add_log(Call& call, const Frame& table, int index);

  std::vector<Option> given_;
  int* keys_ = nullptr;
  void** values_ = nullptr;
  Keepsakes memory_;
};

}  // namespace cudr::binding
