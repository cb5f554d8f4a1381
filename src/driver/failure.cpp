#include "driver/failure.h"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "driver/driver.h"

namespace cudr {
namespace {

// After one of these, the context fails every call until the process ends.
constexpr CUresult kStickyStatuses[] = {CUDA_ERROR_CONTAINED,
                                        CUDA_ERROR_ILLEGAL_ADDRESS,
                                        CUDA_ERROR_LAUNCH_TIMEOUT,
                                        CUDA_ERROR_ASSERT,
                                        CUDA_ERROR_HARDWARE_STACK_ERROR,
                                        CUDA_ERROR_ILLEGAL_INSTRUCTION,
                                        CUDA_ERROR_MISALIGNED_ADDRESS,
                                        CUDA_ERROR_INVALID_ADDRESS_SPACE,
                                        CUDA_ERROR_INVALID_PC,
                                        CUDA_ERROR_LAUNCH_FAILED,
                                        CUDA_ERROR_TENSOR_MEMORY_LEAK,
                                        CUDA_ERROR_MPS_CLIENT_TERMINATED,
                                        CUDA_ERROR_EXTERNAL_DEVICE};

// The last few different kernels that no wait has cleared, newest first.
std::array<const char*, 4> suspects{};

std::string (*fault_quoter)(const std::string&) = nullptr;

std::string describe_suspects() {
  std::vector<std::string> names;
  for (const char* name : suspects) {
    if (name != nullptr) names.push_back(concat("`", name, "`"));
  }
  if (names.empty()) return "";
  return concat(" The likely cause is ", names.size() == 1 ? "kernel " : "one of the kernels ",
                join(names, ", "), ".");
}

// Asked of the driver, because the CPU device survives most faults.
bool context_is_broken(int status) {
  if (std::find(std::begin(kStickyStatuses), std::end(kStickyStatuses), status) ==
      std::end(kStickyStatuses)) {
    return false;
  }
  unsigned flags = 0;
  return driver().cpu == nullptr || cu::cuCtxGetFlags.unchecked(&flags) == status;
}

}  // namespace

void note_launch(const char* name) {
  if (suspects.front() == name) return;
  auto* slot = std::find(suspects.begin(), suspects.end() - 1, name);
  *slot = name;
  std::rotate(suspects.begin(), slot, slot + 1);
}

void clear_suspects() { suspects.fill(nullptr); }

const char* intern(const std::string& text) {
  static std::set<std::string> texts;
  return texts.insert(text).first->c_str();
}

void set_fault_quoter(std::string (*quoter)(const std::string&)) { fault_quoter = quoter; }

void explain_failure(int status, Error& error) {
  if (const CudrCpuExtension* cpu = driver().cpu) {
    const std::string fault = cpu->last_fault();
    if (!fault.empty()) error.append(concat("\n", fault, fault_quoter(fault)));
  }
  if (context_is_broken(status)) {
    error.append(concat("\nThe device cannot recover from this fault: restart R to use it again.",
                        describe_suspects()));
  }
}

}  // namespace cudr
