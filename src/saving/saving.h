// How a handle survives serialization. Its external pointer protects a raw vector whose bytes are
// made only when R serializes it; a reloaded pointer gets its object back from them on first use.
#pragma once

#include <cudr/handle.h>

#include <cstddef>
#include <memory>
#include <optional>

namespace cudr {

// A second base class for a Handle. If one of these calls throws, the object is saved as lost and
// serialization carries on.
class Saveable {
 public:
  virtual ~Saveable() = default;

  // A named list of plain R values. object.size() asks too, so this does not wait for a device.
  virtual SEXP saved_fields() = 0;

  // Bulk data, which goes straight into the saved form.
  virtual std::size_t saved_size() { return 0; }
  virtual void save_bytes(void* /*target*/) {}
};

// wrap_handle() for such an object. R serializes `parent` in its usual way, so a handle given here
// (a kernel's module) is still shared by everything that was saved with it.
SEXP wrap_saveable(std::shared_ptr<Handle> object, SEXP parent = R_NilValue);

// What a file held. It may have been damaged, so check the fields as you would an argument.
struct Saved {
  Root fields;
  SEXP parent;
  const unsigned char* bytes;
  std::size_t size;
};

// static const Restorer restorer("gpu_module", restore_module), where the name is type()'s.
struct Restorer {
  Restorer(const char* type, std::shared_ptr<Handle> (*restore)(const Saved&));
};

// The saved form of a reloaded handle that has not been used yet, without restoring it.
std::optional<Saved> peek_saved(SEXP value);

inline constexpr const char* kSavedFormError = "cudr_saved_form_error";

}  // namespace cudr
