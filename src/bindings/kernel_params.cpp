// The `kernelParams` and `extra` of a launch.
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

void check_sizes(const std::vector<std::size_t>& given, const std::vector<std::size_t>& wanted,
                 const Argument& where) {
  if (given.size() != wanted.size()) {
    refuse(where, concat("has ", given.size(), " values, but the kernel has ", wanted.size(),
                         " parameters"));
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i] == wanted[i]) continue;
    refuse(where.element(static_cast<R_xlen_t>(i)),
           concat("has ", given[i], " bytes, but the kernel's parameter has ", wanted[i],
                  ". An integer is an int and a double is a double; give other types as raw, as ",
                  "from writeBin(x, raw(), size = 4)"));
  }
}

bool has_extra(const Frame& frame) {
  for (int i = 0; i < frame.fields.size(); ++i) {
    SEXP value = frame.values[i];
    if (frame.fields[i].shape == Shape::kExtra) return value != nullptr && value != R_NilValue;
  }
  return false;
}

}  // namespace

void kernel_params_from_r(Call& call, const Frame& frame, const Field& field, SEXP value) {
  const Argument where = frame.where(field);
  if (has_extra(frame)) {
    if (value != R_NilValue) reject(where, "NULL when `extra` is given", value);
    return;
  }
  const int index = function_index(frame, field);
  const Input* function = call.input_at(frame.slot(frame.fields[index]));
  if (function == nullptr) {
    if (value != R_NilValue) reject(frame.where(frame.fields[field.by]), "a function", R_NilValue);
    return;
  }
  const Protected list(value == R_NilValue ? new_vector(VECSXP, 0) : value);
  const std::shared_ptr<PackedArguments> packed =
      pack_for_binding(frame.values[index], list, where);
  const std::vector<std::size_t> sizes = packed->sizes();
  if (Resource* bare = Resource::of(function->handle)) {
    if (!bare->parameter_sizes) {
      const bool is_kernel = std::string_view(function->c_type) == "CUkernel";
      bare->parameter_sizes = parameter_sizes(function->native.value, is_kernel);
    }
    if (bare->parameter_sizes) check_sizes(sizes, *bare->parameter_sizes, where);
  }
  for (const std::shared_ptr<Handle>& handle : packed->handles()) {
    const Resource* resource = Resource::of(handle.get());
    call.add_input(
        {nullptr, {}, handle.get(), resource ? resource->c_type() : "", nullptr, nullptr});
  }
  call.hold(packed);
  if (!sizes.empty()) store(frame.slot(field), packed->pointers());
}

void extra_from_r(Call& call, const Frame& frame, const Field& field, SEXP value) {
  if (value == R_NilValue) return;
  if (TYPEOF(value) != RAWSXP) {
    reject(frame.where(field), "a raw vector that holds all the kernel's arguments", value);
  }
  const std::string_view bytes = *bytes_of(value);
  auto* size = call.allocate<std::size_t>(1);
  *size = bytes.size();
  const void* const extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, bytes.data(),
                               CU_LAUNCH_PARAM_BUFFER_SIZE, size, CU_LAUNCH_PARAM_END};
  store(frame.slot(field), std::memcpy(call.allocate(1, sizeof extra), extra, sizeof extra));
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
