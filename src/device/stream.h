#pragma once

#include "device/device.h"
#include "device/waitable.h"

namespace cudr {

class Capture;

// A queue of device work. The streams that cudr makes are blocking, except for a capture's. So each
// is ordered with the default stream, on which bindings and other libraries work unless told
// otherwise.
class Stream final : public Waitable {
 public:
  static std::shared_ptr<Stream> create(Device& device, unsigned flags = CU_STREAM_DEFAULT,
                                        int priority = 0);
  // The device's default stream.
  explicit Stream(Device& device) : device_(device) {}
  // A stream that `owner` releases.
  Stream(Device& device, CUstream stream, std::shared_ptr<Handle> owner);
  ~Stream() override;

  const std::shared_ptr<Handle>& owner() const { return owner_; }
  // The owner is about to release it. The default stream takes its place, after its work.
  void retire();

  CUstream get() const { return stream_; }
  Device& device() const { return device_; }

  // Blocks until the work queued so far is done; see driver/waiting.h. An error in a capture.
  void wait() override;
  // Work queued here from now on starts after the work queued on `other` so far.
  void follow(Stream& other);

  // Non-null inside gpu_graph(), where work is recorded instead of run.
  Capture* capture() const { return capture_; }
  void set_capture(Capture* capture) { capture_ = capture; }
  // Raises cudr_capture_error in a capture. `action` is the subject: "Downloading an array".
  void forbid_in_capture(const char* action) const;
  // A stream whose work really runs: this one, or in a capture the device's default stream.
  Stream& outside_capture() { return capture_ == nullptr ? *this : device_.default_stream(); }
  // In a capture, makes `object` (a module, say) live as long as the graph.
  void keep_for_graph(const std::shared_ptr<void>& object);

  const char* type() const override { return "gpu_stream"; }
  std::string summary() const override;
  std::optional<Native> native(std::string_view c_type) override;
  // 0 for the default stream, then in order of creation.
  int number() const { return number_; }

 private:
  Device& device_;
  CUstream stream_ = nullptr;
  std::shared_ptr<Handle> owner_;
  // Marks this stream's progress for those that follow it.
  CUevent marker_ = nullptr;
  Capture* capture_ = nullptr;
  int number_ = 0;
};

// The stream of the innermost gpu_with_stream() or gpu_graph(), or else the default stream of the
// device that gpu_use() chose.
Stream& current_stream();

// `adopt` gives the Stream for a value that is not one, such as a CUstream, or else null.
void set_stream_adopter(Stream* (*adopt)(SEXP value, const Argument& where));

// A `.stream` argument: NULL is the current stream. Checks that its context is alive.
Stream& as_stream(SEXP value, const Argument& where);

// Makes a stream current for a scope.
class StreamScope {
 public:
  explicit StreamScope(Stream& stream);
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;
  ~StreamScope();

  static bool any_active();

 private:
  std::shared_ptr<Stream> stream_;
  Stream* previous_;
};

}  // namespace cudr
