#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <vector>

#include "cpu/driver/context.h"
#include "cpu/driver/work.h"

namespace cudr::cpu::driver {

struct Capture;

struct Stream : Object {
  using Handle = CUstream;
  static constexpr char kNoun[] = "stream";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_HANDLE;

  // Legacy and blocking streams of a context wait for each other.
  enum class Kind { kLegacy, kBlocking, kNonBlocking };

  Kind kind = Kind::kBlocking;
  int priority = 0;

  std::deque<Task> queue;  // a task stays at the front while it runs
  uint64_t finished = 0;   // how many tasks
  uint64_t wanted = 0;     // someone waits for this many
  uint64_t cancelled = 0;  // kernels among this many are dropped
  bool running = false;
  std::atomic<bool> cancel{false};
  Clock::time_point clock;  // when it would have got here, had each task begun when it could

  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> capture_tail;  // on which the next captured node depends
};

// A stream without a handle of its own.
std::shared_ptr<Stream> make_hidden_stream(Context& context, Stream::Kind kind);

// Takes the null and the special streams too.
Stream& find_stream(CUstream handle);

// Queues the work, or adds it to the graph that the stream is capturing.
void submit(Stream& stream, WorkPtr work);

// Waits for all that the stream must finish, as the client's own synchronization.
void synchronize(Stream& stream);

}  // namespace cudr::cpu::driver
