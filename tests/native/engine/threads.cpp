// Runs kernels from several threads at once, for ThreadSanitizer.
#include <cstdio>
#include <numeric>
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
.entry scatter(.param .u64 words) {
  .reg .b64 %words, %own, %common; .reg .b32 %i, %t, %r;
  ld.param.u64 %words, [words];
  mov.u32 %i, %ctaid.x;
  mov.u32 %t, %tid.x;
  mad.lo.u32 %t, %i, 40, %t;
  mul.lo.u32 %r, %t, 2741;
  and.b32 %r, %r, 8191;
  mad.wide.u32 %own, %r, 8, %words;
  ld.u32 %r, [%own];
  add.u32 %r, %r, 1;
  st.u32 [%own], %r;
  mad.wide.u32 %common, %i, 4096, %words;
  ld.u32 %r, [%common+4];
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
  // Its threads own scattered words, until reads of a common one turn each chunk into cells.
  const bool scatters = kernel.name == "scatter";
  TestMemory memory;
  const Region total = memory.add(scatters ? 65536 : 8);
  Launch launch = memory.prepare(program, kernel, total.base);
  launch.grid.x = kBlocks;
  launch.block.x = kThreads;
  launch.cooperative = kernel.name == "meet";
  std::atomic<bool> cancel{false};
  RunOptions options;
  options.threads = 4;
  options.check_races = scatters;
  options.cancel = &cancel;
  std::thread interrupter([&] { cancel = kernel.name == "endless"; });
  const RunResult result = run(launch, memory, options);
  interrupter.join();
  if (kernel.name == "endless")
    return result.fault && result.fault->kind == Fault::Kind::kCancelled;
  if (kernel.name == "stray") return result.fault && result.fault->block.x == 0;
  uint32_t count = 0;
  std::memcpy(&count, total.host, sizeof count);
  if (scatters) {
    const auto* words = reinterpret_cast<const uint32_t*>(total.host);
    count = std::accumulate(words, words + total.size / sizeof *words, 0U);
  }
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
