#include "device/allocation.h"

#include <algorithm>

#include "device/capture.h"
#include "device/recording.h"
#include "driver/waiting.h"

namespace cudr {
namespace {

// Beyond this, a reader waits for the oldest, so that dropped streams do not pile up here.
constexpr std::size_t kMostReaders = 32;

[[noreturn]] void refuse_freed() {
  fail("cudr_freed_error", "The array's memory has been freed by gpu_free().");
}

}  // namespace

std::shared_ptr<Allocation> Allocation::create(Stream& stream, std::size_t bytes, MemoryKind kind) {
  Device& device = stream.device();
  Stream& running = stream.outside_capture();
  auto allocation = std::make_shared<Allocation>(device, Block{0, 0, kind});
  allocation->writer_ = share(running);
  if (bytes > 0) allocation->block_ = device.state<Memory>().allocate(running, bytes, kind);
  return allocation;
}

std::shared_ptr<Allocation> Allocation::borrow(Device& device, CUdeviceptr address,
                                               std::size_t bytes, std::shared_ptr<void> owner) {
  // Made now, because give_back() may not throw.
  device.state<Memory>();
  auto allocation =
      std::make_shared<Allocation>(device, Block{address, bytes, MemoryKind::kBorrowed});
  allocation->owner_ = std::move(owner);
  allocation->writer_ = share(device.default_stream());
  return allocation;
}

Allocation::~Allocation() { give_back(); }

void Allocation::require_usable() const {
  if (freed_) refuse_freed();
  device_.context().require_alive("The array");
}

CUdeviceptr Allocation::use(Stream& stream, Access access) {
  // A caller that holds a stream has checked that stream's context.
  if (freed_ || &stream.device() != &device_) require_usable();
  if (access == Access::kWrite) announce_write();
  order(stream, access);
  return block_.address;
}

void Allocation::add_late_reader(const std::shared_ptr<LateReader>& reader, KeepValues keep) {
  late_readers_.add(reader);
  keep_values_ = keep;
}

bool Allocation::has_late_readers() const { return !late_readers_.living().empty(); }

void Allocation::announce_write() {
  ++version_;
  if (!late_readers_.is_empty()) serve_late_readers();
}

void Allocation::serve_late_readers() {
  keep_values_(late_readers_.living());
  late_readers_.clear();
}

void Allocation::order(Stream& stream, Access access) {
  if (Capture* capture = stream.capture()) return capture->note_use(*this, access);
  if (writer_.get() == &stream && (access == Access::kRead || readers_.empty())) return;
  follow_other_streams(stream, access);
}

void Allocation::follow_other_streams(Stream& stream, Access access) {
  const bool has_read = std::any_of(readers_.begin(), readers_.end(),
                                    [&](const auto& reader) { return reader.get() == &stream; });
  if (access == Access::kRead && has_read) return;
  // Even after a read of its own: the writer may have read since, which is not recorded.
  stream.follow(*writer_);
  if (access == Access::kWrite) {
    for (const auto& reader : readers_) stream.follow(*reader);
    readers_.clear();
    writer_ = share(stream);
    return;
  }
  if (readers_.size() == kMostReaders) {
    stream.follow(*readers_.front());
    readers_.erase(readers_.begin());
  }
  readers_.push_back(share(stream));
}

CUdeviceptr Allocation::lend() {
  require_usable();
  announce_write();
  lent_ = true;
  if (Capture* capture = Capture::active()) capture->note_use(*this, Access::kWrite);
  order(device_.default_stream(), Access::kWrite);
  return block_.address;
}

void Allocation::wait(Access access) {
  require_usable();
  if (Capture* capture = Capture::active()) capture->stream().forbid_in_capture("Reading an array");
  // Under WSL and on some boards, the host faults on managed memory while any kernel runs.
  if (block_.kind == MemoryKind::kManaged &&
      device_.attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) == 0) {
    const ContextScope scope(device_.context());
    wait_for_context();
    return;
  }
  // Copies, because a wait runs R code, which may use this memory.
  const std::shared_ptr<Stream> writer = writer_;
  const auto readers = access == Access::kWrite ? readers_ : decltype(readers_)();
  writer->wait();
  for (const auto& reader : readers) reader->wait();
}

std::shared_ptr<void> Allocation::pin() {
  ++pins_;
  return {this, [self = shared_from_this()](void*) {
            if (--self->pins_ == 0 && self->freed_) self->give_back();
          }};
}

void Allocation::free() noexcept {
  ++version_;
  freed_ = true;
  if (pins_ == 0) give_back();
}

void Allocation::give_back() noexcept {
  if (block_.address == 0) return;
  Memory& memory = device_.state<Memory>();
  try {
    // The writer is another device's stream after a peer copy.
    Stream& last = &writer_->device() == &device_ ? *writer_ : device_.default_stream();
    if (device_.context().alive()) order(last, Access::kWrite);
  } catch (const Error&) {
    // Unordered work may remain, so treat it as unknown work.
    lent_ = true;
  }
  const Block block = std::exchange(block_, Block{0, block_.bytes, block_.kind});
  Stream* last_user = lent_ ? nullptr : writer_.get();
  if (!Recording::takes_over(block, last_user)) memory.release(block, last_user, std::move(owner_));
  readers_.clear();
  writer_.reset();
}

}  // namespace cudr
