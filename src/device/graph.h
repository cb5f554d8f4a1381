// gpu_graph(): records work once, and replays it with one launch.
#pragma once

#include "core/weak_reference.h"
#include "device/capture.h"

namespace cudr {

class Graph final : public Handle {
 public:
  explicit Graph(Device& device) : device_(device) {}
  ~Graph() override;

  void record(FunctionRef<void()> body);
  void replay(Stream& stream);

  const char* type() const override { return "gpu_graph"; }
  std::string summary() const override;
  std::optional<Native> native(std::string_view c_type) override;

  // What bindings have made the graph use, by routine and node. Each is a binding::Kept.
  std::map<std::pair<const void*, std::uint64_t>, std::shared_ptr<const void>> additions;
  Anchor anchor;

 private:
  Device& device_;
  Capture capture_;
  CUgraph graph_ = nullptr;
  CUgraphExec executable_ = nullptr;
  std::size_t node_count_ = 0;
};

}  // namespace cudr
