// Which versions of PTX and which architectures have what.
#pragma once

#include <string_view>
#include <vector>

#include "cpu/ptx/model.h"

namespace cudr::cpu::decode {

// The least .target and .version that allow something: 75 is sm_75, and 63 is 6.3.
struct Since {
  int target = 0, version = 0;
};

// `words` are an instruction's modifiers and types.
Since first_allowed(std::string_view opcode, const std::vector<std::string_view>& words);

// These throw LoadError. `what` is the piece of PTX that the message quotes.
void check_header(const ptx::Module& module);
void check_since(const ptx::Module& module, Since since, int line, std::string_view what);

}  // namespace cudr::cpu::decode
