#include "compiler/plan/uploads.h"

#include <cudr/guard.h>

#include <algorithm>
#include <utility>

#include "array/transfer.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "device/shortage.h"

namespace cudr::compiler {

struct Upload {
  Root vector;
  ArrayPtr array;
};

namespace {

constexpr std::size_t kSmallestKept = 1024;
constexpr std::size_t kMostUsed = 64;

UploadScope* innermost = nullptr;

// The newest is last.
std::vector<std::weak_ptr<Upload>>& all_uploads() {
  static auto& uploads = *new std::vector<std::weak_ptr<Upload>>();
  return uploads;
}

// Empties the copies of vectors that nothing else refers to, then the oldest of the rest until
// they take at most a quarter of the device.
void make_room(Device& device, std::size_t bytes) {
  auto& all = all_uploads();
  for (auto weak = all.rbegin(); weak != all.rend(); ++weak) {
    const auto upload = weak->lock();
    if (upload == nullptr || upload->array == nullptr) continue;
    if (&upload->array->device() == &device) bytes += upload->array->bytes();
    if (bytes > device_bytes(device) / 4 || !MAYBE_SHARED(upload->vector.get())) *upload = {};
  }
  const auto is_gone = [](const auto& weak) {
    return weak.expired() || weak.lock()->array == nullptr;
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_gone), all.end());
}

void drop_uploads() {
  for (const auto& weak : std::exchange(all_uploads(), {})) {
    if (const auto upload = weak.lock()) *upload = {};
  }
}

void register_uploads(DllInfo*) { when_memory_is_short(drop_uploads); }
CUDR_ON_LOAD(register_uploads);

std::shared_ptr<Upload> find_upload(SEXP vector, Device& device) {
  for (const auto& weak : all_uploads()) {
    auto upload = weak.lock();
    if (upload != nullptr && upload->vector.get() == vector && &upload->array->device() == &device)
      return upload;
  }
  return nullptr;
}

}  // namespace

UploadScope::UploadScope(Uploads& kept) : kept_(kept), outer_(innermost) { innermost = this; }

UploadScope::~UploadScope() {
  innermost = outer_;
  const auto is_small = [](const auto& upload) {
    return upload->array == nullptr || upload->array->bytes() < kSmallestKept;
  };
  used_.erase(std::remove_if(used_.begin(), used_.end(), is_small), used_.end());
  kept_.swap(used_);
}

ArrayPtr upload_afresh(const Object& vector, Type type) {
  Journal::note_transfer("upload", vector.name, vector.shape.length * size_of(type));
  const Protected values(vector.is_factor ? call_r("base", "unclass", {vector.r}) : vector.r.get());
  return upload(values, element_type_of(type), current_stream(),
                vector.name.empty() ? "x" : vector.name.c_str());
}

ArrayPtr uploaded(const Object& vector) {
  Stream& stream = current_stream();
  if (innermost == nullptr || vector.may_change_in_place || stream.capture() != nullptr) {
    return upload_afresh(vector, vector.type);
  }
  auto upload = find_upload(vector.r, stream.device());
  if (upload == nullptr) {
    make_room(stream.device(), vector.shape.length * size_of(vector.type));
    upload = std::make_shared<Upload>(Upload{vector.r, upload_afresh(vector, vector.type)});
    all_uploads().push_back(upload);
  }
  Uploads& used = innermost->used_;
  used.erase(std::remove(used.begin(), used.end(), upload), used.end());
  if (used.size() == kMostUsed) used.erase(used.begin());
  used.push_back(upload);
  return upload->array;
}

}  // namespace cudr::compiler
