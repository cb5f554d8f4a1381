#include <cudr/implementation.h>

namespace cudr {
namespace {

SEXP handle_format(SEXP value) {
  SEXP pointer = handle_pointer(value);
  if (pointer == nullptr) reject("x", "a cudr handle", value);
  return r_string(describe_handle(pointer));
}
CUDR_EXPORT(handle_format);

}  // namespace
}  // namespace cudr

extern "C" attribute_visible void R_init_cudr(DllInfo* dll) { cudr::initialize_package(dll); }
