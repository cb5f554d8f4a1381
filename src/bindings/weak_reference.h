#pragma once

#include <cudr/r.h>

namespace cudr::binding {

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

}  // namespace cudr::binding
