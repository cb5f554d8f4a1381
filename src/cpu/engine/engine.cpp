#include "cpu/engine/engine.h"

namespace cudr::cpu {

std::shared_ptr<const Program> load_program(std::string_view) {
  throw LoadError(LoadError::Kind::kUnsupported, 1, "this build cannot run PTX");
}

void initialize_variable(const Program&, size_t, const std::vector<uint64_t>&, std::byte*) {}

RunResult run(const Launch&, AddressSpace&, const RunOptions&) { return {}; }

}  // namespace cudr::cpu
