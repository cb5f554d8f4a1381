// Host buffers, and arithmetic on addresses.
#include <cudr/guard.h>

#include "bindings/convert.h"

namespace cudr::binding {
namespace {

Resource& as_resource(SEXP value, const Argument& where) {
  Resource* resource = Resource::of(find_handle(value, where));
  if (resource == nullptr) reject(where, "a handle from the bindings", value);
  return *resource;
}

struct HostMemory {
  char* start;
  std::size_t bytes;
};

HostMemory as_host_memory(SEXP value) {
  Handle* handle = find_handle(value, "buffer");
  if (const Resource* resource = Resource::of(handle)) {
    const Argument where("buffer");
    resource->require_usable(&where);
  }
  const std::optional<Native> native = handle ? handle->native(kHostNatives[0]) : std::nullopt;
  if (!native) reject("buffer", "a cu_buffer", value);
  if (!native->extent) refuse_unknown_length("buffer");
  return {from_bits<char*>(native->value), *native->extent};
}

std::string_view as_bytes(SEXP value) {
  const std::optional<std::string_view> bytes = bytes_of(value);
  if (!bytes) reject("value", "an atomic vector or one string", value);
  return *bytes;
}

SEXP buffer_new(SEXP bytes) {
  return wrap_resource(Resource::allocate(as_integer<std::size_t>(bytes, "bytes")));
}
CUDR_EXPORT(buffer_new);

SEXP buffer_read(SEXP buffer) {
  const HostMemory memory = as_host_memory(buffer);
  return r_raw({memory.start, memory.bytes});
}
CUDR_EXPORT(buffer_read);

void buffer_write(SEXP buffer, SEXP value) {
  const HostMemory memory = as_host_memory(buffer);
  const std::string_view bytes = as_bytes(value);
  if (bytes.size() > memory.bytes) {
    refuse("value", concat("has ", bytes.size(), " bytes, but `buffer` has only ", memory.bytes));
  }
  if (!bytes.empty()) std::memcpy(memory.start, bytes.data(), bytes.size());
}
CUDR_EXPORT(buffer_write);

// A part of known memory must lie within it, since nothing could vouch for the rest.
SEXP memory_view(SEXP memory, SEXP offset_value, SEXP bytes) {
  const Argument where("memory");
  Resource& whole = as_resource(memory, where);
  if (!whole.description().is(kMemory)) reject(where, "device or host memory", memory);
  whole.require_usable(&where);
  Resource& owner = whole.owner();
  const bool may_go_back = owner.raw().extent && std::strcmp(owner.c_type(), whole.c_type()) == 0;
  const auto behind = static_cast<std::int64_t>(whole.raw().value - owner.raw().value);
  const std::optional<std::size_t> ahead = whole.raw().extent;
  const auto offset = as_integer<std::int64_t>(
      offset_value, "offset", may_go_back ? -behind : (ahead ? 0 : INT64_MIN + 1),
      static_cast<std::int64_t>(std::min<std::uint64_t>(ahead.value_or(INT64_MAX), INT64_MAX)));
  Native native{whole.raw().value + offset, ahead};
  if (ahead) *native.extent -= offset;
  if (bytes != R_NilValue) {
    native.extent = as_integer<std::size_t>(bytes, "bytes", 0, native.extent.value_or(SIZE_MAX));
  }
  const auto part =
      std::make_shared<Resource>(whole.description(), native, Resource::State::kBorrowed);
  // A chain of views would grow with every step of a loop.
  whole.is_view ? part->depend_on_parent_of(whole) : part->depend_on(share(whole), whole.c_type());
  part->is_view = true;
  return wrap_resource(part);
}
CUDR_EXPORT(memory_view);

SEXP handle_address(SEXP handle) { return r_number(as_resource(handle, "handle").raw().value); }
CUDR_EXPORT(handle_address);

SEXP memory_extent(SEXP memory) {
  const std::optional<std::size_t> extent = as_resource(memory, "memory").raw().extent;
  return extent ? r_number(*extent) : Rf_ScalarReal(NA_REAL);
}
CUDR_EXPORT(memory_extent);

}  // namespace
}  // namespace cudr::binding
