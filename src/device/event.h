#pragma once

#include "device/stream.h"

namespace cudr {

// A point in a stream's work.
class Event final : public Waitable {
 public:
  explicit Event(Device& device, unsigned flags = CU_EVENT_DEFAULT);
  ~Event() override;

  CUevent get() const { return event_; }
  void record(Stream& stream);
  void wait() override;
  // Both must be complete, and made with timing on one device.
  double seconds_since(const Event& start) const;

  const char* type() const override { return "gpu_event"; }
  std::string summary() const override;
  std::optional<Native> native(std::string_view c_type) override;

 private:
  Device& device_;
  CUevent event_ = nullptr;
};

}  // namespace cudr
