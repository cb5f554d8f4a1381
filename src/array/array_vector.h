// A gpu_array as R sees it: a device vector over memory that kernels may write.
#pragma once

#include <chrono>

#include "array/device_vector.h"

namespace cudr {

// Elements that are yet to be computed.
class Deferred {
 public:
  virtual ~Deferred() = default;
  // Computes them, in memory that the caller may write.
  virtual ArrayPtr take_array() = 0;
  // Whether other work has taken this as an operand.
  virtual bool was_used() const = 0;
};

// The memory that an array and R's copies of it share.
class Buffer;

class ArrayContents final : public Contents {
 public:
  ArrayContents(std::shared_ptr<Buffer> buffer, std::size_t length);

  ElementType type();
  // Null once the elements have been computed.
  const std::shared_ptr<Deferred>& deferred() const;
  // The memory, with whatever R has written to the host copy. Its shape means nothing.
  const ArrayPtr& array();
  // The same with the shape of `value`, which is this vector or wraps it.
  Array& array_shaped_as(SEXP value);
  // The same, but perhaps in the shape of another vector over this memory.
  Array& array_in_any_shape(SEXP value);

  // Whether one of R's copies of the vector shares the memory.
  bool has_aliases() const { return buffer_.use_count() > 1; }
  // Whether a view, a graph or a prepared launch uses the memory.
  bool has_dependants();
  // Whether the memory is pinned or managed, and so was made to be written to.
  bool is_staging_memory() const;

  std::shared_ptr<Contents> alias() override;
  void* ready_values(bool writable) noexcept override;
  void* values(bool writable) override;
  const Array* source() override;
  std::uint64_t version() noexcept override;
  bool may_download_whole() const override;
  SEXP saved_state() override;

 private:
  std::size_t host_bytes() const;
  bool r_has_written();
  void refresh();

  std::shared_ptr<Buffer> buffer_;
  void* host_ = nullptr;
  // The version that the host copy shows, if it shows one.
  std::optional<std::uint64_t> host_version_;
  // The host copy as it was when R was given a writable pointer. R asks for one even to read.
  std::unique_ptr<char[]> before_writing_;
  bool host_is_newer_ = false;
  std::uint64_t unseen_changes_ = 0;
  std::chrono::steady_clock::time_point last_access_;
};

// Null for any other value. An array that has lost its class still has its contents.
ArrayContents* array_contents(SEXP value);

// An array whose elements are computed when they are first needed.
SEXP wrap_deferred(std::shared_ptr<Deferred> elements, ElementType type, const Shape& shape);
// Computes those arrays. Outside a graph, one that other work has taken in stays pending.
void finish_pending_arrays();

// The array that an external pointer from a version 1 file stands for.
SEXP vector_of_pointer(SEXP pointer);

// gpu_read(): an ordinary vector with the attributes of `value`, but not the class gpu_array.
SEXP values_of_array(SEXP value);
// Gives `target` the attributes of `value` other than its shape and that class.
void copy_own_attributes(SEXP value, SEXP target);

// Whether a change to the memory can be seen through no other copy of the vector.
bool is_sole_holder(SEXP value);

// `observer` is told the size of each download of a whole array.
void observe_downloads(void (*observer)(std::size_t bytes));

}  // namespace cudr
