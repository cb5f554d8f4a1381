#include "cpu/driver/scheduler.h"

#include <algorithm>
#include <condition_variable>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

namespace cudr::cpu::driver {
namespace {

using std::chrono::microseconds;

constexpr microseconds kStartDelay{5000};
constexpr microseconds kPollPause{1000};
constexpr microseconds kLongWait{10000};
constexpr microseconds kSpinTime{50};
constexpr microseconds kExitPatience{2000000};
constexpr size_t kQueueLength = 1 << 14;
constexpr uint64_t kFewTasks = 4;
constexpr int kMaxWorkers = 16;

// One worker at a time watches the clock. It gives up that role to run a task.
struct Scheduler {
  std::vector<std::shared_ptr<Stream>> busy;  // in the order in which they got work
  uint64_t submissions = 0;
  bool exiting = false;

  int workers = 0, parked_workers = 0;
  bool watched = false;  // the role is filled, or a worker has been called to it
  bool vacancy = false;

  std::condition_variable vacancy_posted, work_wanted, task_finished;
  std::condition_variable wanted_finished;  // a stream has come as far as it was asked to
  // Count requests and finished tasks for threads that spin, without the lock, before they sleep.
  std::atomic<uint64_t> requests{0}, finishes{0};

  Point last_polled;

