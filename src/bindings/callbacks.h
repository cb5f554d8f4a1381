// R functions as C callbacks. They run only on R's main thread.
#pragma once

namespace cudr::binding {

// Runs those that the library has called so far. An error in one leaves the rest for next time.
void run_queued_callbacks();

// Holds the queue back, for as long as running R code would be unsafe or out of order.
class CallbackPause {
 public:
  CallbackPause();
  CallbackPause(const CallbackPause&) = delete;
  CallbackPause& operator=(const CallbackPause&) = delete;
  ~CallbackPause();
};

// Whether the library is in the middle of a routine, waiting for an R function's answer.
bool is_answering_library();

// Raises the error, if any, of a callback that ran inside the routine that has just returned.
void rethrow_callback_error();

}  // namespace cudr::binding
