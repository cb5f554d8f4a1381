#pragma once

#include <cudr/r.h>

#include <optional>

namespace cudr {

// Refers to `key`, an external pointer, without keeping it alive. `value` lives while both the key
// and this object do, and unlike a Root it may lead back to the key.
class WeakReference {
 public:
  explicit WeakReference(SEXP key, SEXP value = R_NilValue)
      : reference_(R_MakeWeakRef(key, value, R_NilValue, FALSE)) {}
  WeakReference(const WeakReference&) = delete;
  WeakReference& operator=(const WeakReference&) = delete;
  ~WeakReference() { R_RunWeakRefFinalizer(reference_); }

  // Both are NULL once the key has been collected.
  SEXP key() const { return R_WeakRefKey(reference_); }
  SEXP value() const { return R_WeakRefValue(reference_); }

 private:
  Root reference_;
};

// An R object that lives only while R's pointers to some handle hold it. What hangs from it by a
// WeakReference lives as long, and the collector can see if that leads back to the handle.
class Anchor {
 public:
  // Made anew if there is none, so the caller must protect it.
  SEXP get() {
    if (!reference_ || reference_->key() == R_NilValue) {
      const Protected made(R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue));
      reference_.emplace(made);
    }
    return reference_->key();
  }

 private:
  std::optional<WeakReference> reference_;
};

}  // namespace cudr
