// ALTREP vectors of R's own types whose elements are on the device. Any R or C code can read one,
// which downloads it. Arrays (array_vector.h) and the compiler's temporaries are the two kinds.
#pragma once

#include <cstdint>
#include <vector>

#include "array/array.h"

namespace cudr {

// What one R vector holds. The vector owns it.
class Contents : public std::enable_shared_from_this<Contents> {
 public:
  explicit Contents(std::size_t length) : length_(length) {}
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  virtual ~Contents() = default;

  // For contents whose length takes work to find. R's first question calls find_length().
  static constexpr std::size_t kUnknownLength = SIZE_MAX;

  std::size_t length() const { return length_; }
  // Safe to use only while R has the vector in hand, or while it is pinned.
  SEXP vector() const { return vector_; }

  // A pinned vector lasts as long as its contents. That takes one of R's references to it, so R
  // copies it before any change.
  void set_pinned(bool pinned);
  // Whether any R object refers to a pinned vector.
  bool is_referenced() const { return MAYBE_SHARED(vector_); }
  // Whether more than one does, the pin aside.
  bool is_shared();

  // Both detach the vector from these contents. After the first it is an ordinary vector of
  // `values`, and after the second it is an error to read.
  void make_ordinary(SEXP values);
  void discard();

  virtual std::size_t find_length() { return length_; }
  // What R's copy of the vector is to hold. Null makes that an ordinary vector.
  virtual std::shared_ptr<Contents> alias() = 0;
  // The elements in host memory, if nothing has to be done to give them out.
  virtual void* ready_values(bool writable) noexcept = 0;
  // Downloads them. The address stays valid for as long as the vector lives.
  virtual void* values(bool writable) = 0;
  // Where to read a few elements from. Null if values() is as quick.
  virtual const Array* source() = 0;
  // Differs from its last value whenever the elements may have changed.
  virtual std::uint64_t version() noexcept { return 0; }
  virtual bool may_download_whole() const { return true; }
  // What a file is to hold in place of the elements, or null.
  virtual SEXP saved_state() = 0;

 protected:
  SEXP host_copy() const;
  void set_host_copy(SEXP values);

 private:
  friend struct VectorMethods;

  // The elements that were last fetched for R's element-by-element reads.
  struct Block {
    std::vector<char> bytes;
    std::size_t first = 0;
    std::size_t count = 0;
    std::uint64_t version = 0;
    int misses = 0;
  };

  std::size_t length_;
  SEXP vector_ = R_NilValue;
  SEXP pointer_ = R_NilValue;
  std::shared_ptr<Contents> held_for_r_;
  Block block_;
};

// A vector with no attributes. `type` is LGLSXP, INTSXP, REALSXP or CPLXSXP.
SEXP new_device_vector(SEXPTYPE type, std::shared_ptr<Contents> contents);

// Null for any other value. Both look through the wrappers that R puts round a vector to change
// its attributes.
Contents* contents_of(SEXP value);
// Whether it is a device vector whose contents have been collected or discarded.
bool has_lost_contents(SEXP value);
// Whether it is a device vector that has become an ordinary one.
bool was_device_vector(SEXP value);
// Whether another R object shares a vector that `value` wraps.
bool wraps_shared_vector(SEXP value);

// Makes the contents of a vector that was read from a file, from what saved_state() gave.
std::shared_ptr<Contents> restored_contents(SEXP state);

// The contents of the device vectors that `root` leads to, through lists, attributes, environments
// and promises. The search does not enter `boundary`.
std::vector<std::shared_ptr<Contents>> contents_reached_from(SEXP root, SEXP boundary);

}  // namespace cudr
