#pragma once

#include "device/stream.h"
#include "driver/waiting.h"

namespace cudr {

enum class WorkKind { kKernel, kGraph, kUpload, kDownload, kCopy, kFill };

// The scope in which one piece of work is queued. It makes the stream's context current, times
// the work for gpu_profile(), notes a kernel as a suspect for later faults and passes on what
// kernels print. Call Allocation::use() before it, so that waiting is not timed.
//
//   const CUdeviceptr to = allocation.use(stream, Access::kWrite);
//   const Work work(stream, WorkKind::kFill, "zeros", bytes);
//   cu::cuMemsetD8Async(to, 0, bytes, stream.get());
class Work {
 public:
  // `name` is a literal, or comes from intern() in driver/failure.h.
  Work(Stream& stream, WorkKind kind, const char* name, std::size_t bytes = 0);
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  ~Work();

 private:
  ContextScope scope_;
  KernelOutput output_;
  Stream& stream_;
  CUevent end_ = nullptr;
};

}  // namespace cudr
