// Runs queued work. A task waits a few milliseconds unless someone needs it, and a thread that
// waits runs what it needs itself. So a launch and a wait wake no thread, and a program that lacks
// a wait sees stale data, as it might on a GPU.
#pragma once

#include <vector>

#include "cpu/driver/stream.h"
#include "cpu/extension.h"

namespace cudr::cpu::driver {

inline Point end_of(Stream& stream) {
  return {share(stream), stream.finished + stream.queue.size()};
}

inline bool reached(const Point& point) {
  return point.stream == nullptr || point.stream->finished >= point.count;
}

// The end of every stream of the context that has work, newest first.
std::vector<Point> pending_work(const Context& context);

// The work in other streams that the legacy stream's rule puts before this stream's next task.
std::vector<Point> implicit_dependencies(const Stream& stream);

void enqueue(Stream& stream, WorkPtr work, std::vector<Point> after = {});

// These let go of the lock, so callers hold on to any object that they use afterwards.
void wait_for_all(const std::vector<Point>& points);
void relieve_full_queue(Stream& stream);
// Whether all are reached. Starts the work, and pauses a caller that keeps asking.
bool poll(const std::vector<Point>& points);
void cancel_kernels();
void allow_interruption(const CudrCpuInterruption* interruption);
void shut_down_scheduler();

}  // namespace cudr::cpu::driver
