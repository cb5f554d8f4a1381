// Runs kernels from several threads at once, for ThreadSanitizer.
#include <cstdio>
#include <thread>

#include "memory.h"

namespace {

using namespace cudr::cpu;

constexpr unsigned kBlocks = 12, kThreads = 40;

constexpr char kPtx[] = R"(
.version 8.0
.target sm_75
.address_size 64
.extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);
.global .b8 dot[2] = {46, 0};

.entry count(.param .u64 total) {
  .reg .b64 %total, %text; .reg .b32 %r;
  ld.param.u64 %total, [total];
  red.add.u32 [%total], 1;
  mov.u64 %text, dot;
  call (%r), vprintf, (%text, 0);
}
.entry locked(.param .u64 total) {
  .reg .b64 %total; .reg .b32 %r; .reg .pred %p;
  ld.param.u64 %total, [total];
spin:
  atom.acquire.gpu.cas.b32 %r, [%total+4], 0, 1;
  setp.ne.u32 %p, %r, 0;
  @%p bra spin;
  ld.u32 %r, [%total];
  add.u32 %r, %r, 1;
  st.u32 [%total], %r;
  st.release.gpu.u32 [%total+4], 0;
}
.entry meet(.param .u64 total) {
  .reg .b64 %total; .reg .b32 %r; .reg .pred %p;
  ld.param.u64 %total, [total];
  red.add.u32 [%total], 1;
wait:
  ld.acquire.gpu.u32 %r, [%total];
  setp.lt.u32 %p, %r, 480;
  @%p bra wait;
}
.entry stray(.param .u64 total) {
  .reg .b64 %total;
  ld.param.u64 %total, [total];
  st.u32 [%total+8], 1;
}
.entry endless() {
again:
  bra again;
})";

bool behaves(const std::shared_ptr<const Program>& program, const Kernel& kernel) {
  TestMemory memory;
  const Region total = memory.add(8);
  Launch launch = memory.prepare(program, kernel, total.base);
  launch.grid.x = kBlocks;
  launch.block.x = kThreads;
  launch.cooperative = kernel.name == "meet";
  std::atomic<bool> cancel{false};
  RunOptions options;
  options.threads = 4;
  options.cancel = &cancel;
  std::thread interrupter([&] { cancel = kernel.name == "endless"; });
  const RunResult result = run(launch, memory, options);
  interrupter.join();
  if (kernel.name == "endless")
    return result.fault && result.fault->kind == Fault::Kind::kCancelled;
  if (kernel.name == "stray") return result.fault && result.fault->block.x == 0;
  uint32_t count = 0;
  std::memcpy(&count, total.host, sizeof count);
  return !result.fault && count == kBlocks * kThreads &&
         result.output.size() == (kernel.name == "count" ? count : 0);
}

}  // namespace

int main() {
  const auto program = load_program(kPtx);
  std::atomic<int> failures{0};
  std::vector<std::thread> streams(3);
  for (std::thread& stream : streams) {
    stream = std::thread([&] {
      for (size_t i = 0; i < 10 * program->kernels.size(); ++i) {
        const Kernel& kernel = program->kernels[i % program->kernels.size()];
        if (behaves(program, kernel)) continue;
        std::printf("%s gave a wrong result\n", kernel.name.c_str());
        ++failures;
      }
    });
  }
  for (std::thread& stream : streams) stream.join();
  return failures != 0;
}
