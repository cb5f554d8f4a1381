// The launch routines from before CUDA 4, some of which PyCUDA still calls.
#include <algorithm>

#include "cpu/driver/launch.h"
#include "cpu/driver/limits.h"
#include "cpu/driver/module.h"

namespace cudr::cpu::driver {
namespace {

constexpr size_t kMaxParameterBytes = 4096;

LaunchPresets& presets_of(CUfunction handle) {
  std::optional<LaunchPresets>& presets = find<ModuleFunction>(handle).presets;
  return presets ? *presets : presets.emplace();
}

void make_room(LaunchPresets& presets, size_t bytes) {
  require_value(bytes <= kMaxParameterBytes,
                {"parameters take at most ", kMaxParameterBytes, " bytes"});
  presets.parameters.resize(std::max(bytes, presets.parameters.size()));
}

}  // namespace

CUDR_BEGIN_EXPORTS

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return api([&] {
    require_value(std::min({x, y, z}) > 0 && std::max({x, y, z}) <= kMaxBlockThreads,
                  {"each extent of a block is from 1 to ", kMaxBlockThreads});
    presets_of(function).block = {static_cast<uint32_t>(x), static_cast<uint32_t>(y),
                                  static_cast<uint32_t>(z)};
  });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return api([&] { presets_of(function).dynamic_shared_bytes = bytes; });
}

CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return api([&] {
    LaunchPresets& presets = presets_of(function);
    make_room(presets, bytes);
    presets.parameter_bytes = bytes;
  });
}

CUresult cuParamSetv(CUfunction function, int offset, void* data, unsigned bytes) {
  return api([&] {
    LaunchPresets& presets = presets_of(function);
    require_value(offset >= 0, {"the offset must not be negative"});
    make_room(presets, static_cast<size_t>(offset) + bytes);
    if (bytes == 0) return;
    std::copy_n(&deref(static_cast<std::byte*>(data)), bytes, presets.parameters.begin() + offset);
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  return api([&] {
    LaunchPresets& presets = presets_of(function);
    const Dim3 block = presets.block;
    require_value(block.count() > 0, {"cuFuncSetBlockShape must come first, and again after "
                                      "each cuLaunchKernel"});
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, presets.parameters.data(),
                     CU_LAUNCH_PARAM_BUFFER_SIZE, &presets.parameter_bytes, CU_LAUNCH_PARAM_END};
    launch_kernel(
        {function, static_cast<unsigned>(width), static_cast<unsigned>(height), 1, block.x, block.y,
         block.z, presets.dynamic_shared_bytes, nullptr, extra, nullptr, nullptr},
        stream, false);
  });
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
