// Handles, memory and host data.
#include "array/array.h"
#include "bindings/convert.h"
#include "module/compile/image.h"

namespace cudr::binding {
namespace {

std::string expectation(const Type& type) {
  if (type.kind == Kind::kImage) return "code in a string, a raw vector or a cu_buffer";
  if (type.kind == Kind::kHostData) return "an atomic vector, one string or a cu_buffer";
  std::string text = concat("a ", type.name);
  for (int i = 1; i < type.natives.size(); ++i) {
    const std::string_view c_type = type.natives[i];
    text += concat(" or a ", is_host(c_type) ? kHostBuffer.name : c_type);
  }
  return text;
}

[[noreturn]] void refuse_handle(const Type& type, const Handle& handle, const Argument& where) {
  throw Error(
      {"cudr_handle_type_error", kArgumentError},
      concat("`", where.text(), "` must be ", expectation(type), ", not a ", handle.type(), "."))
      .with("argument", where.text());
}

// False if the value is no handle at all.
bool take_handle(Invocation& call, const Type& type, SEXP value, char* target,
                 const Argument& where) {
  Handle* handle = find_handle(value, where);
  if (handle == nullptr) return false;
  const Resource* resource = Resource::of(handle);
  for (const char* c_type : type.kind == Kind::kHandle ? type.natives : kHostBuffer.natives) {
    std::optional<Native> native;
    if (resource == nullptr) {
      native = handle->native(c_type);
    } else if (c_type == resource->c_type() || std::strcmp(c_type, resource->c_type()) == 0) {
      resource->require_usable(&where);
      native = resource->raw();
    }
    if (!native) continue;
    store_integer(type, target, native->value);
    call.add_input({target, *native, handle, c_type, value});
    return true;
  }
  refuse_handle(type, *handle, where);
}

// A copy ends with a zero, which the extent of a string of code includes.
void lend_copy(Invocation& call, std::string_view bytes, std::size_t extent, char* target) {
  const std::shared_ptr<Resource> copy = Resource::allocate(bytes.size() + 1);
  const Native native{copy->raw().value, extent};
  if (!bytes.empty())
    std::memcpy(reinterpret_cast<char*>(native.value), bytes.data(), bytes.size());
  store(target, native.value);
  call.held().lent.push_back(copy);
  call.add_input({target, native, copy.get(), kHostNatives[0]});
}

void image_from_r(Invocation& call, const Type& type, SEXP value, char* target,
                  const Argument& where) {
  std::optional<std::string_view> bytes;
  if (take_handle(call, type, value, target, where)) {
    const Native native = call.input_at(target)->native;
    if (!native.extent) return;
    bytes = {reinterpret_cast<const char*>(native.value), *native.extent};
  } else if (TYPEOF(value) == RAWSXP) {
    bytes = bytes_of(value);
  }
  std::string text;
  // Lines, as readLines() gives them.
  if (TYPEOF(value) == STRSXP) bytes = text = join(as_strings(value, where), "\n");
  if (!bytes || bytes->empty()) reject(where, expectation(type), value);
  // Given no length, the library would read past the end of a truncated image.
  if (type.is(kUnsized) && is_binary_image(*bytes))
    read_image(std::string(*bytes), concat("`", where.text(), "`"));
  lend_copy(call, *bytes, bytes->size() + (text.empty() ? 0 : 1), target);
}

// An address within the memory that was passed in has the rest of it as its extent.
std::optional<std::size_t> inherited_extent(const Invocation& call, std::uint64_t address) {
  const Input* parent = call.parent();
  if (parent == nullptr || !parent->native.extent) return std::nullopt;
  const std::uint64_t offset = address - parent->native.value;
  if (offset >= *parent->native.extent) return std::nullopt;
  return *parent->native.extent - offset;
}

void find_parent(const Invocation& call, Resource& child) {
  const Input* parent = call.parent();
  if (parent == nullptr || parent->handle == nullptr || child.description().is(kIndependent))
    return;
  const Resource* peer = Resource::of(parent->handle);
  if (peer != nullptr && peer->description().is(kPeers) && child.description().is(kPeers)) {
    child.depend_on_parent_of(*peer);
  } else {
    child.depend_on(parent->handle->shared_from_this(), parent->c_type);
  }
}

// A handle that is already known gives the same object, so that releasing one releases all. The
// exception is a new reference to a handle that is already owned, which has its own release.
std::shared_ptr<Resource> resource_for(const Invocation& call, const NewHandle& handle) {
  const Type& type = handle.type.kind == Kind::kHandle ? handle.type : kHostBuffer;
  const Release* release = handle.release;
  Native native{handle.value, handle.extent};
  std::shared_ptr<Resource> resource = Resource::find(type.natives[0], native.value);
  if (resource != nullptr && release == nullptr) {
    if (!native.extent || resource->raw().extent == native.extent) return resource;
  }
  if (resource == nullptr || resource->state() != Resource::State::kBorrowed || type.is(kMemory)) {
    if (type.is(kMemory) && !native.extent && release == nullptr)
      native.extent = inherited_extent(call, native.value);
    resource = std::make_shared<Resource>(type, native, Resource::State::kBorrowed);
  }
  if (handle.is_scoped) resource->bind_to_current_context();
  resource->memory_type = handle.memory;
  if (release == nullptr) {
    find_parent(call, *resource);
  } else {
    resource->own(*release, handle.detail);
  }
  resource->publish();
  return resource;
}

}  // namespace

bool Invocation::is_null(SEXP value) const {
  if (value == R_NilValue) return true;
  if ((TYPEOF(value) != INTSXP && TYPEOF(value) != REALSXP) || XLENGTH(value) != 1) return false;
  if (find_handle(value, argument_) != nullptr) return false;
  const std::optional<WholeNumber> number = whole_number_at(value, 0);
  return number && number->magnitude == 0;
}

void handle_from_r(Invocation& call, const Type& type, SEXP value, char* target,
                   const Argument& where) {
  if (take_handle(call, type, value, target, where)) return;
  // as_array() raises the error that says why the array is no longer on the device.
  if (type.is(kMemory) && Rf_inherits(value, "gpu_array") == TRUE) as_array(value, where);
  if (TYPEOF(value) == STRSXP && XLENGTH(value) == 1) {
    for (const Enumerator& constant : type.enumerators) {
      if (std::strcmp(constant.name, CHAR(STRING_ELT(value, 0))) != 0) continue;
      return store_integer(type, target, static_cast<std::uint64_t>(constant.value));
    }
  }
  reject(where, expectation(type), value);
}

std::optional<std::string_view> bytes_of(SEXP value) {
  std::size_t size = 0;
  switch (TYPEOF(value)) {
    case STRSXP:
      if (XLENGTH(value) != 1 || STRING_ELT(value, 0) == NA_STRING) return std::nullopt;
      return CHAR(STRING_ELT(value, 0));
    case RAWSXP:
      size = 1;
      break;
    case LGLSXP:
    case INTSXP:
      size = sizeof(int);
      break;
    case REALSXP:
      size = sizeof(double);
      break;
    case CPLXSXP:
      size = sizeof(Rcomplex);
      break;
    default:
      return std::nullopt;
  }
  const void* data = DATAPTR_OR_NULL(value);
  if (data == nullptr) {
    call_safely([&] {
      data = DATAPTR_RO(value);
      return R_NilValue;
    });
  }
  return std::string_view(static_cast<const char*>(data), size * XLENGTH(value));
}

void host_data_from_r(Invocation& call, const Type& type, SEXP value, char* target,
                      const Argument& where) {
  if (type.kind == Kind::kImage) return image_from_r(call, type, value, target, where);
  if (take_handle(call, type, value, target, where)) return;
  const std::optional<std::string_view> bytes = bytes_of(value);
  if (!bytes) reject(where, expectation(type), value);
  // The address can be read back from a graph, and must not lead into an R value.
  if (call.keeps_arguments()) return lend_copy(call, *bytes, bytes->size(), target);
  const Native native{reinterpret_cast<std::uintptr_t>(bytes->data()), bytes->size()};
  store(target, native.value);
  call.add_input({target, native, nullptr, kHostNatives[0], value});
}

Bits<std::uint64_t> Invocation::memory_for(const char* handle, const Type& usual, SEXP value) {
  const Resource* chooser = resource(handle);
  Bits<std::uint64_t> address;
  from_r(chooser != nullptr && chooser->memory_type != nullptr ? *chooser->memory_type : usual,
         value, &address, nullptr);
  return address;
}

SEXP Invocation::to_r(const NewHandle& handle) {
  if (handle.value == 0) return R_NilValue;
  return wrap_resource(held().made.emplace_back(resource_for(*this, handle)));
}

}  // namespace cudr::binding
