#include "array/staging.h"

#include <algorithm>
#include <deque>

#include "device/event.h"

namespace cudr {

struct StagingBuffer::Slot {
  Slot(Device& device, std::size_t bytes) : done(device, CU_EVENT_DISABLE_TIMING) {
    cu::cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
  }

  bool ready() {
    if (!busy) return true;
    const CUresult status = cu::cuEventQuery.unchecked(done.get());
    if (status == CUDA_ERROR_NOT_READY) return false;
    // A kernel's fault may be reported here and nowhere else.
    cu::cuEventQuery.check(status);
    busy = false;
    return true;
  }

  // Lasts as long as its context.
  void* memory = nullptr;
  Event done;
  bool busy = false;
};

// Buffers of one size, the longest unused first.
struct StagingBuffer::Shelf {
  std::unique_ptr<Slot> take(Device& device) {
    const ContextScope scope(device.context());
    auto found = std::find_if(slots.begin(), slots.end(), [](auto& slot) { return slot->ready(); });
    if (found == slots.end() && (made < most || slots.empty())) {
      auto slot = std::make_unique<Slot>(device, bytes);
      ++made;
      return slot;
    }
    if (found == slots.end()) found = slots.begin();
    std::unique_ptr<Slot> slot = std::move(*found);
    slots.erase(found);
    return slot;
  }

  std::size_t bytes;
  std::size_t most;
  std::size_t made = 0;
  std::deque<std::unique_ptr<Slot>> slots = {};
};

namespace {

// Many small buffers let small uploads queue behind a long kernel without blocking R.
struct Shelves {
  explicit Shelves(Device& /*device*/) {}
  StagingBuffer::Shelf& for_size(std::size_t bytes) { return bytes <= small.bytes ? small : large; }

  StagingBuffer::Shelf small{std::size_t{256} << 10, 32};
  StagingBuffer::Shelf large{StagingBuffer::kLargest, 3};
};

}  // namespace

StagingBuffer::StagingBuffer(Device& device, std::size_t bytes)
    : shelf_(device.state<Shelves>().for_size(bytes)), slot_(shelf_.take(device)) {
  try {
    wait();
  } catch (...) {
    shelf_.slots.push_front(std::move(slot_));
    throw;
  }
}

StagingBuffer::~StagingBuffer() { shelf_.slots.push_back(std::move(slot_)); }

char* StagingBuffer::data() const { return static_cast<char*>(slot_->memory); }

void StagingBuffer::use_on(Stream& stream, FunctionRef<void()> queue) {
  slot_->busy = true;
  try {
    queue();
  } catch (...) {
    // Some of the work may have been queued.
    const ContextScope scope(stream.device().context());
    cu::cuEventRecord.quietly(slot_->done.get(), stream.get());
    throw;
  }
  slot_->done.record(stream);
}

void StagingBuffer::wait() {
  if (slot_->busy) slot_->done.wait();
  slot_->busy = false;
}

}  // namespace cudr
