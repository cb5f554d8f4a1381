#include "array/builtin_kernels.h"

#include <cudr/rounding.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "device/work.h"

namespace cudr {
namespace {

constexpr const char* kPtx =
#include "array/kernels/array.ptx.inc"
    ;

struct BuiltinKernels {
  explicit BuiltinKernels(Device& device) {
    const ContextScope scope(device.context());
    CUmodule module = nullptr;
    cu::cuModuleLoadData(&module, kPtx);
    cu::cuModuleGetFunction(&cast, module, "cudr_cast");
    cu::cuModuleGetFunction(&gather, module, "cudr_gather");
    cu::cuModuleGetFunction(&scatter, module, "cudr_scatter");
  }

  CUfunction cast = nullptr;
  CUfunction gather = nullptr;
  CUfunction scatter = nullptr;
};

// Every parameter has 64 bits, and the first is the number of elements.
void launch(CUfunction BuiltinKernels::*kernel, const char* name, Stream& stream,
            std::array<std::uint64_t, 6> arguments) {
  constexpr unsigned kBlock = 256;
  constexpr std::uint64_t kBlocksPerProcessor = 32;
  if (arguments[0] == 0) return;
  Device& device = stream.device();
  CUfunction function = device.state<BuiltinKernels>().*kernel;
  const auto blocks = static_cast<unsigned>(
      std::min(divide_up(arguments[0], kBlock),
               kBlocksPerProcessor * device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)));
  std::array<void*, 6> pointers;
  for (std::size_t index = 0; index < pointers.size(); ++index) pointers[index] = &arguments[index];
  const Work work(stream, WorkKind::kKernel, name);
  cu::cuLaunchKernel(function, blocks, 1, 1, kBlock, 1, 1, 0, stream.get(), pointers.data(),
                     nullptr);
}

std::uint64_t type_code(const Array& array) {
  return static_cast<std::uint64_t>(array.element_type());
}

}  // namespace

void launch_cast(const Array& target, const Array& source, const Array* first_misfit,
                 Stream& stream) {
  launch(&BuiltinKernels::cast, "cast", stream,
         {source.length(), source.use(stream, Access::kRead), type_code(source),
          target.use(stream, Access::kWrite), type_code(target),
          first_misfit == nullptr ? 0 : first_misfit->use(stream, Access::kWrite)});
}

std::int64_t* gather_offsets(const Array& source, const StagingBuffer& buffer, std::size_t count) {
  const std::size_t bytes = count * element_size(source.element_type());
  return reinterpret_cast<std::int64_t*>(buffer.data() + round_up(bytes, sizeof(std::int64_t)));
}

void launch_gather(const Array& source, const StagingBuffer& buffer, std::size_t count,
                   Stream& stream) {
  launch(&BuiltinKernels::gather, "gather", stream,
         {count, element_size(source.element_type()), source.use(stream, Access::kRead),
          buffer.address(), reinterpret_cast<CUdeviceptr>(gather_offsets(source, buffer, count))});
}

void launch_scatter(const Array& target, const Array& source, const Array* offsets,
                    Stream& stream) {
  launch(&BuiltinKernels::scatter, offsets == nullptr ? "fill" : "scatter", stream,
         {(offsets == nullptr ? target : *offsets).length(), element_size(target.element_type()),
          source.use(stream, Access::kRead), source.length() == 1 ? 0U : 1U,
          target.use(stream, Access::kWrite),
          offsets == nullptr ? 0 : offsets->use(stream, Access::kRead)});
}

}  // namespace cudr
