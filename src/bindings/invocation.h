// The state of one call of a binding. Its methods are defined by topic, in the files named below.
#pragma once

#include <cudr/binding/call.h>

#include <algorithm>
#include <cstring>
#include <forward_list>

#include "bindings/frame.h"
#include "bindings/resource.h"
#include "driver/waiting.h"
#include "module/arguments/arguments.h"

namespace cudr::binding {

// A handle or host data that was passed in, at any depth.
struct Input {
  const void* slot;
  Native native;
  // Null for R's own vectors.
  Handle* handle;
  const char* c_type;
  SEXP value = nullptr;
  // Only a whole argument has one.
  const char* name = nullptr;
  Input* next = nullptr;
};

class Invocation final : public Call {
 public:
  // `entry` is null where values are converted outside any routine.
  explicit Invocation(EntryBase* entry = nullptr)
      : entry_(entry), outer_(std::exchange(current_, this)) {}
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  [[gnu::always_inline]] ~Invocation() {
    current_ = outer_;
    if (protected_ > 0) Rf_unprotect(protected_);
  }

  static Invocation& current() { return *current_; }
  const char* routine() const { return entry_ == nullptr ? "the routine" : entry_->routine(); }
  bool keeps_arguments() const { return keeps_arguments_; }

  // ---- invocation.cpp: memory, the status and the result

  // In line, as most callers' sizes are constants.
  [[gnu::always_inline]] char* allocate(std::size_t count, std::size_t size) override {
    const std::size_t bytes = saturating_product(count, size);
    // A type's size is a multiple of its alignment.
    const std::size_t alignment = std::clamp(size & (0 - size), sizeof(void*), kAlignment);
    const std::size_t start = aligned(arena_ + used_, alignment) - arena_;
    if (allocates_to_lend || start >= sizeof arena_ || bytes > sizeof arena_ - start) {
      return allocate_on_heap(bytes);
    }
    used_ = start + bytes;
    return static_cast<char*>(std::memset(arena_ + start, 0, bytes));
  }
  template <typename Item>
  Item* allocate(std::size_t count) {
    return reinterpret_cast<Item*>(allocate(count, sizeof(Item)));
  }
  RawVector raw_room(std::size_t bytes) override;

  void expect_printing() override { printing_.emplace(); }
  void check(int status) override;
  void explain(const char* name, SEXP value) override { output(name, value); }
  void explain_with_log(SEXP log) override { log_ = protect(log); }
  void report_options_of(const char* name) override;
  void output(const char* name, SEXP value) override;
  SEXP outputs() override;
  // What follows every proxy that returns.
  SEXP finish(SEXP result);

  // ---- inputs.cpp: what was passed in

  [[gnu::always_inline]] void add_input(const Input& input) {
    Input* added = new (allocate<Input>(1)) Input(input);
    added->next = std::exchange(inputs_, added);
  }
  Input* input_at(const void* slot) const;
  const Input* input_named(const char* name) const;
  const Input* input_with(std::string_view c_type, std::uint64_t value) const;
  const Input* parent() const { return parent_ == nullptr ? nullptr : input_named(parent_); }
  // The handle that an argument or an output is, or null.
  Handle* handle(const char* name) const;
  Resource* resource(const char* name) const { return Resource::of(handle(name)); }
  // The same, by its C value.
  Resource* resource(std::string_view c_type, std::uint64_t value) const;

  std::size_t extent_of(const char* name) const override;
  void require_length(const char* name, std::size_t actual, std::size_t wanted) const override;
  void require_bytes(const char* name, std::uint64_t bytes) const override;
  void require_bytes(const Input* input, std::uint64_t bytes, const Argument& where) const;
  // All that the library may go on using, less what depends on `keeper`.
  Uses uses(const Handle* keeper = nullptr) const;
  // uses().on_host, found quickly.
  bool lends_host_objects() const;

  // ---- from_r.cpp, to_r.cpp and handles.cpp

