#include "cpu/driver/capture.h"
#include "cpu/driver/scheduler.h"

namespace cudr::cpu::driver {
namespace {

struct Event : Object {
  using Handle = CUevent;
  static constexpr char kNoun[] = "event";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_HANDLE;

  unsigned flags = 0;
  Point point;
  std::shared_ptr<Clock::time_point> time;  // null until it is recorded
  CaptureMark captured;                     // if it was last recorded in a capture
};

class EventWork : public Work {
 public:
  explicit EventWork(CUevent handle) : event_(share(find<Event>(handle))) {}

  void check_launchable() const override { find<Event>(handle_of(*event_)); }

 protected:
  std::shared_ptr<Event> event_;
};

class RecordWork : public EventWork {
 public:
  using EventWork::EventWork;

  CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_EVENT_RECORD; }
  void describe(CUgraphNodeParams& params) const override {
    params.eventRecord.event = handle_of(*event_);
  }

  void on_enqueue(Stream& stream, Task& task) const override {
    event_->captured = {};
    event_->point = end_of(stream);
    ++event_->point.count;
    event_->time = task.finished = std::make_shared<Clock::time_point>();
  }
};

class WaitWork : public EventWork {
 public:
  using EventWork::EventWork;

  CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_WAIT_EVENT; }
  void describe(CUgraphNodeParams& params) const override {
    params.eventWait.event = handle_of(*event_);
  }

  void on_enqueue(Stream&, Task& task) const override { task.after.push_back(event_->point); }
};

Event& find_uncaptured(CUevent handle) {
  Event& event = find<Event>(handle);
  if (event.captured.capture) {
    invalidate(*event.captured.capture, CUDA_ERROR_CAPTURED_EVENT,
               {"the event was last recorded in a capturing stream"});
  }
  return event;
}

Clock::time_point time_of(const Event& event) {
  require(event.time != nullptr, CUDA_ERROR_INVALID_HANDLE, {"an event has not been recorded"});
  require((event.flags & CU_EVENT_DISABLE_TIMING) == 0, CUDA_ERROR_INVALID_HANDLE,
          {"an event was created with CU_EVENT_DISABLE_TIMING"});
  require(reached(event.point), CUDA_ERROR_NOT_READY, {"an event has not yet happened"});
  return *event.time;
}

void require_capture_for_external(const Stream& stream, unsigned flags) {
  require_flags(flags, CU_EVENT_RECORD_EXTERNAL);
  require(flags == 0 || stream.capture, CUDA_ERROR_ILLEGAL_STATE,
          {"the external flag is valid only during capture"});
}

}  // namespace

WorkPtr make_record_work(CUevent event) { return std::make_shared<RecordWork>(event); }

WorkPtr make_wait_work(CUevent event) { return std::make_shared<WaitWork>(event); }

CUDR_BEGIN_EXPORTS

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return api([&] {
    deref(handle);
    require_flags(flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS);
    require_value((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0,
                  {"CU_EVENT_INTERPROCESS needs CU_EVENT_DISABLE_TIMING"});
    Context& context = current_context();
    Event& event = create<Event>();
    event.context = share(context);
    event.flags = flags;
    *handle = handle_of(event);
  });
}

CUresult cuEventDestroy_v2(CUevent handle) {
  return api([&] {
    Event& event = find<Event>(handle);
    event.captured = {};
    withdraw(event);
  });
}

CUresult cuEventRecordWithFlags(CUevent handle, CUstream stream_handle, unsigned flags) {
  return api([&] {
    Event& event = find<Event>(handle);
    Stream& stream = find_stream(stream_handle);
    require(event.context == stream.context, CUDA_ERROR_INVALID_HANDLE,
            {"the event and the stream belong to different contexts"});
    require_capture_for_external(stream, flags);
    if (stream.capture && flags == 0) {
      event.captured = mark_capture(stream);
    } else {
      submit(stream, make_record_work(handle));
    }
  });
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
  return cuEventRecordWithFlags(handle, stream, 0);
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
  return api([&] {
    Stream& stream = find_stream(stream_handle);
    const Event& event = find<Event>(handle);
    require_capture_for_external(stream, flags);
    if (flags == 0 && event.captured.capture) return join_capture(stream, event.captured);
    if (flags != 0 || !stream.capture) return submit(stream, make_wait_work(handle));
    if (event.time != nullptr) {
      invalidate(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
                 {"a capturing stream cannot wait for an event recorded outside the capture"});
    }
  });
}

CUresult cuEventQuery(CUevent handle) {
  bool happened = false;
  const CUresult status = api([&] {
    const auto event = share(find_uncaptured(handle));
    forbid_unsafe_call("querying an event");
    happened = poll({event->point});
    if (happened && event->context->fault) finish_wait(*event->context);
  });
  return status == CUDA_SUCCESS && !happened ? CUDA_ERROR_NOT_READY : status;
}

CUresult cuEventSynchronize(CUevent handle) {
  return api([&] {
    const auto event = share(find_uncaptured(handle));
    forbid_unsafe_call("waiting for an event");
    wait_for_all({event->point});
    finish_wait(*event->context);
  });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  return api([&] {
    const Event& start = find_uncaptured(start_handle);
    const Event& end = find_uncaptured(end_handle);
    require(start.context == end.context, CUDA_ERROR_INVALID_HANDLE,
            {"the events belong to different contexts"});
    const std::chrono::duration<float, std::milli> elapsed = time_of(end) - time_of(start);
    deref(milliseconds) = elapsed.count();
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
