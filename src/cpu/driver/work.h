// The operations that streams queue and graphs hold.
#pragma once

#include <memory>
#include <vector>

#include "cpu/driver/api.h"

namespace cudr::cpu::driver {

struct Stream;
struct Task;

// Never changes once made, so queues and graphs share it. The base class does nothing.
class Work {
 public:
  virtual ~Work() = default;

  virtual CUgraphNodeType type() const { return CU_GRAPH_NODE_TYPE_EMPTY; }
  virtual bool is_cooperative() const { return false; }

  // Fills in the member for type(). Pointers in it last as long as this object.
  virtual void describe(CUgraphNodeParams& /*params*/) const {}

  // Whether `fresh`, of the same type, may take its place in an executable graph.
  virtual CUgraphExecUpdateResult check_update(const Work& /*fresh*/) const {
    return CU_GRAPH_EXEC_UPDATE_SUCCESS;
  }

  // Fails if a graph that holds this work can no longer be launched.
  virtual void check_launchable() const {}

  // What happens at once, as the task joins the stream's queue.
  virtual void on_enqueue(Stream& /*stream*/, Task& /*task*/) const {}

  // What happens in the stream's order. A failure becomes the context's fault.
  virtual void run(Stream& /*stream*/, const Task& /*task*/) const {}
};

using WorkPtr = std::shared_ptr<const Work>;

// The moment at which a stream has finished its first `count` tasks.
struct Point {
  std::shared_ptr<Stream> stream;  // null for a moment that has always passed
  uint64_t count = 0;
};

struct Task {
  WorkPtr work;
  std::vector<Point> after;  // beside the stream's earlier tasks
  Clock::time_point submitted;
  std::shared_ptr<Clock::time_point> finished;  // for an event
};

WorkPtr make_kernel_work(const CUDA_KERNEL_NODE_PARAMS_v3& params, bool cooperative);
WorkPtr make_copy_work(const CUDA_MEMCPY3D& params, CUcontext context);
WorkPtr make_fill_work(const CUDA_MEMSET_NODE_PARAMS_v2& params);
WorkPtr make_host_work(CUhostFn function, void* data);
WorkPtr make_record_work(CUevent event);
WorkPtr make_wait_work(CUevent event);
// Sets params.dptr.
WorkPtr make_graph_allocation_work(CUDA_MEM_ALLOC_NODE_PARAMS_v2& params);
WorkPtr make_graph_free_work(CUdeviceptr address);

inline CUgraphNodeParams params_of(const Work& work) {
  CUgraphNodeParams params{};
  params.type = work.type();
  work.describe(params);
  return params;
}

}  // namespace cudr::cpu::driver
