// A handle of a C library, with what it owns and what it depends on.
#pragma once

#include <cudr/binding/values.h>
#include <cudr/handle.h>

#include <list>
#include <map>
#include <memory>
#include <vector>

#include "bindings/callbacks.h"
#include "core/weak_reference.h"
#include "driver/context.h"

namespace cudr::binding {

class Options;

inline bool is_host(std::string_view c_type) { return c_type == kHostNatives[0]; }
// The first letter nearly always settles it, with no need of the length.
inline bool is_host(const char* c_type) {
  return c_type[0] == kHostNatives[0][0] && is_host(std::string_view(c_type));
}

// Objects that are held only so that they stay alive.
using Keepsakes = std::vector<std::shared_ptr<const void>>;

// What the library goes on using after a call.
struct Uses {
  Keepsakes objects;
  Callbacks callbacks;
  // Whether any of it is on the host, where the driver cannot protect it.
  bool on_host = false;

  void add(const Uses& more);
};

// Uses that a handle keeps, whose callbacks' functions hang from its anchor.
class Kept {
 public:
  Kept(Uses uses, FunctionRef<SEXP()> anchor);

  void add_to(Uses& uses) const;

 private:
  struct AnchoredCallback {
    AnchoredCallback(const HeldCallback& held, SEXP anchor)
        : callback(held.callback), link(anchor, held.closure) {}
    std::shared_ptr<Callback> callback;
    WeakReference link;
  };

  std::shared_ptr<const Keepsakes> objects_;
  std::list<AnchoredCallback> callbacks_;
};

// If `handle` is the result of gpu_graph(), adds what bindings have made it keep.
void add_additions(const Handle* handle, Uses& uses);

// The duty to release a handle, which the destructor carries out unless the context is gone.
class Ownership {
 public:
  Ownership(const Release& release, std::uint64_t value, std::uint64_t detail,
            std::shared_ptr<Context> context)
      : release_(&release), value_(value), detail_(detail), context_(std::move(context)) {}
  Ownership(const Ownership&) = delete;
  Ownership& operator=(const Ownership&) = delete;
  ~Ownership();

  const char* routine() const { return release_->routine; }
  std::uint64_t value() const { return value_; }
  std::uint64_t& detail() { return detail_; }
  void cancel() { release_ = nullptr; }

 private:
  const Release* release_;
  std::uint64_t value_;
  std::uint64_t detail_;
  std::shared_ptr<Context> context_;
};

// Makes releases wait, for as long as the driver forbids them: in a capture or a callback.
class Postponement {
 public:
  Postponement();
  Postponement(const Postponement&) = delete;
  Postponement& operator=(const Postponement&) = delete;
  ~Postponement();

  // Carries out those that waited, if the way is clear.
  static void catch_up();
  static bool has_any();
};

class Resource final : public Handle {
 public:
  // Nothing is known of a bare handle, so the user may release it and the collector does not.
  enum class State { kBorrowed, kOwned, kBare, kReleased };
  // A later call of the same routine on the same handle replaces what an earlier one left.
  using Purpose = std::pair<const EntryBase*, std::uint64_t>;
  // One that nothing will replace.
  static Purpose new_purpose();

  Resource(const Type& type, Native native, State state);
  ~Resource() override;

  static Resource* of(Handle* handle) {
    // Every Handle is made in this library, so the addresses suffice. Comparing names costs more.
    const bool is_one = handle != nullptr && &typeid(*handle) == &typeid(Resource);
    return is_one ? static_cast<Resource*>(handle) : nullptr;
  }
  // The usable resource that stands for this handle, if any.
  static std::shared_ptr<Resource> find(std::string_view c_type, std::uint64_t value);
  // Releases every handle of this type now, so that a later use of one is an error.
  static void release_all(std::string_view c_type);
  // Zeroed host memory.
  static std::shared_ptr<Resource> allocate(std::size_t bytes);

  const char* type() const override { return type_.name; }
  std::string summary() const override;
  std::optional<Native> native(std::string_view c_type) override;

  const Type& description() const { return type_; }
  const char* c_type() const { return type_.natives[0]; }
  const Native& raw() const { return native_; }
  State state() const { return state_; }
  Ownership* ownership() const { return holdings_.ownership.get(); }
  // The nearest ancestor, or this, that is not borrowed.
  Resource& owner();
  Handle* parent() const { return holdings_.parent.get(); }
  // The one that it or its nearest ancestor is bound to, if any.
  Context* context() const;
  // The Anchor that R's pointers to a keeper, or to a part of one, hold.
  SEXP anchor();

  bool is_usable() const;
  // Raises the error that says why it is not. `where` may be null.
  void require_usable(const Argument* where) const;

  // Lets find() see it.
  void publish();
  void depend_on(std::shared_ptr<Handle> parent, const char* c_type);
  void depend_on_parent_of(const Resource& peer);
  bool descends_from(const Handle& ancestor) const;
  void bind_to_current_context();
  void own(const Release& release, std::uint64_t detail);
  // Somebody else will release it.
  void disown();
  // `parent` now owns it, and keeps what it kept.
  void hand_over_to(Resource& parent);
  // The library has released it.
  void mark_released();
  // Releases host memory once nothing else keeps it. False if nothing does.
  bool release_when_unpinned();

  void keep(Purpose purpose, Uses uses);
  // Adds what the library needs for as long as it may use this handle.
  void add_uses(Uses& uses);
  bool keeps_host_objects() const { return keeps_host_objects_; }

  // `release` is called on `value` before this resource's own.
  void attach(const Release& release, std::uint64_t value, std::uint64_t detail, bool scoped);
  void detach(std::uint64_t first, std::uint64_t bytes);

  std::shared_ptr<Options> options;
  const Type* memory_type = nullptr;
  bool is_view = false;
  // Of a function, once the driver has been asked.
  std::optional<std::vector<std::size_t>> parameter_sizes;

 private:
  // Members are destroyed from last to first, so a handle is released before what it depends on.
  struct Holdings {
    std::shared_ptr<Handle> parent;
    std::shared_ptr<Resource> context_owner;
    std::shared_ptr<void> memory;
    std::map<Purpose, Kept> kept;
    std::shared_ptr<Ownership> ownership;
    std::vector<std::unique_ptr<Ownership>> attachments;
  };

  void withdraw();

  const Type& type_;
  Native native_;
  State state_;
  bool published_ = false;
  bool keeps_host_objects_ = false;
  const char* parent_type_ = nullptr;
  std::shared_ptr<Context> context_;
  Anchor anchor_;
  Holdings holdings_;
};

// wrap_handle() for a resource.
SEXP wrap_resource(const std::shared_ptr<Resource>& resource);

}  // namespace cudr::binding
