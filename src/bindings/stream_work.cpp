#include "bindings/stream_work.h"

#include <deque>

#include "device/raw_streams.h"

namespace cudr::binding {
namespace {

struct OpenCapture {
  Postponement no_releases;
  Uses uses;
  // Null for a stream that was given by name.
  std::shared_ptr<Handle> stream;
  // Set if the capture adds to a graph that already exists.
  std::shared_ptr<Resource> graph;
  // Set once R has been given the graph.
  std::shared_ptr<Resource> unfinished_graph;
  // R can get either graph back, and with it the functions of its host nodes.
  Root graph_anchor;
  Root unfinished_anchor;
};
using Captures = std::map<CUstream, OpenCapture>;

struct QueuedWork {
  CUevent done;
  std::shared_ptr<Context> context;
  Uses uses;
};

// Neither is ever destroyed: at exit the driver may already be gone.
auto& captures = *new Captures;
auto& in_flight = *new std::deque<QueuedWork>;

CUresult progress_of(const QueuedWork& work) {
  if (!work.context->alive()) return CUDA_SUCCESS;
  if (work.done == nullptr) return CUDA_ERROR_NOT_READY;
  const CUresult status = cu::cuEventQuery.unchecked(work.done);
  if (status != CUDA_ERROR_NOT_READY) cu::cuEventDestroy.quietly(work.done);
  return status;
}

// The graph of a capture in progress is valid only if the capture ends well.
void note_captured_graph(const Invocation& call, CUstream stream) {
  const auto capture = captures.size() == 1 ? captures.begin() : captures.find(stream);
  if (capture == captures.end()) return;
  for (const auto& made : call.held().made) {
    if (std::string_view(made->c_type()) != "CUgraph") continue;
    capture->second.unfinished_graph = made;
    capture->second.unfinished_anchor = Root(made->anchor());
  }
}

void abandon(Captures::iterator capture) {
  if (capture == captures.end()) return;
  const std::shared_ptr<Resource>& graph = capture->second.unfinished_graph;
  if (graph != nullptr && graph != capture->second.graph) graph->mark_released();
  captures.erase(capture);
}

// A capture whose context has gone can never be ended, and would hold back every release.
void abandon_lost_captures() {
  for (auto next = captures.begin(); next != captures.end();) {
    const auto capture = next++;
    try {
      if (capture->second.stream != nullptr) capture->second.stream->native("CUstream");
    } catch (const Error&) {
      abandon(capture);
    }
  }
}

// A capture can spread to other streams, so every open one keeps what any of them uses.
void keep_for_captures(const Invocation& call) {
  // If another library is capturing, the graph's life is unknown.
  static auto& forever = *new Uses;
  const Uses uses = call.uses();
  if (captures.empty()) forever.add(uses);
  for (auto& [origin, capture] : captures) capture.uses.add(uses);
  // The graph frees what is allocated in it.
  for (const auto& made : call.held().made) {
    if (made->description().is(kMemory) && made->ownership() != nullptr) made->disown();
  }
}

void keep_until_done(const Invocation& call, CUstream stream) {
  CUcontext context = nullptr;
  const bool is_known = cu::cuStreamGetCtx.quietly(stream, &context) && context != nullptr;
  QueuedWork work{nullptr, is_known ? context_of(context) : current_context(), call.uses()};
  const ContextScope scope(*work.context);
  in_flight.push_back(std::move(work));
  cu::cuEventCreate(&in_flight.back().done, CU_EVENT_DISABLE_TIMING);
  cu::cuEventRecord(in_flight.back().done, stream);
}

}  // namespace

void forget_stream(CUstream stream) { abandon(captures.find(stream)); }

void keep_for_stream(const Invocation& call, CUstream stream) {
  const bool lends = call.lends_host_objects();
  if (!lends && captures.empty()) return;
  if (!is_capturing(stream)) {
    if (lends) keep_until_done(call, stream);
  } else if (std::strstr(call.routine(), "Capture") != nullptr) {
    // These take the graph and its nodes, which must not keep themselves alive.
    note_captured_graph(call, stream);
  } else {
    keep_for_captures(call);
  }
}

bool has_work_to_drop() {
  return !in_flight.empty() || !captures.empty() || Postponement::has_any();
}

// Each call looks at the oldest few, so that a long queue costs no more than a short one.
void drop_finished_work() {
  abandon_lost_captures();
  Postponement::catch_up();
  for (int unfinished = 0; unfinished < 2 && !in_flight.empty() && captures.empty();) {
    QueuedWork work = std::move(in_flight.front());
    in_flight.pop_front();
    const CUresult status = progress_of(work);
    if (status == CUDA_ERROR_NOT_READY) {
      in_flight.push_back(std::move(work));
      ++unfinished;
    } else {
      drop_after_queued_calls(std::move(work.uses.callbacks));
      cu::cuEventQuery.check(status);
    }
  }
}

void begin_capture(const Invocation& call, CUstream stream, Resource* graph) {
  OpenCapture& capture = captures[stream];
  if (const Input* input = call.input_with("CUstream", to_bits(stream))) {
    capture.stream = share(*input->handle);
  }
  if (graph == nullptr) return;
  capture.graph = share(graph->owner());
  capture.graph_anchor = Root(graph->anchor());
}

void end_capture(CUstream stream, Resource* graph) {
  const auto capture = captures.find(stream);
  if (capture == captures.end()) return;
  if (graph == nullptr) {
    if (!is_capturing(capture->first)) abandon(capture);
    return;
  }
  if (Resource* given = capture->second.graph.get()) {
    // The result is the graph that the caller gave, not a second one to be destroyed.
    if (graph != given) graph->hand_over_to(*given);
    graph = given;
  }
  graph->keep(Resource::new_purpose(), std::move(capture->second.uses));
  captures.erase(capture);
}

}  // namespace cudr::binding
