#include "bindings/lifetimes.h"

#include <algorithm>
#include <deque>

#include "bindings/callbacks.h"
#include "device/capture.h"
#include "generated/cuda_entries.h"

namespace cudr::binding {
namespace {

struct OpenCapture {
  Postponement no_releases;
  Keepsakes keepsakes;
  bool keeps_host_objects = false;
  std::shared_ptr<Resource> stream;
  std::shared_ptr<Resource> unfinished_graph;
  // Set if the capture adds to a graph that already exists.
  std::shared_ptr<Resource> graph;
};

struct QueuedWork {
  CUevent done;
  std::shared_ptr<Context> context;
  Keepsakes keepsakes;
};

// Neither is ever destroyed: at exit the driver may already be gone.
auto& captures = *new std::map<CUstream, OpenCapture>;
auto& in_flight = *new std::deque<QueuedWork>;

const Field* stream_field(const Call& call) {
  for (const Field& field : call.routine.fields) {
    if (field.is(kIn) && field.shape == Shape::kValue && field.type->is(kStream)) return &field;
  }
  return nullptr;
}

CUstream stream_of(const Call& call) {
  return load<CUstream>(call.frame.slot(*stream_field(call)));
}

// A capture that has been invalidated counts until it is ended.
bool is_capturing(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return cu::cuStreamIsCapturing.quietly(stream, &status) &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

CUresult progress_of(const QueuedWork& work) {
  if (!work.context->alive()) return CUDA_SUCCESS;
  if (work.done == nullptr) return CUDA_ERROR_NOT_READY;
  const CUresult status = cu::cuEventQuery.unchecked(work.done);
  if (status != CUDA_ERROR_NOT_READY) cu::cuEventDestroy.quietly(work.done);
  return status;
}

// The graph of a capture in progress is valid only if the capture ends well.
void note_captured_graph(const Call& call, CUstream stream) {
  const auto capture = captures.size() == 1 ? captures.begin() : captures.find(stream);
  for (const auto& [source, made] : call.outputs) {
    const bool is_graph = std::string_view(made->c_type()) == "CUgraph";
    if (is_graph && capture != captures.end()) capture->second.unfinished_graph = made;
  }
}

void abandon(std::map<CUstream, OpenCapture>::iterator capture) {
  if (capture == captures.end()) return;
  const std::shared_ptr<Resource>& graph = capture->second.unfinished_graph;
  if (graph != nullptr && graph != capture->second.graph) graph->mark_released();
  captures.erase(capture);
}

// A capture can spread to other streams, so every open one keeps what any of them uses.
void keep_for_stream(const Call& call, CUstream stream) {
  const bool lends = call.lends_host_objects();
  Capture* runtime_capture = Capture::active();
  if ((lends || !captures.empty() || runtime_capture != nullptr) && is_capturing(stream)) {
    // These take the graph and its nodes, which must not keep themselves alive.
    if (std::strstr(call.routine.entry->routine(), "Capture") != nullptr)
      return note_captured_graph(call, stream);
    const auto keepsakes = std::make_shared<Keepsakes>(call.keepsakes(nullptr));
    for (auto& [origin, capture] : captures) {
      capture.keepsakes.push_back(keepsakes);
      capture.keeps_host_objects |= lends;
    }
    if (runtime_capture != nullptr) {
      runtime_capture->keep(keepsakes);
    } else if (captures.empty()) {
      // Another library is capturing, so the graph's life is unknown.
      static auto& forever = *new Keepsakes;
      forever.push_back(keepsakes);
    }
    // The graph frees what is allocated in it.
    for (const auto& [source, made] : call.outputs) {
      if (made->description().is(kMemory) && made->ownership() != nullptr) made->disown();
    }
  } else if (lends) {
    CUcontext context = nullptr;
    const bool is_known = cu::cuStreamGetCtx.quietly(stream, &context) && context != nullptr;
    QueuedWork work{nullptr, is_known ? context_of(context) : current_context(),
                    call.keepsakes(nullptr)};
    const ContextScope scope(*work.context);
    in_flight.push_back(std::move(work));
    cu::cuEventCreate(&in_flight.back().done, CU_EVENT_DISABLE_TIMING);
    cu::cuEventRecord(in_flight.back().done, stream);
  }
}

// Tells apart the uses of one routine on one keeper: the node that it sets or makes.
std::uint64_t subject_of(const Call& call) {
  for (int i = 0; i < call.routine.fields.size(); ++i) {
    const Field& field = call.routine.fields[i];
    if (field.shape == Shape::kValue && field.type->is(kPeers)) return call.frame.number(i);
  }
  return 0;
}

void keep_arguments(Call& call) {
  Resource* keeper = call.resource(call.routine.fields[call.routine.keeper]);
  if (keeper == nullptr) return;
  Resource& owner = keeper->owner();
  owner.keep({&call.routine, subject_of(call)}, call.keepsakes(&owner));
  owner.keeps_host_objects |= call.lends_host_objects();
  if (call.options != nullptr) owner.options = call.options;
}

void settle_handle(const Call& call, const Field& field) {
  Resource* resource = call.resource(field);
  if (resource == nullptr) return;
  if (field.is(kReleases)) return resource->mark_released();
  const std::uint64_t address = resource->raw().value;
  const std::uint64_t bytes = field.count < 0 ? 1 : call.frame.number(field.count);
  if (field.is(kDetaches)) return resource->owner().detach(address, bytes);
  resource->owner().attach(*field.release, address, bytes, field.is(kScoped));
}

[[noreturn]] void refuse_release(const Call& call, const Field& field, const std::string& reason) {
  throw Error(
      {"cudr_ownership_error", kArgumentError},
      concat(call.routine.entry->routine(), " cannot release `", field.name, "`: ", reason, "."))
      .with("argument", std::string(field.name));
}

}  // namespace

// Each call looks at the oldest few, so that a long queue costs no more than a short one.
void drop_finished_work() {
  Postponement::catch_up();
  for (int unfinished = 0; unfinished < 2 && !in_flight.empty() && captures.empty();) {
    QueuedWork work = std::move(in_flight.front());
    in_flight.pop_front();
    const CUresult status = progress_of(work);
    if (status == CUDA_ERROR_NOT_READY) {
      in_flight.push_back(std::move(work));
      ++unfinished;
    } else {
      cu::cuEventQuery.check(status);
    }
  }
}

bool begin_releases(Call& call) {
  for (const Field& field : call.routine.fields) {
    if (!field.is(kReleases)) continue;
    const Input* input = call.input_at(call.frame.target(field));
    if (input == nullptr) continue;
    if (is_answering_library()) refuse_release(call, field, "a callback may not release handles");
    Resource* resource = Resource::of(input->handle);
    if (resource == nullptr) {
      refuse_release(call, field, concat("it belongs to a ", input->handle->type()));
    }
    if (field.release == nullptr || resource->state() == Resource::State::kBare) continue;
    if (resource->state() == Resource::State::kBorrowed)
      refuse_release(call, field, "it is borrowed");
    const Ownership* ownership = resource->ownership();
    if (ownership == nullptr) refuse_release(call, field, "only the collector frees it");
    if (std::strcmp(ownership->routine(), field.release->routine) != 0) {
      refuse_release(call, field, concat("that is for ", ownership->routine(), "()"));
    }
    if (std::string_view(input->c_type) == kHostNatives[0]) drop_finished_work();
    if (resource->release_when_unpinned()) return false;
  }
  return true;
}

void settle_lifetimes(Call& call) {
  const Routine& routine = call.routine;
  if (routine.keeper >= 0) keep_arguments(call);
  if (routine.is(kUsesDriver)) {
    const Field* stream = stream_field(call);
    if (stream != nullptr && stream->is(kReleases)) {
      abandon(captures.find(stream_of(call)));
    } else if (stream != nullptr) {
      keep_for_stream(call, stream_of(call));
    }
  }
  for (const Field& field : routine.fields) {
    if ((field.traits & (kReleases | kAttaches | kDetaches)) != 0) settle_handle(call, field);
  }
  drop_finished_work();
}

void begin_capture(Call& call) {
  OpenCapture& capture = captures[stream_of(call)];
  if (Resource* stream = call.resource(*stream_field(call))) capture.stream = share(*stream);
  for (const Field& field : call.routine.fields) {
    Resource* graph = std::strcmp(field.name, "hGraph") == 0 ? call.resource(field) : nullptr;
    if (graph != nullptr) capture.graph = share(graph->owner());
  }
}

void end_capture(Call& call) {
  const auto capture = captures.find(stream_of(call));
  if (capture == captures.end()) return;
  Resource* graph = call.resource(call.field("phGraph"));
  if (graph == nullptr) {
    if (!is_capturing(capture->first)) abandon(capture);
    return;
  }
  if (Resource* given = capture->second.graph.get()) {
    // The result is the graph that the caller gave, not a second one to be destroyed.
    if (graph != given) graph->hand_over_to(*given);
    graph = given;
  }
  static std::uint64_t captures_ended = 0;
  graph->keeps_host_objects |= capture->second.keeps_host_objects;
  graph->keep({&call.routine, ++captures_ended}, std::move(capture->second.keepsakes));
  captures.erase(capture);
}

}  // namespace cudr::binding
