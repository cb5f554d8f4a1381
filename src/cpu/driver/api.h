// What every routine shares: one lock, failure by exception, and the calling thread's state.
#pragma once

#include <atomic>
#include <chrono>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cpu/driver/abi.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu::driver {

using Clock = std::chrono::steady_clock;

struct Failure {
  CUresult status = CUDA_SUCCESS;
  std::string reason;
};

// A piece of a message, which is put into words only on failure.
class Phrase {
 public:
  struct Address {
    uint64_t value;
  };

  Phrase(const char* text) : text_(text) {}
  Phrase(const std::string& text) : text_(text.c_str()) {}
  Phrase(Address address) : format_("0x%llx"), number_(address.value) {}
  template <class T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
  Phrase(T number) : format_(std::is_signed_v<T> ? "%lld" : "%llu"), number_(number) {}

  std::string words() const;

 private:
  const char* text_ = nullptr;
  const char* format_ = nullptr;
  unsigned long long number_ = 0;
};

using Reason = std::initializer_list<Phrase>;

inline Phrase hex(uint64_t address) { return Phrase::Address{address}; }

[[noreturn]] void fail(CUresult status, Reason reason);

inline void require(bool condition, CUresult status, Reason reason) {
  if (!condition) fail(status, reason);
}

inline void require_value(bool condition, Reason reason) {
  require(condition, CUDA_ERROR_INVALID_VALUE, reason);
}

void require_flags(uint64_t flags, uint64_t allowed);

template <class T>
T& deref(T* pointer) {
  if (pointer == nullptr) fail(CUDA_ERROR_INVALID_VALUE, {"a required pointer is null"});
  return *pointer;
}

template <class T, class Value>
void store_if_wanted(T* pointer, Value value) {
  if (pointer != nullptr) *pointer = value;
}

// Both fail rather than wrap.
size_t checked_sum(size_t a, size_t b);
size_t checked_product(size_t a, size_t b);

// Never destroyed, since the driver's threads and clients' destructors outlive exit().
template <class T>
T& immortal() {
  static T* const object = new T;
  return *object;
}

// Guards all of the driver's state. It is let go only for waits, kernels, copies and callbacks.
inline std::mutex& driver_mutex() { return immortal<std::mutex>(); }

class Unlocked {
 public:
  Unlocked() { driver_mutex().unlock(); }
  ~Unlocked() { driver_mutex().lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

struct ThreadState {
  uint64_t id = 0;
  std::vector<CUcontext> contexts;  // the current one is last
  CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  bool null_stream_is_per_thread = false;
  bool in_callback = false;
  std::string last_fault;
  std::string taken_fault;
};

ThreadState& this_thread();

// Routines work only between cuInit and exit(), and not in the child of a fork.
enum class Phase { kNew, kRunning, kForked, kExiting };
extern std::atomic<Phase> phase;
void require_running();

// kInit is for what reads only the thread's own state, or state that cuInit fixed.
enum class Needs { kNothing, kInit, kLock };

CUresult run_routine(Needs needs, void (*invoke)(const void*), const void* body);

// Runs the body of a routine and gives its status.
template <class Body>
CUresult api(const Body& body, Needs needs = Needs::kLock) {
  return run_routine(
      needs, [](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

}  // namespace cudr::cpu::driver
