#include "cpu/driver/api.h"

#include <cstdio>

namespace cudr::cpu::driver {
namespace {

// A plain pointer, because clients' destructors call the driver after thread-local ones have run.
thread_local ThreadState* thread_state = nullptr;

struct ThreadStateReaper {
  ~ThreadStateReaper() {
    delete thread_state;
    thread_state = nullptr;
  }
};

}  // namespace

std::atomic<Phase> phase{Phase::kNew};

void require_running() {
  const Phase now = phase;
  if (now == Phase::kRunning) return;
  require(now != Phase::kNew, CUDA_ERROR_NOT_INITIALIZED, {"cuInit has not succeeded"});
  require(now != Phase::kForked, CUDA_ERROR_NOT_INITIALIZED,
          {"a process forked after cuInit cannot use the driver"});
  fail(CUDA_ERROR_DEINITIALIZED, {"the process is exiting"});
}

std::string Phrase::words() const {
  if (format_ == nullptr) return text_;
  char digits[24];
  std::snprintf(digits, sizeof digits, format_, number_);
  return digits;
}

void fail(CUresult status, Reason reason) {
  std::string text;
  for (const Phrase& phrase : reason) text += phrase.words();
  throw Failure{status, text};
}

void require_flags(uint64_t flags, uint64_t allowed) {
  require_value((flags & ~allowed) == 0, {"the flags ", hex(flags & ~allowed), " are not valid"});
}

size_t checked_sum(size_t a, size_t b) {
  require_value(a <= SIZE_MAX - b, {"a size overflows 64 bits"});
  return a + b;
}

size_t checked_product(size_t a, size_t b) {
  require_value(b == 0 || a <= SIZE_MAX / b, {"a size overflows 64 bits"});
  return a * b;
}

ThreadState& this_thread() {
  if (thread_state == nullptr) {
    static std::atomic<uint64_t> threads_seen{0};
    static thread_local const ThreadStateReaper reaper;
    thread_state = new ThreadState;
    thread_state->id = ++threads_seen;
  }
  return *thread_state;
}

CUresult run_routine(Needs needs, void (*invoke)(const void*), const void* body) {
  try {
    if (needs == Needs::kNothing) {
      invoke(body);
      return CUDA_SUCCESS;
    }
    // Before the lock, which a fork may have copied while another thread held it.
    require_running();
    require(!this_thread().in_callback, CUDA_ERROR_NOT_PERMITTED,
            {"a callback may not call the driver"});
    std::unique_lock lock(driver_mutex(), std::defer_lock);
    if (needs == Needs::kLock) lock.lock();
    invoke(body);
    return CUDA_SUCCESS;
  } catch (Failure& failure) {
    this_thread().last_fault = std::move(failure.reason);
    return failure.status;
  } catch (const std::exception& problem) {
    this_thread().last_fault = std::string("the host ran out of resources: ") + problem.what();
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
}

int refuse_routine(const char* routine) {
  return api([&] { fail(CUDA_ERROR_NOT_SUPPORTED, {"the CPU device does not have ", routine}); });
}

}  // namespace cudr::cpu::driver
