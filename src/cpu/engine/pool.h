#pragma once

#include <functional>

namespace cudr::cpu {

// Idle threads of a shared pool, which call `work` once they are invited. None may ever come, so
// the owner must be able to do the whole job alone.
class Helpers {
 public:
  Helpers(unsigned count, std::function<void()> work) : work_(std::move(work)), wanted_(count) {}
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  // Waits for every call that began.
  ~Helpers();

  // Only the first call counts, and that one is the owner's.
  void invite();
  bool are_invited() const { return invited_; }

 private:
  friend class Pool;

  const std::function<void()> work_;
  unsigned wanted_, working_ = 0;
  bool invited_ = false;
};

}  // namespace cudr::cpu
