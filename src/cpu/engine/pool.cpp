#include "cpu/engine/pool.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace cudr::cpu {
namespace {

struct Job {
  const std::function<void()>& work;
  unsigned wanted;
  unsigned working = 0;
};

class Pool {
 public:
  void run(Job& job) {
    std::unique_lock lock(mutex_);
    grow(job.wanted);
    open_.push_back(&job);
    lock.unlock();
    has_job_.notify_all();
    job.work();
    lock.lock();
    close(job);
    has_left_.wait(lock, [&] { return job.working == 0; });
  }

 private:
  void grow(unsigned size) {
    try {
      for (; size_ < size; ++size_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // with fewer threads the job only takes longer
    }
  }

  void close(Job& job) { open_.erase(std::remove(open_.begin(), open_.end(), &job), open_.end()); }

  void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      has_job_.wait(lock, [&] { return !open_.empty(); });
      Job& job = *open_.front();
      if (--job.wanted == 0) close(job);
      ++job.working;
      lock.unlock();
      job.work();
      lock.lock();
      if (--job.working == 0) has_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_job_, has_left_;
  std::vector<Job*> open_;
  unsigned size_ = 0;
};

}  // namespace

void share_work(unsigned helpers, const std::function<void()>& work) {
  if (helpers == 0) return work();
  // Never destroyed: its threads still wait on it when the process exits.
  static Pool& pool = *new Pool;
  Job job{work, helpers};
  pool.run(job);
}

}  // namespace cudr::cpu
