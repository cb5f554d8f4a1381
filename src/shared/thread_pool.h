#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cudr {

class Helpers;

// Threads that start when they are first wanted, and end with the pool.
class ThreadPool {
 public:
  ~ThreadPool();

 private:
  friend class Helpers;

  void open(Helpers& job);
  void finish(Helpers& job);
  void grow(unsigned size);
  void close(Helpers& job);
  void serve();

  std::mutex mutex_;
  std::condition_variable has_job_, has_left_;
  std::vector<Helpers*> open_;
  std::vector<std::thread> threads_;
  bool is_ending_ = false;
};

// Idle threads of a pool, which call `work` once they are invited. None may ever come, so the owner
// must be able to do the whole job alone.
class Helpers {
 public:
  Helpers(ThreadPool& pool, unsigned count, std::function<void()> work)
      : pool_(pool), work_(std::move(work)), wanted_(count) {}
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;
  // Waits for every call that began.
  ~Helpers();

  // Later calls do nothing. The owner must make the first.
  void invite();
  bool are_invited() const { return invited_; }

 private:
  friend class ThreadPool;

  ThreadPool& pool_;
  const std::function<void()> work_;
  unsigned wanted_, working_ = 0;
  bool invited_ = false;
};

}  // namespace cudr
