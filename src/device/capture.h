// What a graph's recorded work needs, so that replays are ordered and nothing goes too soon.
#pragma once

#include <map>
#include <set>

#include "device/allocation.h"

namespace cudr {

class Capture {
 public:
  Capture() = default;
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  // The capture in progress, or null.
  static Capture* active() { return active_; }

  // Runs `body` with a capturing stream current. The caller owns the graph.
  CUgraph record(Device& device, FunctionRef<void()> body);
  // Only during record().
  Stream& stream() const { return *stream_; }

  void note_use(Allocation& allocation, Access access);
  void keep(const std::shared_ptr<void>& object) { kept_.insert(object); }

  // Orders a replay on `stream` with the other uses of the graph's memory.
  void order_replay(Stream& stream);

 private:
  CUresult stop(CUgraph& graph) noexcept;

  static inline Capture* active_ = nullptr;

  std::shared_ptr<Stream> stream_;
  std::map<std::shared_ptr<Allocation>, Access> uses_;
  std::set<std::shared_ptr<void>> kept_;
};

}  // namespace cudr
