#include "device/graph.h"

#include <cudr/guard.h>

#include "device/work.h"
#include "driver/failure.h"

namespace cudr {
namespace {

SEXP graph_record(SEXP body) {
  auto graph = std::make_shared<Graph>(current_device());
  graph->record([&] { call_r(body); });
  return wrap_handle(graph, graph->anchor.get());
}
CUDR_EXPORT(graph_record);

void graph_replay(SEXP graph, SEXP stream) {
  as_handle<Graph>(graph, "graph", "a graph").replay(as_stream(stream, ".stream"));
}
CUDR_EXPORT(graph_replay);

}  // namespace

Graph::~Graph() {
  if (!device_.context().alive()) return;
  const ContextScope scope(device_.context());
  // The driver lets a running replay finish.
  if (executable_ != nullptr) cu::cuGraphExecDestroy.quietly(executable_);
  if (graph_ != nullptr) cu::cuGraphDestroy.quietly(graph_);
}

void Graph::record(FunctionRef<void()> body) {
  graph_ = capture_.record(device_, body);
  const ContextScope scope(device_.context());
  cu::cuGraphGetNodes(graph_, nullptr, &node_count_);
  cu::cuGraphInstantiate(&executable_, graph_, 0);
}

void Graph::replay(Stream& stream) {
  if (&stream.device() != &device_) {
    device_.context().require_alive("The graph");
    fail(kArgumentError, "The graph was recorded on device ", device_.ordinal(),
         ", and cannot run on device ", stream.device().ordinal(), ".");
  }
  stream.forbid_in_capture("Replaying a graph");
  capture_.order_replay(stream);
  note_launch("a replayed graph");
  const Work work(stream, WorkKind::kGraph, "graph");
  cu::cuGraphLaunch(executable_, stream.get());
}

std::string Graph::summary() const {
  return concat("of ", node_count_, node_count_ == 1 ? " operation" : " operations", " on device ",
                device_.ordinal());
}

std::optional<Native> Graph::native(std::string_view c_type) {
  if (c_type != "CUgraph" && c_type != "CUgraphExec") return std::nullopt;
  device_.context().require_alive("The graph");
  if (c_type == "CUgraph") return Native{reinterpret_cast<std::uint64_t>(graph_)};
  return Native{reinterpret_cast<std::uint64_t>(executable_)};
}

}  // namespace cudr
