// Device copies of R vectors. One is reused only within a call of a gpu_function(), and only until
// code runs that could change a vector by reference, as data.table and Rcpp do. A copy holds a
// reference to its vector, so R itself duplicates the vector rather than change it in place. The
// copy of a short vector is found by its values instead, and lasts for the whole call.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

// Within its scope, uploaded() shares copies.
class UploadScope {
 public:
  UploadScope();
  UploadScope(const UploadScope&) = delete;
  UploadScope& operator=(const UploadScope&) = delete;
  ~UploadScope();
};

// A copy that must not be written to.
ArrayPtr uploaded(const Object& vector);
// A copy that may be written to.
ArrayPtr upload_afresh(const Object& vector, Type type);

// Tells uploaded() of a copy that exists already.
void note_upload(SEXP vector, ArrayPtr copy);
bool are_uploads_kept();
void forget_uploads();
// For what is worked out from copies, and is to go with them.
void when_uploads_are_forgotten(void (*forget)());

}  // namespace cudr::compiler
