// The handles and host data that a call was given.
#include "bindings/invocation.h"

namespace cudr::binding {
namespace {

bool is_same(const char* a, const char* b) { return a == b || (a && std::strcmp(a, b) == 0); }

}  // namespace

Input* Invocation::input_at(const void* slot) const {
  Input* input = inputs_;
  while (input != nullptr && input->slot != slot) input = input->next;
  return input;
}

const Input* Invocation::input_named(const char* name) const {
  const Input* input = inputs_;
  while (input != nullptr && !is_same(input->name, name)) input = input->next;
  return input;
}

const Input* Invocation::input_with(std::string_view c_type, std::uint64_t value) const {
  for (const Input* input = inputs_; input != nullptr; input = input->next) {
    if (input->native.value == value && c_type == input->c_type) return input;
  }
  return nullptr;
}

Handle* Invocation::handle(const char* name) const {
  for (const NamedValue* output = outputs_; output != nullptr; output = output->next) {
    if (is_same(output->name, name)) return find_handle(output->value, name);
  }
  const Input* input = input_named(name);
  return input == nullptr ? nullptr : input->handle;
}

Resource* Invocation::resource(std::string_view c_type, std::uint64_t value) const {
  if (const Input* input = input_with(c_type, value)) return Resource::of(input->handle);
  for (const std::shared_ptr<Resource>& output : held().made) {
    if (output->raw().value == value && c_type == output->c_type()) return output.get();
  }
  return nullptr;
}

std::size_t Invocation::extent_of(const char* name) const {
  const Input* input = input_named(name);
  if (input == nullptr) return 0;
  if (!input->native.extent) refuse_unknown_length(name);
  return *input->native.extent;
}

void Invocation::refuse_count(const char* name, std::size_t length) const {
  refuse(name, concat("cannot be ", length));
}

void Invocation::require_length(const char* name, std::size_t actual, std::size_t wanted) const {
  binding::require_length(actual, wanted, name);
}

void Invocation::require_bytes(const char* name, std::uint64_t bytes) const {
  require_bytes(input_named(name), bytes, name);
}

void Invocation::require_bytes(const char* name, std::size_t index, const void* slot,
                               std::uint64_t bytes) const {
  const Input* input = input_at(slot);
  const Argument array(name);
  // One handle may have stood for an array of one.
  const bool is_whole = input != nullptr && input->name != nullptr;
  require_bytes(input, bytes, is_whole ? array : array.element(static_cast<R_xlen_t>(index)));
}

void Invocation::require_bytes(const Input* input, std::uint64_t bytes,
                               const Argument& where) const {
  if (input == nullptr) return;
  if (!input->native.extent) {
    // The driver checks its own memory, and the user vouches for a bare address.
    Resource* resource = Resource::of(input->handle);
    if (!is_host(input->c_type) || resource == nullptr ||
        resource->owner().state() == Resource::State::kBare) {
      return;
    }
    refuse_unknown_length(where);
  }
  if (bytes <= *input->native.extent) return;
  refuse(where, concat("has ", *input->native.extent, " bytes, but ", routine(),
                       " was asked to use ", bytes));
}

Uses Invocation::uses(const Handle* keeper) const {
  Uses all{held().lent, held().callbacks, lends_host_objects()};
  const auto add = [&](Handle& handle) {
    if (Resource* resource = Resource::of(&handle)) {
      if (keeper == nullptr || !resource->descends_from(*keeper)) resource->add_uses(all);
    } else if (&handle != keeper) {
      all.objects.push_back(handle.shared_from_this());
      add_additions(&handle, all);
    }
  };
  for (const Input* input = inputs_; input != nullptr; input = input->next) {
    if (input->handle == nullptr) {
      all.objects.push_back(std::make_shared<Root>(input->value));
    } else {
      add(*input->handle);
    }
  }
  for_each_launched(add);
  return all;
}

bool Invocation::lends_host_objects() const {
  for (const Input* input = inputs_; input != nullptr; input = input->next) {
    if (is_host(input->c_type)) return true;
    Resource* resource = Resource::of(input->handle);
    if (resource != nullptr && resource->keeps_host_objects()) return true;
  }
  bool lends = held_ && (!held_->lent.empty() || !held_->callbacks.empty());
  for_each_launched([&](Handle& handle) {
    const Resource* resource = Resource::of(&handle);
    lends |= resource != nullptr && (is_host(resource->c_type()) || resource->keeps_host_objects());
  });
  return lends;
}

}  // namespace cudr::binding
