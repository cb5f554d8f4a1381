#include "array/thread_team.h"

#include <system_error>

namespace cudr {

ThreadTeam::ThreadTeam(std::size_t size) {
  try {
    while (threads_.size() + 1 < size) {
      threads_.emplace_back([this] {
        std::unique_lock lock(mutex_);
        while (!closing_) {
          posted_.wait(lock, [this] { return closing_ || unclaimed_ > 0; });
          work(lock);
        }
      });
    }
  } catch (const std::system_error&) {
    // At the system's limit on threads, a smaller team does the same work.
  }
}

ThreadTeam::~ThreadTeam() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadTeam::run(std::size_t count, const Task& task) {
  std::unique_lock lock(mutex_);
  task_ = &task;
  unclaimed_ = unfinished_ = count;
  posted_.notify_all();
  work(lock);
  finished_.wait(lock, [this] { return unfinished_ == 0; });
}

void ThreadTeam::work(std::unique_lock<std::mutex>& lock) {
  while (unclaimed_ > 0) {
    const std::size_t index = --unclaimed_;
    lock.unlock();
    (*task_)(index);
    lock.lock();
    if (--unfinished_ == 0) finished_.notify_one();
  }
}

}  // namespace cudr
