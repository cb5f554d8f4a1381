#include <cudr/guard.h>

#include <cstring>
#include <utility>
#include <vector>

#include "saving/saved_form.h"

namespace cudr {
namespace {

using Restore = std::shared_ptr<Handle> (*)(const Saved&);

std::vector<std::pair<const char*, Restore>>& restorers() {
  static std::vector<std::pair<const char*, Restore>> known;
  return known;
}

SavedHeader read_header(SEXP form) {
  const auto size = static_cast<std::size_t>(Rf_xlength(form));
  SavedHeader header;
  if (size >= sizeof header) std::memcpy(&header, RAW(form), sizeof header);
  if (header.magic == SavedHeader::kMagic && header.version > SavedHeader::kVersion) {
    fail(kSavedFormError, "This object was saved in format version ", header.version,
         ", and this cudr reads up to version ", SavedHeader::kVersion, ". Update cudr.");
  }
  if (header.magic != SavedHeader::kMagic || header.fields_size > size || header.data_size > size ||
      header.total_size() != size) {
    fail(kSavedFormError, "The saved form of this object is damaged.");
  }
  if (header.lost != 0) {
    fail(kSavedFormError,
         "This object was saved without its contents, which could not be read from the device at "
         "the time. Make it again.");
  }
  return header;
}

bool restore_handle(SEXP pointer) {
  for (const auto& [type, restore] : restorers()) {
    if (Rf_inherits(pointer, type) == FALSE) continue;
    const Protected slot(R_ExternalPtrProtected(pointer));
    const std::optional<Saved> saved = peek_saved(pointer);
    if (!saved) return false;
    attach_handle(pointer, restore(*saved));
    make_saveable(pointer, saved->parent);
    return true;
  }
  return false;
}

void offer_restore_handle(DllInfo* /*dll*/) { set_handle_restorer(restore_handle); }
CUDR_ON_LOAD(offer_restore_handle);

}  // namespace

Restorer::Restorer(const char* type, Restore restore) { restorers().emplace_back(type, restore); }

std::optional<Saved> peek_saved(SEXP value) {
  SEXP pointer = handle_pointer(value);
  if (pointer == nullptr || R_ExternalPtrAddr(pointer) != nullptr) return std::nullopt;
  SEXP slot = R_ExternalPtrProtected(pointer);
  SEXP form = saved_form_in(slot);
  if (form == R_NilValue) return std::nullopt;
  const SavedHeader header = read_header(form);
  const char* fields = reinterpret_cast<const char*>(RAW(form)) + sizeof header;
  const Protected serialized(r_raw({fields, header.fields_size}));
  return Saved{Root(call_r("base", "unserialize", {serialized})), parent_in(slot),
               RAW(form) + header.data_offset(), header.data_size};
}

}  // namespace cudr
