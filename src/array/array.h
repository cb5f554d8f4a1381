// A gpu_array: elements of one type, with a shape, in a range of an allocation.
#pragma once

#include <memory>
#include <optional>

#include "array/element_type.h"
#include "array/shape.h"
#include "device/allocation.h"
#include "saving/saving.h"

namespace cudr {

class Array;
using ArrayPtr = std::shared_ptr<Array>;

class Array final : public Waitable, public Saveable {
 public:
  // The elements are not initialised. May run R's collector.
  static ArrayPtr create(Stream& stream, ElementType type, Shape shape,
                         MemoryKind kind = MemoryKind::kDevice);

  // `offset` is in bytes. `lender` is a handle that owns borrowed memory, and may free it.
  Array(std::shared_ptr<Allocation> allocation, std::size_t offset, ElementType type, Shape shape,
        std::shared_ptr<Handle> lender = nullptr);

  ElementType element_type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::size_t length() const { return shape_.length; }
  std::size_t bytes() const { return shape_.length * element_size(type_); }
  Allocation& allocation() const { return *allocation_; }
  Device& device() const { return allocation_->device(); }
  // For comparing only. Work must get its address from use().
  CUdeviceptr address() const { return allocation_->address() + offset_; }

  // Raises an error if the memory is gone.
  void require_usable() const;
  bool reachable_from(const Device& other) const;

  // The address, for work about to be queued on `stream`: see Allocation::use(). Raises
  // cudr_device_error if the array is in another device's memory.
  CUdeviceptr use(Stream& stream, Access access) const;
  // The address, for code whose streams cudr cannot see.
  CUdeviceptr lend() const {
    if (lender_) require_usable();
    return allocation_->lend() + offset_;
  }

  // The current stream, or the default one of this array's device if that is another.
  Stream& stream() const;

  // These share the memory. `first` counts from 0.
  ArrayPtr view(std::size_t first, std::size_t count) const;
  ArrayPtr seen_as(ElementType type, Shape shape) const;
  bool overlaps(const Array& other) const;

  const char* type() const override { return "gpu_array"; }
  std::string summary() const override;
  std::optional<Native> native(std::string_view c_type) override;
  void wait() override;

  SEXP saved_fields() override;
  std::size_t saved_size() override;
  void save_bytes(void* target) override;

 private:
  std::shared_ptr<Allocation> allocation_;
  std::size_t offset_;
  ElementType type_;
  Shape shape_;
  std::shared_ptr<Handle> lender_;
};

// An R vector of class gpu_array. See array_vector.h.
SEXP wrap_array(ArrayPtr array);

// The array as kernels and gpu_write() see it, with the shape that `value` has now. Null for any
// other value. Both restore an array that was read from a file, and compute one that is pending.
Array* find_array(SEXP value, const Argument& where);
Array& as_array(SEXP value, const Argument& where);

// The type and shape of an array's external pointer. One that was read from a file stays off the
// device.
struct ArrayLayout {
  ElementType type;
  Shape shape;
};
ArrayLayout layout_of_pointer(SEXP pointer);

// "device", "pinned" or "managed".
MemoryKind as_memory_kind(SEXP name, const Argument& where);
const char* memory_kind_name(MemoryKind kind);

}  // namespace cudr
