// Streams, and host functions in them.
#include "cpu/driver/stream.h"

#include <algorithm>

#include "cpu/driver/capture.h"
#include "cpu/driver/limits.h"
#include "cpu/driver/scheduler.h"

namespace cudr::cpu::driver {
namespace {

class HostWork : public Work {
 public:
  HostWork(CUhostFn function, void* data) {
    params_.fn = function;
    params_.userData = data;
  }

  CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_HOST; }
  void describe(CUgraphNodeParams& params) const override { params.host = params_; }

  void run(Stream& stream, const Task&) const override {
    if (stream.context->fault) return;
    const Unlocked unlocked;
    params_.fn(params_.userData);
  }

 private:
  CUDA_HOST_NODE_PARAMS_v2 params_{};
};

// Unlike a host function, it runs after a fault too, and is told of it.
class CallbackWork : public Work {
 public:
  CallbackWork(CUstream stream, CUstreamCallback callback, void* data)
      : stream_(stream), callback_(callback), data_(data) {}

  CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_HOST; }

  void run(Stream& stream, const Task&) const override {
    const CUresult status = stream.context->fault ? stream.context->fault->status : CUDA_SUCCESS;
    const Unlocked unlocked;
    callback_(stream_, status, data_);
  }

 private:
  CUstream stream_;
  CUstreamCallback callback_;
  void* data_;
};

Stream& per_thread_stream(Context& context) {
  const uint64_t thread = this_thread().id;
  for (const auto& [owner, stream] : context.per_thread_streams) {
    if (owner == thread) return *stream;
  }
  const auto stream = make_hidden_stream(context, Stream::Kind::kBlocking);
  return *context.per_thread_streams.emplace_back(thread, stream).second;
}

// What must finish for the stream to count as idle.
std::vector<Point> outstanding_work(Stream& stream) {
  std::vector<Point> points;
  if (stream.kind == Stream::Kind::kLegacy) points = implicit_dependencies(stream);
  if (!stream.queue.empty()) points.push_back(end_of(stream));
  return points;
}

}  // namespace

WorkPtr make_host_work(CUhostFn function, void* data) {
  require_value(function != nullptr, {"the host function is null"});
  return std::make_shared<HostWork>(function, data);
}

std::shared_ptr<Stream> make_hidden_stream(Context& context, Stream::Kind kind) {
  auto stream = std::make_shared<Stream>();
  stream->context = share(context);
  stream->kind = kind;
  return stream;
}

Stream& find_stream(CUstream handle) {
  if (handle == nullptr) {
    handle = this_thread().null_stream_is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  }
  if (handle == CU_STREAM_LEGACY) return *current_context().legacy_stream;
  if (handle == CU_STREAM_PER_THREAD) return per_thread_stream(current_context());
  Stream& stream = find<Stream>(handle);
  usable(*stream.context);
  return stream;
}

void submit(Stream& stream, WorkPtr work) {
  if (stream.capture) return capture_work(stream, std::move(work));
  forbid_implicit_capture(stream);
  enqueue(stream, std::move(work));
  relieve_full_queue(stream);
}

void synchronize(Stream& stream) {
  const auto context = stream.context;
  wait_for_all(outstanding_work(stream));
  finish_wait(*context);
}

CUDR_BEGIN_EXPORTS

CUresult cuStreamCreateWithPriority(CUstream* handle, unsigned flags, int priority) {
  return api([&] {
    deref(handle);
    require_flags(flags, CU_STREAM_NON_BLOCKING);
    const auto stream = make_hidden_stream(
        current_context(), flags == 0 ? Stream::Kind::kBlocking : Stream::Kind::kNonBlocking);
    stream->priority = std::clamp(priority, kGreatestPriority, 0);
    publish(stream, Stream::kNoun);
    *handle = handle_of(*stream);
  });
}

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  return cuStreamCreateWithPriority(handle, flags, 0);
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  return api([&] {
    Stream& stream = find<Stream>(handle);
    abandon_capture_on(stream);
    withdraw(stream);
  });
}

CUresult cuStreamGetPriority(CUstream handle, int* priority) {
  return api([&] { deref(priority) = find_stream(handle).priority; });
}

CUresult cuStreamGetFlags(CUstream handle, unsigned* flags) {
  return api([&] { deref(flags) = find_stream(handle).kind == Stream::Kind::kNonBlocking; });
}

CUresult cuStreamGetId(CUstream handle, unsigned long long* id) {
  return api([&] { deref(id) = find_stream(handle).id; });
}

CUresult cuStreamGetDevice(CUstream handle, CUdevice* device) {
  return api([&] { deref(device) = find_stream(handle).context->device->ordinal; });
}

CUresult cuStreamGetCtx_v2(CUstream handle, CUcontext* context, CUgreenCtx* green_context) {
  return api([&] {
    deref(context) = handle_of(*find_stream(handle).context);
    store_if_wanted(green_context, nullptr);
  });
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  return cuStreamGetCtx_v2(handle, context, nullptr);
}

CUresult cuStreamQuery(CUstream handle) {
  bool idle = false;
  const CUresult status = api([&] {
    Stream& stream = find_stream(handle);
    forbid_capture(stream, "querying a stream");
    forbid_unsafe_call("querying a stream");
    const auto context = stream.context;
    idle = poll(outstanding_work(stream));
    if (idle && context->fault) finish_wait(*context);
  });
  return status == CUDA_SUCCESS && !idle ? CUDA_ERROR_NOT_READY : status;
}

CUresult cuStreamSynchronize(CUstream handle) {
  return api([&] {
    Stream& stream = find_stream(handle);
    forbid_capture(stream, "waiting for a stream");
    forbid_unsafe_call("waiting for a stream");
    synchronize(stream);
  });
}

CUresult cuLaunchHostFunc(CUstream handle, CUhostFn function, void* data) {
  return api([&] { submit(find_stream(handle), make_host_work(function, data)); });
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void* data,
                             unsigned flags) {
  return api([&] {
    require_flags(flags, 0);
    require_value(callback != nullptr, {"the callback is null"});
    Stream& stream = find_stream(handle);
    forbid_capture(stream, "adding a stream callback");
    submit(stream, std::make_shared<CallbackWork>(handle, callback, data));
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
