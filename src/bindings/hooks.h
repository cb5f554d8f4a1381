// What is particular to the driver. A type map asks for each hook and check by name.
#pragma once

#include "bindings/call.h"

namespace cudr::binding {

struct Hook {
  std::string_view name;
  // Once the arguments are converted.
  void (*before)(Call&);
  // Once the outputs are.
  void (*after)(Call&);
  void (*failed)(Call&) = nullptr;
};

const Hook& find_hook(std::string_view name);

// Checks that the copy which `record` describes stays within its memory.
void check_record(std::string_view check, const Call& call, const void* record,
                  const Argument& where);

}  // namespace cudr::binding
