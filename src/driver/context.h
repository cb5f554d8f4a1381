// Which contexts are alive. The driver reuses handle values, so an object remembers a Context, not
// a CUcontext.
#pragma once

#include <memory>

#include "core/calls_into_r.h"
#include "generated/cuda_entries.h"

namespace cudr {

class Context;

// For a stretch of cudr's own code that destroys no context. The driver is then asked about a live
// context once, and not for each handle. R code could destroy one, so any call into R ends the
// stretch.
class SteadyContexts {
 public:
  SteadyContexts() {
    since_ = calls_into_r;
    alive_ = nullptr;
  }
  SteadyContexts(const SteadyContexts&) = delete;
  SteadyContexts& operator=(const SteadyContexts&) = delete;
  ~SteadyContexts() { end(); }

  static void end() { since_ = 0; }

 private:
  friend class Context;

  static inline std::uint64_t since_ = 0;
  static inline const Context* alive_ = nullptr;
};

class Context {
 public:
  explicit Context(CUcontext context);

  CUcontext get() const { return context_; }
  // False once destroyed or reset, and in a forked child.
  bool alive() noexcept {
    if (destroyed_) return false;
    return (SteadyContexts::since_ == calls_into_r && SteadyContexts::alive_ == this) ||
           ask_driver();
  }
  // Raises cudr_context_error, or the error about forks. `what` is the subject: "The array".
  void require_alive(const char* what) {
    if (!alive()) refuse(what);
  }

 private:
  friend void context_destroyed(CUcontext context);

  bool ask_driver() noexcept;
  [[noreturn]] static void refuse(const char* what);

  CUcontext context_;
  unsigned long long id_ = 0;
  bool destroyed_ = false;
};

// The record of a live context.
std::shared_ptr<Context> context_of(CUcontext context);

// The thread's context. If it has none, the selected device's primary context is made current.
std::shared_ptr<Context> current_context();

// Retained once and never reset, so that other libraries can share it. If one of them resets it,
// this gives a new Context.
const std::shared_ptr<Context>& primary_context(CUdevice device);

// Bindings call this when they have destroyed a context. A reset primary context needs no report.
void context_destroyed(CUcontext context);

// The device of gpu_use(). Selecting one makes its primary context current.
CUdevice selected_device();
void select_device(CUdevice device);

// Library::recover for the driver: gives the primary context to a routine that found none.
bool supply_missing_context(int status, const char* routine);

// Makes a context current, then puts back the one that another library had set. Never throws: if
// the context is unusable, the calls made in the scope say so.
class ContextScope {
 public:
  explicit ContextScope(const Context& context) noexcept;
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  CUcontext previous_ = nullptr;
  bool restore_ = false;
};

}  // namespace cudr
