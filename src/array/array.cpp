#include "array/array.h"

#include <limits>
#include <utility>

namespace cudr {
namespace {

constexpr std::pair<const char*, MemoryKind> kMemoryKinds[] = {
    {"device", MemoryKind::kDevice},
    {"pinned", MemoryKind::kPinned},
    {"managed", MemoryKind::kManaged},
};

}  // namespace

ArrayPtr Array::create(Stream& stream, ElementType type, Shape shape, MemoryKind kind) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(shape.length, element_size(type), &bytes)) {
    bytes = std::numeric_limits<std::size_t>::max();
  }
  return std::make_shared<Array>(Allocation::create(stream, bytes, kind), 0, type,
                                 std::move(shape));
}

Array::Array(std::shared_ptr<Allocation> allocation, std::size_t offset, ElementType type,
             Shape shape, std::shared_ptr<Handle> lender)
    : allocation_(std::move(allocation)),
      offset_(offset),
      type_(type),
      shape_(std::move(shape)),
      lender_(std::move(lender)) {}

void Array::require_usable() const {
  allocation_->require_usable();
  if (lender_) lender_->native("CUdeviceptr");
}

bool Array::reachable_from(const Device& other) const {
  return &other == &device() || host_can_reach(allocation_->kind());
}

CUdeviceptr Array::use(Stream& stream, Access access) const {
  if (lender_) require_usable();
  if (!reachable_from(stream.device())) {
    require_usable();
    fail("cudr_device_error", "The array is on device ", device().ordinal(),
         ", but the work is for device ", stream.device().ordinal(),
         ". gpu_array(x) copies an array to the current device.");
  }
  return allocation_->use(stream, access) + offset_;
}

Stream& Array::stream() const {
  require_usable();
  Stream& current = current_stream();
  if (&current.device() == &device()) return current;
  current.forbid_in_capture("Using an array of another device");
  return device().default_stream();
}

ArrayPtr Array::view(std::size_t first, std::size_t count) const {
  return std::make_shared<Array>(allocation_, offset_ + first * element_size(type_), type_,
                                 Shape(count), lender_);
}

ArrayPtr Array::seen_as(ElementType type, Shape shape) const {
  return std::make_shared<Array>(allocation_, offset_, type, std::move(shape), lender_);
}

bool Array::overlaps(const Array& other) const {
  return address() < other.address() + other.bytes() && other.address() < address() + bytes();
}

std::string Array::summary() const {
  std::vector<std::string> extents;
  for (const int extent : shape_.dim) extents.push_back(concat(extent));
  if (extents.empty()) extents.push_back(concat(length()));
  const std::string text = concat(element_name(type_), " [", join(extents, " x "), "]");
  if (allocation_->freed()) return text + ", freed";
  const MemoryKind kind = allocation_->kind();
  return concat(text, " on device ", device().ordinal(), host_can_reach(kind) ? ", " : "",
                host_can_reach(kind) ? memory_kind_name(kind) : "");
}

std::optional<Native> Array::native(std::string_view c_type) {
  const bool as_host_memory = c_type == "void*" && host_can_reach(allocation_->kind());
  if (c_type != "CUdeviceptr" && !as_host_memory) return std::nullopt;
  return Native{lend(), bytes()};
}

void Array::wait() { allocation_->wait(Access::kWrite); }

MemoryKind as_memory_kind(SEXP name, const Argument& where) {
  if (TYPEOF(name) == STRSXP && Rf_xlength(name) == 1) {
    for (const auto& [text, kind] : kMemoryKinds) {
      if (std::string_view(text) == CHAR(STRING_ELT(name, 0))) return kind;
    }
  }
  reject(where, R"("device", "pinned" or "managed")", name);
}

const char* memory_kind_name(MemoryKind kind) {
  for (const auto& [text, named] : kMemoryKinds) {
    if (named == kind) return text;
  }
  return "device";
}

}  // namespace cudr
