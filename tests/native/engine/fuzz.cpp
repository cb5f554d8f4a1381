// A libFuzzer target: any text must be refused with a LoadError, or load and run without harm.
#include <chrono>
#include <cstdlib>
#include <thread>

#include "memory.h"

namespace {

using namespace cudr::cpu;

std::atomic<bool> cancel{false};

void end_long_kernels() {
  for (;;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    cancel = true;
  }
}

void run_kernels(const std::shared_ptr<const Program>& program, bool check_races) {
  for (const Variable& variable : program->variables) {
    if (variable.size > 1 << 20) return;
  }
  for (const Kernel& kernel : program->kernels) {
    TestMemory memory;
    Launch launch = memory.prepare(program, kernel, memory.add(1000).base);
    launch.grid.x = 2;
    launch.block.x = 40;
    launch.dynamic_shared_bytes = 100;
    RunOptions options;
    options.check_races = check_races;
    options.cancel = &cancel;
    cancel = false;
    const RunResult result = run(launch, memory, options);
    if (result.fault && result.fault->kind == Fault::Kind::kOutOfMemory) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  std::thread(end_long_kernels).detach();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    run_kernels(load_program({reinterpret_cast<const char*>(data), size}), size % 2 == 0);
  } catch (const LoadError&) {
    return 0;
  }
  return 0;
}
