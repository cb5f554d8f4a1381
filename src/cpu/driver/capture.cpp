#include "cpu/driver/capture.h"

#include <algorithm>
#include <utility>

#include "cpu/driver/graph.h"

namespace cudr::cpu::driver {

struct Capture {
  uint64_t id = 0;
  uint64_t thread = 0;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::shared_ptr<Graph> graph;                  // null once it has ended
  bool owns_graph = true;                        // false where the client supplied it
  std::vector<std::shared_ptr<Stream>> streams;  // it began on the first
  std::string spoiled_by;
  std::vector<CUgraphEdgeData> edges;  // lent by cuStreamGetCaptureInfo
};

namespace {

std::vector<std::shared_ptr<Capture>>& captures() {
  return immortal<std::vector<std::shared_ptr<Capture>>>();
}

Capture& intact(Capture& capture) {
  require(capture.spoiled_by.empty(), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,
          {"an earlier error spoiled the capture: ", capture.spoiled_by});
  return capture;
}

template <class Predicate>
void forbid_if(Predicate in_the_way, CUresult status, Reason reason) {
  try {
    for (const auto& capture : captures()) require(!in_the_way(*capture), status, reason);
  } catch (const Failure& failure) {
    for (const auto& capture : captures()) {
      if (in_the_way(*capture) && capture->spoiled_by.empty()) capture->spoiled_by = failure.reason;
    }
    throw;
  }
}

bool uses(const Capture& capture, const Context& context, bool blocking_only = false) {
  return std::any_of(capture.streams.begin(), capture.streams.end(), [&](const auto& stream) {
    return stream->context.get() == &context &&
           (!blocking_only || stream->kind == Stream::Kind::kBlocking);
  });
}

bool blocks(const Capture& capture, const Stream& stream) {
  return stream.kind == Stream::Kind::kLegacy && uses(capture, *stream.context, true);
}

void add_stream(const std::shared_ptr<Capture>& capture, Stream& stream) {
  stream.capture = capture;
  capture->streams.push_back(share(stream));
}

void extend_tail(Stream& stream, const std::vector<CUgraphNode>& nodes) {
  std::vector<CUgraphNode>& tail = stream.capture_tail;
  for (CUgraphNode node : nodes) {
    if (std::find(tail.begin(), tail.end(), node) == tail.end()) tail.push_back(node);
  }
}

void require_capture_mode(CUstreamCaptureMode mode) {
  require_value(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, {"there is no capture mode ", mode});
}

void begin(Stream& stream, CUstreamCaptureMode mode, Graph* supplied) {
  static uint64_t captures_begun = 0;
  require_capture_mode(mode);
  require(stream.kind != Stream::Kind::kLegacy, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
          {"the legacy default stream cannot be captured"});
  require(!stream.capture, CUDA_ERROR_ILLEGAL_STATE, {"the stream is already capturing"});
  const auto capture = std::make_shared<Capture>();
  capture->id = ++captures_begun;
  capture->thread = this_thread().id;
  capture->mode = mode;
  capture->owns_graph = supplied == nullptr;
  capture->graph = share(supplied == nullptr ? create<Graph>() : *supplied);
  capture->graph->capturing = true;
  add_stream(capture, stream);
  captures().push_back(capture);
}

void end(std::shared_ptr<Capture> capture, bool keep_graph) {
  for (const auto& stream : std::exchange(capture->streams, {})) {
    stream->capture = nullptr;
    stream->capture_tail.clear();
  }
  const auto graph = std::exchange(capture->graph, nullptr);
  graph->capturing = false;
  if (!keep_graph && capture->owns_graph) withdraw(*graph);
  captures().erase(std::find(captures().begin(), captures().end(), capture));
}

// The first stream must have waited for the work of all the others.
void require_joined(const Capture& capture) {
  const auto joined = ancestors(capture.streams.front()->capture_tail);
  for (const auto& stream : capture.streams) {
    for (CUgraphNode node : stream->capture_tail) {
      require(joined.count(&find<Node>(node)) != 0, CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
              {"a stream that joined the capture has work that the first has not waited for"});
    }
  }
}

CUstreamCaptureStatus status_of(const Stream& stream) {
  for (const auto& capture : captures()) {
    require(!blocks(*capture, stream), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
            {"the legacy default stream is unusable while a blocking stream is capturing"});
  }
  if (!stream.capture) return CU_STREAM_CAPTURE_STATUS_NONE;
  return stream.capture->spoiled_by.empty() ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                            : CU_STREAM_CAPTURE_STATUS_INVALIDATED;
}

}  // namespace

void capture_work(Stream& stream, WorkPtr work) {
  Graph& graph = *intact(*stream.capture).graph;
  const auto after = find_nodes(graph, stream.capture_tail.data(), stream.capture_tail.size());
  stream.capture_tail = {handle_of(add_node(graph, std::move(work), after))};
}

CaptureMark mark_capture(Stream& stream) {
  intact(*stream.capture);
  return {stream.capture, stream.capture_tail};
}

void join_capture(Stream& stream, const CaptureMark& mark) {
  require_value(mark.capture->graph != nullptr,
                {"the event was last recorded in a capture that has ended"});
  intact(*mark.capture);
  if (stream.kind == Stream::Kind::kLegacy) {
    invalidate(*mark.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
               {"the legacy default stream cannot join a capture"});
  }
  if (!stream.capture) add_stream(mark.capture, stream);
  if (stream.capture != mark.capture) {
    const auto is_either = [&](const Capture& capture) {
      return &capture == stream.capture.get() || &capture == mark.capture.get();
    };
    forbid_if(is_either, CUDA_ERROR_STREAM_CAPTURE_MERGE,
              {"the stream and the event belong to different captures"});
  }
  extend_tail(stream, mark.tail);
}

void invalidate(Capture& capture, CUresult status, Reason reason) {
  forbid_if([&](const Capture& other) { return &other == &capture; }, status, reason);
  fail(status, reason);
}

void forbid_capture(Stream& stream, const char* action) {
  forbid_implicit_capture(stream);
  if (!stream.capture) return;
  invalidate(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
             {action, " is not allowed while the stream is capturing"});
}

void forbid_implicit_capture(const Stream& stream) {
  forbid_if([&](const Capture& capture) { return blocks(capture, stream); },
            CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
            {"the legacy default stream was used while a blocking stream was capturing"});
}

void forbid_captures_in(const Context& context) {
  forbid_if([&](const Capture& capture) { return uses(capture, context); },
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            {"waiting for a context is not allowed while one of its streams is capturing"});
}

void forbid_unsafe_call(const char* action) {
  const auto prohibits = [](const Capture& capture) {
    const ThreadState& thread = this_thread();
    if (thread.capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
    if (capture.thread == thread.id) return capture.mode != CU_STREAM_CAPTURE_MODE_RELAXED;
    return capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
           thread.capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
  };
  forbid_if(prohibits, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            {action, " is not allowed during a capture, except in relaxed mode"});
}

void abandon_capture_on(Stream& stream) {
  if (stream.capture && stream.capture->streams.front().get() == &stream) {
    end(stream.capture, false);
  }
}

void abandon_captures_of(const Context& context) {
  for (const auto& capture : std::vector(captures())) {
    if (uses(*capture, context)) end(capture, false);
  }
}

CUDR_BEGIN_EXPORTS

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
  return api([&] { begin(find_stream(stream), mode, nullptr); });
}

CUresult cuStreamBeginCaptureToGraph(CUstream handle, CUgraph graph_handle,
                                     const CUgraphNode* dependencies, const CUgraphEdgeData* edges,
                                     size_t count, CUstreamCaptureMode mode) {
  return api([&] {
    Stream& stream = find_stream(handle);
    Graph& graph = find<Graph>(graph_handle);
    require(!graph.capturing, CUDA_ERROR_ILLEGAL_STATE, {"the graph is already being captured"});
    find_nodes(graph, dependencies, count);
    require_plain_edges(edges, count);
    begin(stream, mode, &graph);
    stream.capture_tail.assign(dependencies, dependencies + count);
  });
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  return api([&] {
    store_if_wanted(graph, nullptr);
    const Stream& stream = find_stream(handle);
    const std::shared_ptr<Capture> capture = stream.capture;
    require(capture != nullptr, CUDA_ERROR_ILLEGAL_STATE, {"the stream is not capturing"});
    if (capture->streams.front().get() != &stream) {
      invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED,
                 {"the capture began on another stream"});
    }
    require(capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == this_thread().id,
            CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, {"the capture began on another thread"});
    try {
      require_joined(intact(*capture));
    } catch (const Failure&) {
      end(capture, false);
      throw;
    }
    store_if_wanted(graph, handle_of(*capture->graph));
    end(capture, graph != nullptr);
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return api([&] {
    require_capture_mode(deref(mode));
    std::swap(*mode, this_thread().capture_mode);
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return api([&] { deref(status) = status_of(find_stream(stream)); });
}

CUresult cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** nodes,
                                   const CUgraphEdgeData** edges, size_t* count) {
  return api([&] {
    require_value(edges == nullptr || nodes != nullptr, {"edge data comes only with the nodes"});
    const Stream& stream = find_stream(handle);
    deref(status) = status_of(stream);
    if (*status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;
    Capture& capture = *stream.capture;
    capture.edges.resize(std::max(capture.edges.size(), stream.capture_tail.size()));
    store_if_wanted(id, capture.id);
    store_if_wanted(graph, handle_of(*capture.graph));
    store_if_wanted(nodes, stream.capture_tail.data());
    store_if_wanted(edges, capture.edges.data());
    store_if_wanted(count, stream.capture_tail.size());
  });
}

CUresult cuStreamUpdateCaptureDependencies_v2(CUstream handle, CUgraphNode* dependencies,
                                              const CUgraphEdgeData* edges, size_t count,
                                              unsigned flags) {
  return api([&] {
    require_flags(flags, CU_STREAM_SET_CAPTURE_DEPENDENCIES);
    Stream& stream = find_stream(handle);
    require(stream.capture != nullptr, CUDA_ERROR_ILLEGAL_STATE, {"the stream is not capturing"});
    find_nodes(*intact(*stream.capture).graph, dependencies, count);
    require_plain_edges(edges, count);
    // A copy, since the client may pass back the tail that it was lent.
    const std::vector<CUgraphNode> nodes(dependencies, dependencies + count);
    if (flags == CU_STREAM_SET_CAPTURE_DEPENDENCIES) stream.capture_tail.clear();
    extend_tail(stream, nodes);
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