  void from_r(const Type& type, SEXP value, void* target, const Tag* tag) override;
  Elements<void> array_from_r(const Type& element, SEXP value) override;
  SEXP to_r(const Type& type, const void* source, const Tag* tag) override;
  SEXP array_to_r(const Type& element, const void* source, std::size_t count) override;
  SEXP to_r(Text text) override;
  SEXP to_r(Bytes bytes) override;
  SEXP to_r(const NewHandle& handle) override;
  bool is_null(SEXP value) const override;
  Bits<std::uint64_t> memory_for(const char* handle, const Type& usual, SEXP value) override;

  // ---- variants.cpp, options.cpp and kernel_params.cpp

  Variant variant_from_r(const Type& cases, const Tag& tag, SEXP value) override;
  Variant variant_room(const Type& cases, const Tag& tag) override;
  SEXP to_r(const Variants& variants) override;
  OptionList options(const Type& table, const char* keys_name, SEXP keys, const char* values_name,
                     SEXP values) override;
  void** kernel_params(const char* function, SEXP value, SEXP extra) override;
  void** extra(SEXP value) override;
  // Room for one launch's arguments.
  PackedArguments& add_launch(const Argument& list);

  // ---- lifetimes.cpp and driver_steps.cpp

  void keep_arguments(const char* keeper, const void* node) override;
  bool may_release(const char* name, const Release* release) override;
  void mark_released(const char* name) override;
  void attach(const char* name, const Release& undo, std::uint64_t bytes, bool is_scoped) override;
  void detach(const char* name, std::uint64_t bytes) override;
  DriverSteps& steps() override;

  // What most calls never need, and so never make.
  struct Holdings {
    // Copies that the arguments point to.
    Keepsakes lent;
    Callbacks callbacks;
    // The handles that the outputs hold, at any depth.
    std::vector<std::shared_ptr<Resource>> made;
    // The call's options, if any of them has an output such as a log.
    std::shared_ptr<Options> options;
    Keepsakes blocks;
    std::forward_list<PackedArguments> later_launches;
  };
  Holdings& held() const { return held_ ? *held_ : held_.emplace(); }

  // While this is set, allocate() gives memory that belongs to held().lent.
  bool allocates_to_lend = false;

 private:
  static constexpr std::size_t kAlignment = 128;

  struct NamedValue {
    const char* name;
    SEXP value;
    NamedValue* next;
  };

  static char* aligned(char* address, std::size_t alignment) {
    return address + ((0 - reinterpret_cast<std::uintptr_t>(address)) & (alignment - 1));
  }
  char* allocate_on_heap(std::size_t bytes);
  // The handles among kernels' arguments.
  template <typename Visit>
  void for_each_launched(Visit visit) const {
    if (first_launch_) first_launch_->for_each_handle(visit);
    if (!held_) return;
    for (const PackedArguments& launch : held_->later_launches) launch.for_each_handle(visit);
  }
  std::optional<std::uintptr_t> add_callback(SEXP function, SEXP data, unsigned traits) override;
  void refuse_count(const char* name, std::size_t length) const override;
  void require_bytes(const char* name, std::size_t index, const void* slot,
                     std::uint64_t bytes) const override;
  Variants variants_room(const Type& cases, const char* name, const Type& key_type,
                         const void* keys, std::size_t count) override;
  void whole_argument_from_r(const Type& type, SEXP value, void* target, const Tag* tag);
  [[gnu::noinline]] void check_further(int status);
  [[noreturn]] void raise(int status);
  SEXP add_options(SEXP result);
  SEXP protect(SEXP value) {
    ++protected_;
    return Rf_protect(value);
  }

  static inline Invocation* current_ = nullptr;

  EntryBase* entry_;
  Invocation* outer_;
  Input* inputs_ = nullptr;
  NamedValue* outputs_ = nullptr;
  SEXP log_ = nullptr;
  std::size_t used_ = 0;
  int protected_ = 0;
  bool took_steps_ = false;
  mutable std::optional<Holdings> held_;
  std::optional<PackedArguments> first_launch_;
  std::optional<KernelOutput> printing_;
  alignas(std::max_align_t) char arena_[2048];
};

}  // namespace cudr::binding
