// One call of a binding, as its proxy sees it. It is an interface so that the proxies of generated
// packages share cudr's own implementation. Arguments and outputs are known by their R names.
#pragma once

#include <cudr/binding/driver_steps.h>
#include <cudr/binding/values.h>
#include <cudr/r.h>

#include <new>

namespace cudr::binding {

class Call {
 public:
  // ---- Arguments

  // Names the argument that is converted next, for messages and for the steps below.
  SEXP named(const char* name, SEXP value) {
    argument_ = name;
    return value;
  }

  // What Rcpp::as() and Rcpp::wrap() come to. A union has the `tag` that selects its member.
  virtual void from_r(const Type& type, SEXP value, void* target, const Tag* tag) = 0;
  virtual SEXP to_r(const Type& type, const void* source, const Tag* tag) = 0;
  virtual Elements<void> array_from_r(const Type& element, SEXP value) = 0;
  virtual SEXP array_to_r(const Type& element, const void* source, std::size_t count) = 0;
  virtual SEXP to_r(const NewHandle& handle) = 0;
  virtual SEXP to_r(const Variants& variants) = 0;
  virtual SEXP to_r(Text text) = 0;
  virtual SEXP to_r(Bytes bytes) = 0;

  template <typename Union>
  Union union_from_r(const Tag& tag, SEXP value) {
    Union result;
    from_r(type_of<Union>(), value, &result, &tag);
    return result;
  }
  template <typename Union>
  SEXP union_to_r(const Tag& tag, const Union& value) {
    return to_r(type_of<Union>(), &value, &tag);
  }

  // NULL or 0, which an optional handle takes.
  virtual bool is_null(SEXP value) const = 0;
  // Host or device memory, whichever suits the argument `handle`.
  virtual Bits<std::uint64_t> memory_for(const char* handle, const Type& usual, SEXP value) = 0;
  virtual Variant variant_from_r(const Type& cases, const Tag& tag, SEXP value) = 0;
  virtual OptionList options(const Type& table, const char* keys_name, SEXP keys,
                             const char* values_name, SEXP values) = 0;
  // The parameters of the kernel in the argument `function`. `value` must be NULL if `extra` is
  // not.
  virtual void** kernel_params(const char* function, SEXP value, SEXP extra) = 0;
  virtual void** extra(SEXP value) = 0;

  // `data` is null if the routine takes none. `traits` are FieldTraits.
  template <typename Function>
  Trampoline<Function> callback(const Type& type, SEXP function, SEXP data, unsigned traits = 0) {
    const std::optional<std::uintptr_t> number = add_callback(function, data, traits);
    if (!number) return {};
    return {*static_cast<const Function*>(type.trampoline), from_bits<void*>(*number)};
  }

  // For an optional pointer. The copy lasts as long as the call.
  template <typename Value>
  Value* copy(const Value& value) {
    return new (allocate(1, sizeof(Value))) Value(value);
  }

  // ---- Checks of one argument against another

  // The value of a count that R works out.
  template <typename Count>
  Count count(const char* name, std::size_t length) {
    const auto narrow = static_cast<Count>(length);
    if (static_cast<std::size_t>(narrow) != length) refuse_count(name, length);
    return narrow;
  }
  // The bytes of host data.
  virtual std::size_t extent_of(const char* name) const = 0;
  virtual void require_length(const char* name, std::size_t actual, std::size_t wanted) const = 0;
  // Fails if the memory is known to be shorter.
  virtual void require_bytes(const char* name, std::uint64_t bytes) const = 0;
  template <typename Item, typename Form, typename Size>
  void require_bytes(const char* name, Elements<Item, Form> memory, const Size* sizes) const {
    for (std::size_t i = 0; i < memory.size; ++i) require_bytes(name, i, memory.data + i, sizes[i]);
  }

  // ---- Room for outputs, all zeros

  template <typename Item, typename Form = Item>
  Elements<Item, Form> room(std::size_t count) {
    return {reinterpret_cast<Item*>(allocate(saturating_sum(count, 1), sizeof(Item))), count};
  }
  Text text_room(std::size_t count) { return {room<char>(count).data, count}; }
  virtual RawVector raw_room(std::size_t bytes) = 0;
  virtual Variant variant_room(const Type& cases, const Tag& tag) = 0;
  template <typename Key>
  Variants variants_room(const Type& cases, const char* name, Elements<Key> keys) {
    return variants_room(cases, name, type_of<Key>(), keys.data, keys.size);
  }

  // ---- The status

  // Until check(), what kernels print goes to R's console.
  virtual void expect_printing() = 0;
  // Raises the library's error, or that of a callback which ran inside the routine.
  virtual void check(int status) = 0;
  // Whether it succeeded, where the status `no` is not a failure either.
  bool answer(int status, int no) {
    check(status == no ? 0 : status);
    return status == 0;
  }
  // These go into the condition that check() raises.
  virtual void explain(const char* name, SEXP value) = 0;
  virtual void explain_with_log(SEXP log) = 0;
  // The routine fills the logs that this argument was made with.
  virtual void report_options_of(const char* name) = 0;

  // ---- Outputs

  // The borrowed handles among the outputs depend on this argument.
  void borrows_from(const char* name) { parent_ = name; }
  virtual void output(const char* name, SEXP value) = 0;
  // One output is itself, and several are a named list.
  virtual SEXP outputs() = 0;

  // ---- Lifetimes

  // Comes before the conversions of a routine that ends with keep_arguments().
  void arguments_will_be_kept() { keeps_arguments_ = true; }
  // `keeper` keeps the other arguments alive, in place of those of an earlier call on `node`.
  virtual void keep_arguments(const char* keeper, const void* node = nullptr) = 0;
  // Fails unless `release` is the way to release the argument. False for host memory that is still
  // in use: it will be released when the use ends, and the routine must not run.
  virtual bool may_release(const char* name, const Release* release) = 0;
  virtual void mark_released(const char* name) = 0;
  // `undo` must be called before the memory goes, unless it is scoped and the context went first.
  virtual void attach(const char* name, const Release& undo, std::uint64_t bytes,
                      bool is_scoped) = 0;
  virtual void detach(const char* name, std::uint64_t bytes) = 0;

  virtual DriverSteps& steps() = 0;

 protected:
  ~Call() = default;

  // Zeroed memory, aligned for any of the library's types, that lasts as long as the call.
  virtual char* allocate(std::size_t count, std::size_t size) = 0;
  // Nothing for an optional NULL.
  virtual std::optional<std::uintptr_t> add_callback(SEXP function, SEXP data, unsigned traits) = 0;
  virtual void refuse_count(const char* name, std::size_t length) const = 0;
  virtual void require_bytes(const char* name, std::size_t index, const void* slot,
                             std::uint64_t bytes) const = 0;
  virtual Variants variants_room(const Type& cases, const char* name, const Type& key_type,
                                 const void* keys, std::size_t count) = 0;

  const char* argument_ = "x";
  const char* parent_ = nullptr;
  bool keeps_arguments_ = false;
};

// The innermost call in progress, on which the converters draw.
Call& current_call();

// The whole of a .Call routine: runs `proxy` under the guard, then what callbacks are due.
SEXP run(EntryBase& entry, FunctionRef<SEXP(Call&)> proxy);

}  // namespace cudr::binding
