// The layout that docs/saved-format.md describes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "saving/saving.h"

namespace cudr {

struct SavedHeader {
  static constexpr std::uint32_t kMagic = 0x72647563;  // "cudr"
  static constexpr std::uint32_t kVersion = 1;

  std::uint32_t magic = kMagic;
  std::uint32_t version = kVersion;
  std::uint64_t lost = 0;
  std::uint64_t fields_size = 0;
  std::uint64_t data_size = 0;

  std::size_t data_offset() const { return (sizeof(SavedHeader) + fields_size + 15) / 16 * 16; }
  std::size_t total_size() const { return data_offset() + data_size; }
};

// Fills the protected slot of a pointer to a Saveable.
void make_saveable(SEXP pointer, SEXP parent);

// Parts of a protected slot. The form is NULL where the slot is not one of ours.
SEXP saved_form_in(SEXP slot);
SEXP parent_in(SEXP slot);

}  // namespace cudr
