#include "cpu/engine/pool.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace cudr::cpu {

class Pool {
 public:
  // Never destroyed: its threads still wait on it when the process exits.
  static Pool& shared() {
    static Pool& pool = *new Pool;
    return pool;
  }

  void open(Helpers& job) {
    {
      const std::lock_guard lock(mutex_);
      grow(job.wanted_);
      open_.push_back(&job);
    }
    has_job_.notify_all();
  }

  void finish(Helpers& job) {
    std::unique_lock lock(mutex_);
    close(job);
    has_left_.wait(lock, [&] { return job.working_ == 0; });
  }

 private:
  void grow(unsigned size) {
    try {
      for (; size_ < size; ++size_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // with fewer threads the job only takes longer
    }
  }

  void close(Helpers& job) {
    open_.erase(std::remove(open_.begin(), open_.end(), &job), open_.end());
  }

  void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      has_job_.wait(lock, [&] { return !open_.empty(); });
      Helpers& job = *open_.front();
      if (--job.wanted_ == 0) close(job);
      ++job.working_;
      lock.unlock();
      job.work_();
      lock.lock();
      if (--job.working_ == 0) has_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_job_, has_left_;
  std::vector<Helpers*> open_;
  unsigned size_ = 0;
};

void Helpers::invite() {
  if (invited_ || wanted_ == 0) return;
  invited_ = true;
  Pool::shared().open(*this);
}

Helpers::~Helpers() {
  if (invited_) Pool::shared().finish(*this);
}

}  // namespace cudr::cpu
