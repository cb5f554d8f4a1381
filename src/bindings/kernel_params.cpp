// The `kernelParams` and `extra` of a launch.
#include <array>

#include "bindings/convert.h"
#include "module/binding_arguments.h"

namespace cudr::binding {
namespace {

// A kernel's parameters take at most this many bytes.
constexpr std::size_t kMostParameters = 32764;

int function_index(const Frame& frame, const Field& field) {
  return field.other >= 0 && frame.number(field.by) == 0 ? field.other : field.by;
}

// Nothing where the driver does not say, as before 12.4.
std::optional<std::vector<std::size_t>> parameter_sizes(std::uint64_t function, bool is_kernel) {
  if (function == 0 || !cu::cuFuncGetParamInfo.available()) return std::nullopt;
  std::vector<std::size_t> sizes;
  for (std::size_t offset = 0, size = 0; sizes.size() < kMostParameters; sizes.push_back(size)) {
    const std::size_t i = sizes.size();
    const CUresult status =
        is_kernel
            ? cu::cuKernelGetParamInfo.unchecked(from_bits<CUkernel>(function), i, &offset, &size)
            : cu::cuFuncGetParamInfo.unchecked(from_bits<CUfunction>(function), i, &offset, &size);
    if (status == CUDA_ERROR_INVALID_VALUE) return sizes;
    if (status != CUDA_SUCCESS) break;
  }
  return std::nullopt;
}

const char* advice_for(std::size_t bytes) {
  if (bytes == 4) return "For an int, give an R integer; for a float, writeBin(x, raw(), size = 4)";
  if (bytes != 8) return "Give its bytes as a raw vector";
  return "For a 64-bit integer such as size_t, give bit64::as.integer64(x); for a double, a "
         "double; for a pointer, memory or NULL";
}

void check_sizes(const PackedArguments& given, const std::vector<std::size_t>& wanted,
                 const Argument& where) {
  if (given.count() != wanted.size()) {
    refuse(where, concat("has ", given.count(), " values, but the kernel has ", wanted.size(),
                         " parameters"));
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (given.size_of(i) == wanted[i]) continue;
    refuse(where.element(static_cast<R_xlen_t>(i)),
           concat("has ", given.size_of(i), " bytes, but the kernel's parameter has ", wanted[i],
                  ". ", advice_for(wanted[i])));
  }
}

SEXP extra_in(const Frame& frame) {
  for (int i = 0; i < frame.fields.size(); ++i) {
    if (frame.fields[i].shape == Shape::kExtra && frame.values[i]) return frame.values[i];
  }
  return R_NilValue;
}

void** pack(Invocation& call, const Input* function, const Argument& function_where, SEXP value,
            const Argument& where, SEXP extra) {
  if (extra != R_NilValue) {
    if (value != R_NilValue) reject(where, "NULL when `extra` is given", value);
    return nullptr;
  }
  if (function == nullptr) {
    if (value != R_NilValue) reject(function_where, "a function", R_NilValue);
    return nullptr;
  }
  PackedArguments& packed = call.add_launch(where);
  pack_for_binding(function->handle, value, where, packed);
  if (Resource* bare = Resource::of(function->handle)) {
    if (!bare->parameter_sizes) {
      const bool is_kernel = std::string_view(function->c_type) == "CUkernel";
      bare->parameter_sizes = parameter_sizes(function->native.value, is_kernel);
    }
    if (bare->parameter_sizes) check_sizes(packed, *bare->parameter_sizes, where);
  }
  return packed.count() == 0 ? nullptr : packed.pointers();
}

}  // namespace

PackedArguments& Invocation::add_launch(const Argument& list) {
  return first_launch_ ? held().later_launches.emplace_front(list) : first_launch_.emplace(list);
}

void** Invocation::kernel_params(const char* function, SEXP value, SEXP extra) {
  return pack(*this, input_named(function), function, value, argument_, extra);
}

void kernel_params_from_r(Invocation& call, const Frame& frame, const Field& field, SEXP value) {
  const Input* function = call.input_at(frame.slot(frame.fields[function_index(frame, field)]));
  store(frame.slot(field), pack(call, function, frame.where(frame.fields[field.by]), value,
                                frame.where(field), extra_in(frame)));
}

void** Invocation::extra(SEXP value) { return extra_from_r(*this, value, argument_); }

void** extra_from_r(Invocation& call, SEXP value, const Argument& where) {
  if (value == R_NilValue) return nullptr;
  if (TYPEOF(value) != RAWSXP) {
    reject(where, "a raw vector that holds all the kernel's arguments", value);
  }
  const std::string_view bytes = *bytes_of(value);
  const std::array<void*, 5> extra = {CU_LAUNCH_PARAM_BUFFER_POINTER,
                                      const_cast<char*>(bytes.data()), CU_LAUNCH_PARAM_BUFFER_SIZE,
                                      call.copy(bytes.size()), CU_LAUNCH_PARAM_END};
  return call.copy(extra)->data();
}

SEXP kernel_params_to_r(const Frame& frame, const Field& field) {
  const char* const* pointers = load<char**>(frame.slot(field));
  if (pointers == nullptr) return R_NilValue;
  const int index = function_index(frame, field);
  const auto sizes = parameter_sizes(frame.number(index), index != field.by);
  if (!sizes) return R_NilValue;
  const Protected list(new_vector(VECSXP, static_cast<R_xlen_t>(sizes->size())));
  for (R_xlen_t i = 0; i < XLENGTH(list); ++i) {
    SET_VECTOR_ELT(list, i, r_raw({pointers[i], (*sizes)[i]}));
  }
  return list;
}

}  // namespace cudr::binding
