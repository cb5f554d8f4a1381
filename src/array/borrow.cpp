// gpu_address() and gpu_wrap().
#include <cudr/guard.h>

#include <algorithm>
#include <limits>

#include "array/array.h"
#include "array/r_vector.h"

namespace cudr {
namespace {

SEXP array_address(SEXP x) {
  Array& array = as_array(x, "x");
  array.wait();
  return r_number(array.native("CUdeviceptr")->value);
}
CUDR_EXPORT(array_address);

void check_fit(CUdeviceptr address, std::size_t available, ElementType type, const Shape& shape) {
  const std::size_t size = element_size(type);
  if (address % size != 0) {
    fail(kArgumentError, "`address` is not aligned to the ", size, " bytes of ", element_name(type),
         ".");
  }
  if (shape.length > available / size) {
    fail(kArgumentError, shape.length, " elements of ", element_name(type), " need ",
         shape.length * size, " bytes, but `address` has ", available, ".");
  }
}

struct Place {
  Device& device;
  std::size_t available;
};

Place locate(CUdeviceptr address) {
  Device& current = current_device();
  const ContextScope scope(current.context());
  const auto ask = [&](CUpointer_attribute attribute, void* answer) {
    const CUresult status = cu::cuPointerGetAttribute.unchecked(answer, attribute, address);
    if (status == CUDA_ERROR_INVALID_VALUE) {
      fail(kArgumentError, "`address` is ", format_address(address),
           ", where the CUDA driver knows of no memory.");
    }
    cu::cuPointerGetAttribute.check(status);
  };
  CUdeviceptr start = 0;
  std::size_t size = 0;
  int ordinal = 0;
  ask(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, &start);
  ask(CU_POINTER_ATTRIBUTE_RANGE_SIZE, &size);
  ask(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, &ordinal);
  return {ordinal < 0 ? current : device(ordinal), start + size - address};
}

// A handle to memory can be freed by hand, so the array asks it before every use.
std::shared_ptr<Handle> as_lender(SEXP value, const Argument& where) {
  Handle* handle = find_handle(value, where);
  return handle != nullptr && handle->native("CUdeviceptr") ? share(*handle) : nullptr;
}

SEXP array_wrap(SEXP address, SEXP dim, SEXP type_name, SEXP owner) {
  const ElementType type = as_element_type(type_name, "type");
  const Shape shape = as_shape(dim, "dim");
  if (const Array* array = find_array(address, "address")) {
    array->require_usable();
    check_fit(array->address(), array->bytes(), type, shape);
    return wrap_array(array->seen_as(type, shape));
  }
  const std::shared_ptr<Handle> pointer = as_lender(address, "address");
  Native memory{0, std::numeric_limits<std::size_t>::max()};
  if (pointer) {
    memory = *pointer->native("CUdeviceptr");
  } else {
    memory.value = as_integer<std::uint64_t>(address, "address");
  }
  const Place place = shape.length == 0 ? Place{current_device(), 0} : locate(memory.value);
  check_fit(memory.value, std::min(memory.extent.value_or(place.available), place.available), type,
            shape);
  const auto owners = std::make_shared<std::pair<Root, Root>>(Root(owner), Root(address));
  return wrap_array(std::make_shared<Array>(
      Allocation::borrow(place.device, memory.value, shape.length * element_size(type), owners), 0,
      type, shape, pointer ? pointer : as_lender(owner, "owner")));
}
CUDR_EXPORT(array_wrap);

}  // namespace
}  // namespace cudr
