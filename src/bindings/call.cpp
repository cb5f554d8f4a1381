#include "bindings/call.h"

#include <algorithm>
#include <cstdlib>

namespace cudr::binding {

std::uint64_t load_integer(const Type& type, const void* source) {
  const bool is_signed = type.kind == Kind::kSigned || type.kind == Kind::kEnum;
  switch (type.size) {
    case 1:
      return is_signed ? std::int64_t{load<std::int8_t>(source)} : load<std::uint8_t>(source);
    case 2:
      return is_signed ? std::int64_t{load<std::int16_t>(source)} : load<std::uint16_t>(source);
    case 4:
      return is_signed ? std::int64_t{load<std::int32_t>(source)} : load<std::uint32_t>(source);
    default:
      return load<std::uint64_t>(source);
  }
}

void store_integer(const Type& type, void* target, std::uint64_t bits) {
  switch (type.size) {
    case 1:
      return store(target, static_cast<std::uint8_t>(bits));
    case 2:
      return store(target, static_cast<std::uint16_t>(bits));
    case 4:
      return store(target, static_cast<std::uint32_t>(bits));
    default:
      return store(target, bits);
  }
}

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b) {
  return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

void refuse(const Argument& where, std::string_view problem) {
  throw Error(kArgumentError, concat("`", where.text(), "` ", problem, "."))
      .with("argument", where.text());
}

void refuse_unknown_length(const Argument& where) {
  refuse(where, "has no known length. Give it one with cu_view()");
}

std::uint64_t Frame::number(int index) const {
  const char* source = target(fields[index]);
  return source == nullptr ? 0 : load_integer(*fields[index].type, source);
}

Argument Frame::where(const Field& field) const {
  return path == nullptr ? Argument(field.name) : path->field(field.name);
}

std::optional<std::int64_t> Frame::tag_for(const Field& field) const {
  if (field.by < 0) return tag;
  return static_cast<std::int64_t>(number(field.by));
}

bool Frame::is_in_use(const Field& field) const {
  if (field.when.empty()) return true;
  const std::optional<std::int64_t> actual = tag_for(field);
  return std::any_of(field.when.begin(), field.when.end(),
                     [&](const Enumerator& wanted) { return wanted.value == actual; });
}

Call::Call(const Routine& routine) : routine(routine), frame{routine.fields, nullptr} {
  frame.base = allocate(1, routine.size);
  frame.values = allocate<SEXP>(routine.fields.size());
}

char* Call::allocate(std::size_t count, std::size_t size) {
  const std::size_t bytes = saturating_product(count, size);
  const std::size_t alignment = size % kAlignment == 0 ? kAlignment : sizeof(std::uint64_t);
  const std::size_t start = (used_ + alignment - 1) & ~(alignment - 1);
  if (!allocates_to_lend && start < sizeof arena_ && bytes <= sizeof arena_ - start) {
    used_ = start + bytes;
    return static_cast<char*>(std::memset(arena_ + start, 0, bytes));
  }
  void* block = bytes > PTRDIFF_MAX / 2 ? nullptr : std::calloc(bytes + kAlignment, 1);
  if (block == nullptr) throw std::bad_alloc();
  (allocates_to_lend ? lent : blocks_).emplace_back(block, std::free);
  return static_cast<char*>(block) + (0 - reinterpret_cast<std::uintptr_t>(block)) % kAlignment;
}

void Call::add_input(const Input& input) {
  auto* added = new (allocate(1, sizeof(Input))) Input(input);
  added->next = std::exchange(inputs_, added);
}

const Input* Call::input_at(const void* slot) const {
  const Input* input = inputs_;
  while (input != nullptr && input->slot != slot) input = input->next;
  return input;
}

void Call::require_bytes(const void* slot, std::uint64_t bytes, const Argument& where) const {
  const Input* input = input_at(slot);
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
  refuse(where, concat("has ", *input->native.extent, " bytes, but ", routine.entry->routine(),
                       " was asked to use ", bytes));
}

Uses Call::uses(const Handle* keeper) const {
  Uses all{lent, callbacks, lends_host_objects()};
  for (const Input* input = inputs_; input != nullptr; input = input->next) {
    if (input->handle == nullptr) {
      all.objects.push_back(std::make_shared<Root>(input->vector));
    } else if (Resource* resource = Resource::of(input->handle)) {
      if (keeper == nullptr || !resource->descends_from(*keeper)) resource->add_uses(all);
    } else if (input->handle != keeper) {
      all.objects.push_back(input->handle->shared_from_this());
      add_additions(input->handle, all);
    }
  }
  return all;
}

bool Call::lends_host_objects() const {
  for (const Input* input = inputs_; input != nullptr; input = input->next) {
    if (is_host(input->c_type)) return true;
    Resource* resource = Resource::of(input->handle);
    if (resource != nullptr && resource->keeps_host_objects()) return true;
  }
  return !lent.empty() || !callbacks.empty();
}

const Field& Call::field(std::string_view name) const {
  for (const Field& candidate : routine.fields) {
    if (name == candidate.name) return candidate;
  }
  fail("cudr_internal_error", routine.entry->routine(), " has no parameter ", name, ".");
}

std::uint64_t Call::number(std::string_view name) const {
  return frame.number(static_cast<int>(&field(name) - routine.fields.begin()));
}

Handle* Call::handle(const Field& field) const {
  const void* slot = frame.target(field);
  for (const auto& [source, made] : outputs) {
    if (source == slot) return made.get();
  }
  const Input* input = input_at(slot);
  return input == nullptr ? nullptr : input->handle;
}

}  // namespace cudr::binding
