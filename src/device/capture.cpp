#include "device/capture.h"

namespace cudr {

Capture::~Capture() {
  for (const auto& use : uses_) {
    Allocation& allocation = *use.first;
    if (--allocation.pins_ == 0 && allocation.freed()) allocation.give_back();
  }
}

CUgraph Capture::record(Device& device, FunctionRef<void()> body) {
  if (active_ != nullptr) active_->stream_->forbid_in_capture("Another gpu_graph()");
  // Made now, because stop() may not throw.
  device.state<Memory>();
  // Allocations and uploads go on meanwhile on the default stream, which a blocking stream or a
  // stricter mode would forbid.
  stream_ = Stream::create(device, CU_STREAM_NON_BLOCKING);
  {
    const ContextScope scope(device.context());
    cu::cuStreamBeginCapture(stream_->get(), CU_STREAM_CAPTURE_MODE_RELAXED);
  }
  stream_->set_capture(this);
  active_ = this;
  CUgraph graph = nullptr;
  try {
    const StreamScope current(*stream_);
    body();
  } catch (...) {
    if (stop(graph) == CUDA_SUCCESS) cu::cuGraphDestroy.quietly(graph);
    throw;
  }
  cu::cuStreamEndCapture.check(stop(graph));
  return graph;
}

CUresult Capture::stop(CUgraph& graph) noexcept {
  const std::shared_ptr<Stream> stream = std::move(stream_);
  stream->set_capture(nullptr);
  active_ = nullptr;
  Device& device = stream->device();
  if (!device.context().alive()) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  const ContextScope scope(device.context());
  const CUresult status = cu::cuStreamEndCapture.unchecked(stream->get(), &graph);
  device.state<Memory>().release_postponed();
  return status;
}

void Capture::note_use(Allocation& allocation, Access access) {
  const auto [use, is_new] = uses_.emplace(allocation.shared_from_this(), access);
  if (is_new) ++allocation.pins_;
  if (access == Access::kWrite) use->second = access;
}

void Capture::order_replay(Stream& stream) {
  for (const auto& [allocation, access] : uses_) {
    if (allocation->address() == 0) continue;
    if (access == Access::kWrite) allocation->announce_write();
    allocation->order(stream, access);
  }
}

}  // namespace cudr
