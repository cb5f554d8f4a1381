#include "compiler/plan/uploads.h"

#include <cudr/guard.h>

#include <algorithm>
#include <cstring>

#include "array/r_vector.h"
#include "array/transfer.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "device/shortage.h"

namespace cudr::compiler {
namespace {

constexpr std::size_t kMostKept = 64;
constexpr std::size_t kMostBytesCompared = 32768;

struct Upload {
  Root vector;
  ArrayPtr array;
};

// A short vector is known by its values, so one that is made again at each step is uploaded once.
struct ShortUpload {
  std::string bytes;
  ArrayPtr array;
};

int scopes = 0;

std::vector<ShortUpload>& short_uploads() {
  static auto& kept = *new std::vector<ShortUpload>();
  return kept;
}

// The one that was used last is last.
std::vector<Upload>& uploads() {
  static auto& kept = *new std::vector<Upload>();
  return kept;
}

std::vector<void (*)()>& followers() {
  static std::vector<void (*)()> all;
  return all;
}

// Drops the copies of vectors that nothing else refers to, and then the oldest of the rest until
// they take at most a quarter of the device.
void make_room(Device& device, std::size_t bytes) {
  std::vector<Upload>& kept = uploads();
  for (std::size_t place = kept.size(), count = 1; place-- > 0;) {
    const bool is_wanted = MAYBE_SHARED(kept[place].vector.get());
    if (is_wanted) bytes += kept[place].array->bytes();
    if (is_wanted && bytes <= device_bytes(device) / 4 && ++count <= kMostKept) continue;
    kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(place));
  }
}

ArrayPtr uploaded_by_value(const Object& vector, Device& device) {
  std::string bytes(vector.shape.length * size_of(vector.type), '\0');
  std::memmove(bytes.data(), readable_elements(vector.r, 0, vector.shape.length, bytes.data()),
               bytes.size());
  std::vector<ShortUpload>& kept = short_uploads();
  const auto found = std::find_if(kept.begin(), kept.end(), [&](const ShortUpload& upload) {
    return upload.array->element_type() == element_type_of(vector.type) &&
           &upload.array->device() == &device && upload.bytes == bytes;
  });
  if (found != kept.end()) {
    std::rotate(found, found + 1, kept.end());
    return kept.back().array;
  }
  const bool is_zeros = bytes.find_first_not_of('\0') == std::string::npos;
  ArrayPtr copy = is_zeros
                      ? Array::create(current_stream(), element_type_of(vector.type), vector.shape)
                      : upload_afresh(vector, vector.type);
  if (is_zeros) fill_with_zeros(*copy, current_stream());
  if (kept.size() == kMostKept) kept.erase(kept.begin());
  kept.push_back({std::move(bytes), copy});
  return copy;
}

void register_uploads(DllInfo* /*dll*/) { when_memory_is_short(forget_uploads); }
CUDR_ON_LOAD(register_uploads);

}  // namespace

UploadScope::UploadScope() {
  forget_uploads();
  ++scopes;
}

UploadScope::~UploadScope() {
  if (--scopes == 0) short_uploads().clear();
  forget_uploads();
}

bool are_uploads_kept() { return scopes > 0; }

void forget_uploads() {
  uploads().clear();
  for (void (*forget)() : followers()) forget();
}

void when_uploads_are_forgotten(void (*forget)()) { followers().push_back(forget); }

void note_upload(SEXP vector, ArrayPtr copy) {
  if (scopes == 0) return;
  make_room(copy->device(), copy->bytes());
  uploads().push_back({Root(vector), std::move(copy)});
}

ArrayPtr upload_afresh(const Object& vector, Type type) {
  Journal::note_transfer("upload", vector.name, vector.shape.length * size_of(type));
  const Protected values(vector.is_factor ? call_r("base", "unclass", {vector.r}) : vector.r.get());
  return upload(values, element_type_of(type), current_stream(),
                vector.name.empty() ? "x" : vector.name.c_str());
}

ArrayPtr uploaded(const Object& vector) {
  Stream& stream = current_stream();
  if (scopes == 0 || stream.capture() != nullptr) return upload_afresh(vector, vector.type);
  std::vector<Upload>& kept = uploads();
  const auto found = std::find_if(kept.begin(), kept.end(), [&](const Upload& upload) {
    return upload.vector.get() == vector.r.get() &&
           upload.array->element_type() == element_type_of(vector.type) &&
           &upload.array->device() == &stream.device();
  });
  if (found != kept.end()) {
    std::rotate(found, found + 1, kept.end());
    return kept.back().array;
  }
  if (vector.type != Type::kFloat &&
      vector.shape.length * size_of(vector.type) <= kMostBytesCompared)
    return uploaded_by_value(vector, stream.device());
  make_room(stream.device(), vector.shape.length * size_of(vector.type));
  ArrayPtr copy = upload_afresh(vector, vector.type);
  kept.push_back({vector.r, copy});
  return copy;
}

}  // namespace cudr::compiler
