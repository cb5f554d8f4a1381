#include "device/profile.h"

#include <cudr/guard.h>

#include <algorithm>
#include <map>

namespace cudr {
namespace {

constexpr const char* kKindNames[] = {"kernel", "graph", "upload", "download", "copy", "fill"};
// Each span holds two events, so an endless loop must not profile for ever.
constexpr std::size_t kMostSpans = 1000000;

Profile* active_profile = nullptr;

SEXP profile_run(SEXP body) {
  current_stream().forbid_in_capture("Profiling");
  Profile profile;
  call_r(body);
  return profile.table();
}
CUDR_EXPORT(profile_run);

}  // namespace

Profile::Span::Span(Stream& stream, WorkKind kind, const char* name, std::size_t bytes)
    : device(stream.device()),
      stream(stream.number()),
      kind(kind),
      name(name),
      bytes(bytes),
      start(device),
      end(device) {}

Profile::Profile() {
  if (active_profile != nullptr) fail(kArgumentError, "gpu_profile() cannot be nested.");
  active_profile = this;
}

Profile::~Profile() { active_profile = nullptr; }

Profile* Profile::active() { return active_profile; }

CUevent Profile::begin_span(Stream& stream, WorkKind kind, const char* name, std::size_t bytes) {
  if (spans_.size() == kMostSpans) {
    fail("cudr_limit_error", "gpu_profile() records at most ", kMostSpans,
         " kernels and copies. Profile a shorter run.");
  }
  Span& span = spans_.emplace_back(stream, kind, name, bytes);
  span.start.record(stream);
  return span.end.get();
}

SEXP Profile::table() {
  active_profile = nullptr;
  // Events compare only within a device, so each device's clock starts with its earliest work.
  std::map<Device*, std::pair<Event*, double>> origins;
  std::vector<std::string> names, kinds;
  std::vector<int> devices, streams;
  std::vector<double> starts, durations, sizes;
  for (Span& span : spans_) {
    span.end.wait();
    auto& [first, earliest] = origins.try_emplace(&span.device, &span.start, 0.0).first->second;
    names.emplace_back(span.name);
    kinds.emplace_back(kKindNames[static_cast<int>(span.kind)]);
    devices.push_back(span.device.ordinal());
    streams.push_back(span.stream);
    starts.push_back(span.start.seconds_since(*first));
    durations.push_back(span.end.seconds_since(span.start));
    sizes.push_back(static_cast<double>(span.bytes));
    earliest = std::min(earliest, starts.back());
  }
  for (std::size_t row = 0; row < spans_.size(); ++row) {
    starts[row] -= origins[&spans_[row].device].second;
  }
  return ListBuilder()
      .add("name", r_strings(names))
      .add("kind", r_strings(kinds))
      .add("device", r_integers(devices))
      .add("stream", r_integers(streams))
      .add("start", r_doubles(starts))
      .add("seconds", r_doubles(durations))
      .add("bytes", r_doubles(sizes))
      .data_frame();
}

}  // namespace cudr
