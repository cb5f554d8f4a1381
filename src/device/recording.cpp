#include "device/recording.h"

#include <cudr/guard.h>

#include "device/shortage.h"
#include "device/work.h"
#include "driver/failure.h"

namespace cudr {
namespace {

constexpr std::size_t kMostNodes = 4096;

void register_recordings(DllInfo* /*dll*/) { when_memory_is_short(Recording::abandon_active); }
CUDR_ON_LOAD(register_recordings);

}  // namespace

Recording::Recording(Stream& stream, std::size_t most_bytes)
    : stream_(share(stream)), room_(most_bytes), first_wait_(waits_so_far()) {
  abandon_active();
  // Made now, because abandon() may not throw.
  stream.device().state<Memory>();
  const ContextScope scope(stream.device().context());
  cu::cuGraphCreate(&graph_, 0);
  active_ = this;
}

void Recording::abandon_active() noexcept {
  if (active_ != nullptr) active_->abandon();
}

void Recording::abandon() noexcept {
  if (!is_active()) return;
  active_ = nullptr;
  Device& device = stream_->device();
  for (const Block& block : held_) device.state<Memory>().release(block, stream_.get(), nullptr);
  if (!device.context().alive()) return;
  const ContextScope scope(device.context());
  // The driver lets a running replay finish.
  if (executable_ != nullptr) cu::cuGraphExecDestroy.quietly(executable_);
  cu::cuGraphDestroy.quietly(graph_);
}

void Recording::count_work(const Stream& stream) {
  if (active_ == nullptr || active_->executable_ != nullptr) return;
  if (&stream != active_->stream_.get() || ++active_->counted_ > kMostNodes) abandon_active();
}

template <typename Routine, typename... Details>
void Recording::add(Routine& routine, Details... details) {
  if (executable_ != nullptr) return;
  CUgraphNode node = nullptr;
  const bool is_first = last_ == nullptr;
  if (routine.unchecked(&node, graph_, is_first ? nullptr : &last_, is_first ? 0 : 1, details...) !=
      CUDA_SUCCESS) {
    return abandon();
  }
  last_ = node;
  ++added_;
}

void Recording::add_kernel(const CUDA_KERNEL_NODE_PARAMS& kernel, std::shared_ptr<void> module) {
  modules_.insert(std::move(module));
  add(cu::cuGraphAddKernelNode, &kernel);
}

void Recording::add_copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = from;
  copy.dstDevice = to;
  copy.WidthInBytes = copy.srcPitch = copy.dstPitch = bytes;
  copy.Height = copy.srcHeight = copy.dstHeight = copy.Depth = 1;
  add(cu::cuGraphAddMemcpyNode, &copy, stream_->device().context().get());
}

void Recording::add_fill(CUdeviceptr to, unsigned value, unsigned size, std::size_t count) {
  const CUDA_MEMSET_NODE_PARAMS fill{to, size * count, value, size, count, 1};
  add(cu::cuGraphAddMemsetNode, &fill, stream_->device().context().get());
}

bool Recording::takes_over(const Block& block, const Stream* last_user) noexcept {
  if (active_ == nullptr) return false;
  if (block.kind != MemoryKind::kDevice || last_user != active_->stream_.get() ||
      block.bytes > active_->room_) {
    abandon_active();
    return false;
  }
  active_->room_ -= block.bytes;
  active_->held_.push_back(block);
  return true;
}

bool Recording::finish() {
  if (!is_active() || added_ == 0 || added_ != counted_ || waits_so_far() != first_wait_)
    return false;
  const ContextScope scope(stream_->device().context());
  return cu::cuGraphInstantiate.unchecked(&executable_, graph_, 0) == CUDA_SUCCESS;
}

void Recording::feed(CUdeviceptr to, CUdeviceptr source, std::size_t bytes) {
  feeds_.push_back({to, source, bytes});
}

void Recording::replay() {
  for (const auto& [to, source, bytes] : feeds_) {
    const Work work(*stream_, WorkKind::kCopy, "copy", bytes);
    cu::cuMemcpyAsync(to, source, bytes, stream_->get());
  }
  note_launch("a replayed graph");
  const Work work(*stream_, WorkKind::kGraph, "graph");
  cu::cuGraphLaunch(executable_, stream_->get());
}

}  // namespace cudr
