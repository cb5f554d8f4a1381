#include "driver/waiting.h"

#include <cudr/platform.h>
#include <cudr/r.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <vector>

#include "driver/driver.h"
#include "driver/interruption.h"

namespace cudr {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

// Any nap overshoots by 50 microseconds or more, so kernels to which that matters are met by
// spinning. After that, each nap is a small share of the time so far.
constexpr microseconds kSpin{10000};
constexpr microseconds kLongestNap{2000};
constexpr int kNapDivisor = 64;

std::vector<void (*)()> observers;
std::uint64_t waits = 0;
int observer_pauses = 0;
int printing_modules = 0;
bool diverted = false;
std::unique_ptr<Error> unreported_fault;

// Only the CPU device can stop a kernel. A GPU goes on working, and a later wait collects it.
void stop_kernels_if_interrupted() {
  try {
    check_interrupt();
  } catch (...) {
    if (const CudrCpuExtension* cpu = driver().cpu) {
      cpu->cancel();
      report_stopped_kernels();
    }
    throw;
  }
}

// A blocking call cannot be interrupted, so poll.
void wait_until_ready(EntryBase& entry, FunctionRef<CUresult()> query) {
  const Clock::time_point start = Clock::now();
  CUresult status = query();
  for (; status == CUDA_ERROR_NOT_READY; status = query()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited < kSpin) continue;
    stop_kernels_if_interrupted();
    // The CPU device's query itself blocks for a moment when repeated.
    if (driver().cpu != nullptr) continue;
    platform::nap(std::min<Clock::duration>(waited / kNapDivisor, kLongestNap));
  }
  entry.check(status);
}

void wait_and_report(FunctionRef<void()> wait) {
  ++waits;
  {
    const KernelOutput output;
    wait();
  }
  raise_deferred_interrupt();
  if (const std::unique_ptr<Error> fault = std::move(unreported_fault)) throw *fault;
  if (observer_pauses > 0) return;
  // By index, because an observer may add another.
  for (std::size_t index = 0; index < observers.size(); ++index) observers[index]();
}

// The blocking call returns at once after the polling, and is what flushes kernels' output. It
// runs after a fault too, so that the message of a failed assertion is not lost.
void finish_stream(CUstream stream) {
  wait_until_ready(cu::cuStreamSynchronize, [&] {
    const CUresult status = cu::cuStreamQuery.unchecked(stream);
    if (status == CUDA_ERROR_NOT_READY || printing_modules == 0) return status;
    if (status == CUDA_SUCCESS) return cu::cuStreamSynchronize.unchecked(stream);
    if (driver().cpu == nullptr) cu::cuStreamSynchronize.quietly(stream);
    return status;
  });
}

}  // namespace

void wait_for_stream(CUstream stream) {
  wait_and_report([&] { finish_stream(stream); });
}

void wait_for_event(CUevent event) {
  wait_and_report([&] {
    wait_until_ready(cu::cuEventSynchronize, [&] { return cu::cuEventQuery.unchecked(event); });
    if (printing_modules > 0) cu::cuEventSynchronize(event);
  });
}

void wait_for_context() {
  wait_and_report([] {
    // The default stream follows every blocking stream, which all of cudr's are.
    finish_stream(nullptr);
    cu::cuCtxSynchronize();
  });
}

void wait_quietly(std::optional<CUstream> stream) noexcept {
  const KernelOutput output;
  try {
    stream ? cu::cuStreamSynchronize(*stream) : cu::cuCtxSynchronize();
  } catch (const Error& fault) {
    if (!unreported_fault) unreported_fault = std::make_unique<Error>(fault);
  }
}

std::uint64_t waits_so_far() { return waits; }

void after_each_wait(void (*observer)()) { observers.push_back(observer); }

ObserverPause::ObserverPause() { ++observer_pauses; }

ObserverPause::~ObserverPause() { --observer_pauses; }

void expect_kernel_output(int modules) { printing_modules += modules; }

KernelOutput::KernelOutput() : diverting_(printing_modules > 0 && !diverted) {
  if (!diverting_) return;
  diverted = true;
  platform::divert_output();
}

KernelOutput::~KernelOutput() {
  if (!diverting_) return;
  const std::string text = platform::take_diverted_output();
  diverted = false;
  if (!text.empty()) print_text(text);
}

}  // namespace cudr