  const CudrCpuInterruption* interruption = nullptr;
  uint64_t interruptible_thread = 0;
  std::optional<Clock::time_point> waiting_since;  // of that thread
  bool interrupted = false;
};

Scheduler& scheduler() { return immortal<Scheduler>(); }

void sleep_on(std::condition_variable& signal, microseconds longest = microseconds::zero()) {
  std::unique_lock lock(driver_mutex(), std::adopt_lock);
  if (longest == microseconds::zero()) {
    signal.wait(lock);
  } else {
    signal.wait_for(lock, longest);
  }
  lock.release();
}

// Whether the counter moved within the time that a sleep and a wake-up would cost.
bool spin_on(const std::atomic<uint64_t>& counter) {
  const uint64_t before = counter;
  const Clock::time_point deadline = Clock::now() + kSpinTime;
  driver_mutex().unlock();
  while (Clock::now() < deadline) {
    if (counter != before && driver_mutex().try_lock()) return true;
    std::this_thread::yield();
  }
  driver_mutex().lock();
  return counter != before;
}

const Point* first_unreached(const std::vector<Point>& points) {
  const auto found = std::find_if_not(points.begin(), points.end(), reached);
  return found == points.end() ? nullptr : &*found;
}

bool front_is(const Stream& stream, CUgraphNodeType type) {
  return stream.queue.front().work->type() == type;
}

void run_catching_faults(Stream& stream, const Task& task) {
  Failure fault;
  try {
    return task.work->run(stream, task);
  } catch (Failure& failure) {
    fault = std::move(failure);
  } catch (const std::bad_alloc&) {
    fault = {CUDA_ERROR_OUT_OF_MEMORY, "the host has too little memory for the CPU device"};
  }
  if (!stream.context->fault) stream.context->fault = std::move(fault);
}

void run_front(Stream& stream) {
  Scheduler& state = scheduler();
  const auto held = share(stream);
  const Task& task = stream.queue.front();
  stream.clock = std::max(stream.clock, task.submitted);
  for (const Point& point : task.after) {
    if (point.stream) stream.clock = std::max(stream.clock, point.stream->clock);
  }
  stream.running = true;
  stream.cancel = state.exiting || stream.finished < stream.cancelled;
  const Clock::time_point start = Clock::now();
  run_catching_faults(stream, task);
  stream.clock += Clock::now() - start;
  if (task.finished) *task.finished = stream.clock;
  // Destroying work may queue more, so it waits until the queue is in order.
  const WorkPtr work = task.work;
  stream.running = false;
  stream.queue.pop_front();
  ++stream.finished;
  if (stream.queue.empty()) state.busy.erase(std::find(state.busy.begin(), state.busy.end(), held));
  ++state.finishes;
  state.task_finished.notify_all();
  if (stream.finished == stream.wanted) state.wanted_finished.notify_all();
}

// Newest first, the order most likely to show that a consumer does not wait for its producer.
Stream* next_due() {
  const Scheduler& state = scheduler();
  if (state.exiting) return nullptr;
  const Clock::time_point old_enough = Clock::now() - kStartDelay;
  for (auto entry = state.busy.rbegin(); entry != state.busy.rend(); ++entry) {
    Stream& stream = **entry;
    const Task& task = stream.queue.front();
    const bool due = stream.wanted > stream.finished || task.submitted <= old_enough;
    if (due && !stream.running && first_unreached(task.after) == nullptr) return &stream;
  }
  return nullptr;
}

void mark_kernels_cancelled() {
  for (const auto& stream : scheduler().busy) {
    stream->cancelled = end_of(*stream).count;
    stream->cancel = true;
  }
}

// The waiting thread asks as it sleeps. The watcher asks too, since that thread may be running the
// endless kernel itself.
void heed_interruption() {
  Scheduler& state = scheduler();
  if (!state.waiting_since || Clock::now() - *state.waiting_since < kLongWait) return;
  if (state.interruption == nullptr || !state.interruption->is_requested()) return;
  state.interrupted = true;
  mark_kernels_cancelled();
}

void call_watcher();

void watch() {
  Scheduler& state = scheduler();
  uint64_t submissions_seen = 0;
  while (!state.exiting) {
    if (Stream* stream = next_due()) {
      state.watched = false;
      if (state.busy.size() > 1) call_watcher();
      const bool wanted = stream->wanted > stream->finished;
      run_front(*stream);
      if (state.watched) {
        // Carries on with what is due, rather than leave it to the watcher's next tick.
        while ((stream = next_due()) != nullptr) {
          call_watcher();
          run_front(*stream);
        }
        if (state.watched) return;
      }
      state.watched = true;
      if (wanted && next_due() == nullptr) spin_on(state.requests);
    } else if (state.busy.empty() && state.submissions == submissions_seen) {
      break;
    } else {
      submissions_seen = state.submissions;
      sleep_on(state.work_wanted, kStartDelay);
      heed_interruption();
    }
  }
  state.watched = false;
}

[[noreturn]] void work_forever() {
  Scheduler& state = scheduler();
  this_thread().in_callback = true;  // the only client code that runs here
  driver_mutex().lock();
  while (true) {
    while (!state.vacancy) sleep_on(state.vacancy_posted);
    state.vacancy = false;
    --state.parked_workers;
    watch();
    ++state.parked_workers;
  }
}

void call_watcher() {
  Scheduler& state = scheduler();
  if (state.watched) return;
  if (state.parked_workers == 0) {
    if (state.workers == kMaxWorkers) return;
    try {
      std::thread(work_forever).detach();
    } catch (const std::system_error&) {
      if (state.workers == 0) throw;
      return;
    }
    ++state.workers;
    ++state.parked_workers;
  }
  state.watched = state.vacancy = true;
  state.vacancy_posted.notify_one();
}

// The point, among those that `point` needs, whose stream can move next.
const Point& bottleneck(const Point& point) {
  const Point* needed = &point;
  while (const Point* earlier = first_unreached(needed->stream->queue.front().after)) {
    needed = earlier;
  }
  return *needed;
}

void hand_to_worker(Stream& stream, uint64_t count) {
  stream.wanted = std::max(stream.wanted, count);
  if (stream.running) return;
  call_watcher();
  ++scheduler().requests;
  scheduler().work_wanted.notify_one();
}

void wait_for(const Point& point, bool interruptible) {
  while (!reached(point)) {
    require(!scheduler().exiting, CUDA_ERROR_DEINITIALIZED, {"the process is exiting"});
    Stream& stream = *bottleneck(point).stream;
    // Host functions belong on the driver's threads.
    if (!stream.running && !front_is(stream, CU_GRAPH_NODE_TYPE_HOST)) {
      if (interruptible) call_watcher();
      run_front(stream);
    } else {
      hand_to_worker(stream, stream.finished + 1);
      sleep_on(scheduler().task_finished, interruptible ? kStartDelay : microseconds::zero());
      heed_interruption();
    }
  }
}

bool any_kernel_is_stopping() {
  const auto& busy = scheduler().busy;
  return std::any_of(busy.begin(), busy.end(), [](const auto& stream) {
    return stream->running && stream->cancel && front_is(*stream, CU_GRAPH_NODE_TYPE_KERNEL);
  });
}

}  // namespace

std::vector<Point> pending_work(const Context& context) {
  std::vector<Point> points;
  const auto& busy = scheduler().busy;
  for (auto stream = busy.rbegin(); stream != busy.rend(); ++stream) {
    if ((*stream)->context.get() == &context) points.push_back(end_of(**stream));
  }
  return points;
}

std::vector<Point> implicit_dependencies(const Stream& stream) {
  std::vector<Point> points;
  if (stream.kind == Stream::Kind::kLegacy) {
    for (const auto& other : scheduler().busy) {
      if (other->kind == Stream::Kind::kBlocking && other->context == stream.context) {
        points.push_back(end_of(*other));
      }
    }
  } else if (stream.kind == Stream::Kind::kBlocking) {
    const auto& legacy = stream.context->legacy_stream;
    if (legacy && !legacy->queue.empty()) points.push_back(end_of(*legacy));
  }
  return points;
}

void enqueue(Stream& stream, WorkPtr work, std::vector<Point> after) {
  call_watcher();
  Task task{std::move(work), implicit_dependencies(stream), Clock::now(), nullptr};
  task.after.insert(task.after.end(), after.begin(), after.end());
  task.work->on_enqueue(stream, task);
  if (stream.queue.empty()) scheduler().busy.push_back(share(stream));
  stream.queue.push_back(std::move(task));
  ++scheduler().submissions;
}

void wait_for_all(const std::vector<Point>& points) {
  Scheduler& state = scheduler();
  const CudrCpuInterruption* interruption =
      state.interruptible_thread == this_thread().id ? state.interruption : nullptr;
  if (interruption != nullptr) state.waiting_since = Clock::now();
  for (const Point& point : points) wait_for(point, interruption != nullptr);
  if (interruption == nullptr) return;
  state.waiting_since.reset();
  if (!std::exchange(state.interrupted, false)) return;
  const Unlocked unlocked;
  interruption->on_stopped();
}

void relieve_full_queue(Stream& stream) {
  if (stream.queue.size() < kQueueLength) return;
  wait_for_all({{share(stream), end_of(stream).count - kQueueLength / 2}});
}

bool poll(const std::vector<Point>& points) {
  Scheduler& state = scheduler();
  const Point* first = first_unreached(points);
  if (first == nullptr) return true;
  const bool asked_before =
      state.last_polled.stream == first->stream && state.last_polled.count == first->count;
  state.last_polled = *first;
  const Clock::time_point deadline = Clock::now() + kPollPause;
  while (const Point* point = first_unreached(points)) {
    const Point& needed = bottleneck(*point);
    hand_to_worker(*needed.stream, needed.count);
    if (!asked_before || Clock::now() >= deadline) return false;
    // Waking or spinning for each of many tasks would take a core from their kernels.
    if (needed.count - needed.stream->finished > kFewTasks &&
        needed.count == needed.stream->wanted) {
      sleep_on(state.wanted_finished, kPollPause);
    } else if (!spin_on(state.finishes)) {
      sleep_on(state.task_finished, kPollPause);
    }
  }
  return true;
}

void allow_interruption(const CudrCpuInterruption* interruption) {
  scheduler().interruption = interruption;
  scheduler().interruptible_thread = this_thread().id;
}

void cancel_kernels() {
  mark_kernels_cancelled();
  while (any_kernel_is_stopping()) sleep_on(scheduler().task_finished);
}

void shut_down_scheduler() {
  scheduler().exiting = true;
  for (const auto& stream : scheduler().busy) stream->cancel = true;
  const Clock::time_point deadline = Clock::now() + kExitPatience;
  while (any_kernel_is_stopping() && Clock::now() < deadline) {
    sleep_on(scheduler().task_finished, kPollPause);
  }
}

}  // namespace cudr::cpu::driver
