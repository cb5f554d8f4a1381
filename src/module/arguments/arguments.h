// The one place where R values become a kernel's arguments, for kernel calls and bindings alike.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "array/array.h"
#include "module/signature/interface.h"

namespace cudr {

// The error for an argument whose type the image does not reveal.
[[noreturn]] void ask_for_signature(const Argument& where, const std::string& unknown,
                                    const char* otherwise);

class PackedArguments {
 public:
  // Plain vectors are uploaded on `stream`.
  explicit PackedArguments(Stream& stream) : stream_(&stream) {}
  // For a binding: raw vectors pass as they are, and arrays are lent.
  explicit PackedArguments(const Argument& list) : list_(&list) {}
  PackedArguments(const PackedArguments&) = delete;
  PackedArguments& operator=(const PackedArguments&) = delete;
  ~PackedArguments();

  // Checks and converts `values`, a list with one value for each parameter. To use the result once
  // R may have dropped them, keep their handles.
  void pack(const std::vector<Member>& parameters, SEXP values);
  // For a binding's list whose values decide their own types. The type is null for a raw vector,
  // which passes as its bytes.
  using TypeOf = const CType* (*)(SEXP value, const Argument& where);
  void pack(TypeOf type_of, SEXP values);

  // Orders a launch on `stream` with other work on the arrays, and checks that none was freed.
  void use(Stream& stream) const;

  void** pointers() { return lists_->pointers.data(); }
  std::size_t count() const { return count_; }
  // Only for values that decided their own types.
  std::size_t size_of(std::size_t index) const { return lists_->untyped[index].size; }
  // What the arguments point into.
  template <typename Visit>
  void for_each_handle(Visit visit) const {
    for (const Use& use : lists_->uses) visit(*use.handle);
  }

  // Plain vectors that were given for pointers through which the kernel can write.
  bool has_copies() const { return !lists_->copies.empty(); }
  // Those vectors as they now are, in a named list. Waits for the kernel.
  SEXP download_copies() const;

 private:
  struct Use {
    // For emplace_back(): copying one that was just made stalls the processor.
    Use(Handle* handle, const Array* array, const char* c_type, Access access)
        : handle(handle), array(array), c_type(c_type), access(access) {}

    Handle* handle;
    const Array* array;  // null for other memory, which is a `c_type`
    const char* c_type;
    Access access;
  };
  struct Untyped {
    SEXP value;
    const CType* type;
    std::size_t size;
  };
  struct Copy {
    std::string name;
    ArrayPtr array;
    bool is_raw;
    // The data frame that gave an array of structs, and their type.
    Root frame{};
    const CType* record = nullptr;
  };

  // Allocating these would cost a launch more than filling them, so one launch hands them on to the
  // next. `bytes` and `pointers` only grow.
  struct Lists {
    std::vector<char> bytes;
    std::vector<void*> pointers;
    std::vector<Untyped> untyped;
    std::vector<Use> uses;
    std::vector<ArrayPtr> uploads;
    std::vector<Copy> copies;
  };
  static inline std::unique_ptr<Lists> spare_lists_;

  char* make_room(std::size_t count, std::size_t bytes);
  void put(const CType& type, SEXP value, char* target, const Argument& where);
  void put_value(const CType& type, SEXP value, char* target, const Argument& where);
  void put_integer(const CType& type, SEXP value, char* target, const Argument& where);
  void put_record(const CType& type, SEXP value, char* target, const Argument& where);
  void put_field(const Member& field, SEXP value, char* target, const Argument& where);
  void put_array(const CType& type, SEXP value, char* target, const Argument& where);
  // A raw vector of structs or pointers. A named list is a single struct.
  SEXP list_bytes(const CType& element, SEXP list, const Argument& where);
  CUdeviceptr address_of(const CType& target, SEXP value, const Argument& where);
  CUdeviceptr address_of(const CType& target, Array& array, const Argument& where);
  CUdeviceptr lend(Array& array);
  CUdeviceptr note_use(Array& array, const CType& target);
  CUdeviceptr upload_vector(const CType& target, SEXP value, const Argument& where);
  CUdeviceptr upload_list(const CType& target, SEXP list, const Argument& where);
  const ArrayPtr& add_upload(SEXP value, ElementType type, const Argument& where);
  CUdeviceptr note_upload(Array& array, const CType& target);
  void require_returnable(SEXP value, const Argument& where) const;
  Stream& upload_stream() const { return stream_ != nullptr ? *stream_ : current_stream(); }
  std::optional<std::uint64_t> native_value(Handle& handle,
                                            std::initializer_list<std::string_view> c_types);

  Stream* stream_ = nullptr;
  const Argument* list_ = nullptr;
  std::unique_ptr<Lists> lists_ =
      spare_lists_ ? std::move(spare_lists_) : std::make_unique<Lists>();
  std::size_t count_ = 0;
};

}  // namespace cudr
