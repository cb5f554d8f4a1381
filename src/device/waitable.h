#pragma once

#include <cudr/handle.h>

namespace cudr {

// What gpu_sync() takes: a stream, an event or an array.
class Waitable : public Handle {
 public:
  // Blocks until the device has finished the object's work. Ctrl-C interrupts it.
  virtual void wait() = 0;
};

}  // namespace cudr
