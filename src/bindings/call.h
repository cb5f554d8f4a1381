// The state of one call of a binding.
#pragma once

#include <cstring>

#include "bindings/resource.h"

namespace cudr::binding {

template <typename Value>
Value load(const void* source) {
  Value value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

template <typename Value>
void store(void* target, Value value) {
  std::memcpy(target, &value, sizeof value);
}

// Integers of any size. A signed one is sign-extended.
std::uint64_t load_integer(const Type& type, const void* source);
void store_integer(const Type& type, void* target, std::uint64_t bits);

// These stop at the largest value instead of wrapping round.
std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b);
std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b);

// Raises cudr_argument_error: "`where` <problem>."
[[noreturn]] void refuse(const Argument& where, std::string_view problem);
[[noreturn]] void refuse_unknown_length(const Argument& where);

// The arguments of a routine, or the members of a record, in memory.
struct Frame {
  Span<Field> fields;
  char* base;
  // R's value for each field; null for one that was not given.
  SEXP* values = nullptr;
  // Null for a routine's own arguments.
  const Argument* path = nullptr;
  // In a union: the value of the field that says which member is in use.
  std::optional<std::int64_t> tag = std::nullopt;

  char* slot(const Field& field) const { return base + field.offset; }
  // Where the field's content lies; null for a null pointer.
  char* target(const Field& field) const {
    return field.is(kIndirect) ? load<char*>(slot(field)) : slot(field);
  }
  std::uint64_t number(int index) const;
  Argument where(const Field& field) const;
  // The tag that governs a field, if any does.
  std::optional<std::int64_t> tag_for(const Field& field) const;
  bool is_in_use(const Field& field) const;
};

// A handle or host data that was passed in, at any depth.
struct Input {
  const void* slot;
  Native native;
  // Null for R's own vectors, which are in `vector`.
  Handle* handle;
  const char* c_type;
  SEXP vector;
  Input* next;
};

class Call {
 public:
  explicit Call(const Routine& routine);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Zeroed memory, aligned for any of the library's types, that lasts as long as the call.
  char* allocate(std::size_t count, std::size_t size);
  template <typename Item>
  Item* allocate(std::size_t count) {
    return reinterpret_cast<Item*>(allocate(count, sizeof(Item)));
  }

  void hold(std::shared_ptr<const void> object) { blocks_.push_back(std::move(object)); }

  void add_input(const Input& input);
  const Input* input_at(const void* slot) const;
  // Fails if the memory that was passed in `slot` is known to be shorter.
  void require_bytes(const void* slot, std::uint64_t bytes, const Argument& where) const;
  // All that the library may go on using, less what depends on `keeper`.
  Uses uses(const Handle* keeper = nullptr) const;
  // uses().on_host, found quickly.
  bool lends_host_objects() const;

  // For hooks, which name parameters so as to suit any release's header.
  const Field& field(std::string_view name) const;
  std::uint64_t number(std::string_view name) const;
  // The handle that a parameter took or gave, or null.
  Handle* handle(const Field& field) const;
  Resource* resource(const Field& field) const { return Resource::of(handle(field)); }

  const Routine& routine;
  Frame frame;
  // Copies that the arguments point to.
  Keepsakes lent;
  Callbacks callbacks;
  // While this is set, allocate() gives memory that belongs to `lent`.
  bool allocates_to_lend = false;
  // The handles that the outputs hold, and where the library put each.
  std::vector<std::pair<const void*, std::shared_ptr<Resource>>> outputs;
  // Those that have outputs, such as logs.
  std::shared_ptr<Options> options;

 private:
  static constexpr std::size_t kAlignment = 128;

  Input* inputs_ = nullptr;
  Keepsakes blocks_;
  std::size_t used_ = 0;
  alignas(kAlignment) char arena_[2048];
};

}  // namespace cudr::binding
