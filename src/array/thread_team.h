// Threads that last for one transfer, so that none is ever idle across a fork.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cudr {

class ThreadTeam {
 public:
  using Task = std::function<void(std::size_t)>;

  // The calling thread is one of the `size`.
  explicit ThreadTeam(std::size_t size);
  ~ThreadTeam();

  // Calls task(0) to task(count - 1) and returns when all have. A task neither throws nor calls R.
  void run(std::size_t count, const Task& task);

 private:
  void work(std::unique_lock<std::mutex>& lock);

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finished_;
  const Task* task_ = nullptr;
  std::size_t unclaimed_ = 0;
  std::size_t unfinished_ = 0;
  bool closing_ = false;
};

}  // namespace cudr
