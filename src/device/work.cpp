#include "device/work.h"

#include "device/profile.h"
#include "device/recording.h"
#include "driver/failure.h"

namespace cudr {

Work::Work(Stream& stream, WorkKind kind, const char* name, std::size_t bytes)
    : scope_(stream.device().context()), stream_(stream) {
  if (kind == WorkKind::kKernel) note_launch(name);
  Recording::count_work(stream);
  Profile* profile = Profile::active();
  if (profile != nullptr && stream.capture() == nullptr) {
    end_ = profile->begin_span(stream, kind, name, bytes);
  }
}

Work::~Work() {
  if (end_ != nullptr) cu::cuEventRecord.quietly(end_, stream_.get());
}

}  // namespace cudr
