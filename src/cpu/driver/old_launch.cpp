// The launch routines from before CUDA 4, some of which PyCUDA still calls.
#include <algorithm>
#include <cstring>

#include "cpu/driver/limits.h"
#include "cpu/driver/module.h"

namespace cudr::cpu::driver {
namespace {

constexpr size_t kMaxParameterBytes = 4096;

void make_room(ModuleFunction& function, size_t bytes) {
  require_value(bytes <= kMaxParameterBytes,
                {"parameters take at most ", kMaxParameterBytes, " bytes"});
  function.parameters.resize(std::max(bytes, function.parameters.size()));
}

}  // namespace

CUDR_BEGIN_EXPORTS

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return api([&] {
    require_value(std::min({x, y, z}) > 0 && std::max({x, y, z}) <= kMaxBlockThreads,
                  {"each extent of a block is from 1 to ", kMaxBlockThreads});
    find<ModuleFunction>(function).block = {static_cast<uint32_t>(x), static_cast<uint32_t>(y),
                                            static_cast<uint32_t>(z)};
  });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return api([&] { find<ModuleFunction>(function).dynamic_shared_bytes = bytes; });
}

CUresult cuParamSetSize(CUfunction handle, unsigned bytes) {
  return api([&] {
    ModuleFunction& function = find<ModuleFunction>(handle);
    make_room(function, bytes);
    function.parameter_bytes = bytes;
  });
}

CUresult cuParamSetv(CUfunction handle, int offset, void* data, unsigned bytes) {
  return api([&] {
    ModuleFunction& function = find<ModuleFunction>(handle);
    require_value(offset >= 0, {"the offset must not be negative"});
    make_room(function, static_cast<size_t>(offset) + bytes);
    if (bytes > 0)
      std::memcpy(&function.parameters[offset], &deref(static_cast<char*>(data)), bytes);
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuLaunchGridAsync(CUfunction handle, int width, int height, CUstream stream) {
  Dim3 block;
  unsigned shared = 0;
  std::vector<std::byte> parameters;
  const CUresult status = api([&] {
    const ModuleFunction& function = find<ModuleFunction>(handle);
    block = function.block;
    shared = function.dynamic_shared_bytes;
    parameters = function.parameters;
    parameters.resize(function.parameter_bytes);
  });
  if (status != CUDA_SUCCESS) return status;
  size_t size = parameters.size();
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, parameters.data(), CU_LAUNCH_PARAM_BUFFER_SIZE,
                   &size, CU_LAUNCH_PARAM_END};
  return cuLaunchKernel(handle, width, height, 1, block.x, block.y, block.z, shared, stream,
                        nullptr, extra);
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
