// Device copies of R vectors, reused for as long as the vector is the same object. A copy holds a
// reference to its vector, so R duplicates the vector rather than change it in place.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

struct Upload;

// The copies that one function keeps from call to call: those that its last call used.
using Uploads = std::vector<std::shared_ptr<Upload>>;

// Within its scope, uploaded() shares copies and leaves the large ones in `kept`.
class UploadScope {
 public:
  explicit UploadScope(Uploads& kept);
  UploadScope(const UploadScope&) = delete;
  UploadScope& operator=(const UploadScope&) = delete;
  ~UploadScope();

 private:
  friend ArrayPtr uploaded(const Object& vector);

  Uploads& kept_;
  Uploads used_;
  UploadScope* outer_;
};

// A copy that must not be written to.
ArrayPtr uploaded(const Object& vector);
// One that may.
ArrayPtr upload_afresh(const Object& vector, Type type);

}  // namespace cudr::compiler
