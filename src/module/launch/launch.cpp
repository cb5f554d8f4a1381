#include "module/launch/launch.h"

#include <algorithm>

#include "device/recording.h"
#include "device/work.h"
#include "driver/driver.h"
#include "driver/failure.h"
#include "module/compile/registers.h"
#include "module/launch/loaded_image.h"

namespace cudr {

Function::Function(LoadedImage& image, const std::string& symbol, const std::string& name)
    : image_(image), name_(intern(name)), symbol_(symbol) {
  const ContextScope scope(image.device().context());
  cu::cuModuleGetFunction(&function_, image.get(), symbol.c_str());
  max_threads_ = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

void Function::count_registers() const {
  if (driver().cpu == nullptr || has_counted_registers_) return;
  const int capability = image_.device().compute_capability();
  driver().cpu->set_registers(function_, registers_of(image_.image(), symbol_, capability));
  max_threads_ = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  has_counted_registers_ = true;
}

int Function::attribute(CUfunction_attribute attribute) const {
  const ContextScope scope(image_.device().context());
  int value = 0;
  cu::cuFuncGetAttribute(&value, attribute, function_);
  return value;
}

// Beyond 48 KiB, a kernel must ask first.
void Function::allow_shared(unsigned bytes) {
  if (bytes <= shared_allowed_) return;
  const int fixed = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  const int limit =
      image_.device().attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  if (std::int64_t{bytes} + fixed > limit) {
    fail(kArgumentError, "`.shared` is ", bytes, " bytes, but `", name_, "` can have at most ",
         limit - fixed, " of dynamic shared memory on this device.");
  }
  if (static_cast<int>(bytes) > attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
    const ContextScope scope(image_.device().context());
    cu::cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           static_cast<int>(bytes));
  }
  shared_allowed_ = bytes;
}

Function::Occupancy Function::occupancy(unsigned shared) {
  if (occupancy_.block != 0 && shared == occupancy_shared_) return occupancy_;
  allow_shared(shared);
  Device& device = image_.device();
  const ContextScope scope(device.context());
  Occupancy best{0, 0};
  for (unsigned block = 256; block >= 32 || best.block == 0; block /= 2) {
    if (block > std::max(max_threads_, 1U)) continue;
    int resident = 0;
    cu::cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, function_, static_cast<int>(block),
                                                    shared);
    const unsigned blocks =
        std::max(resident, 1) * device.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    if (block * blocks > best.block * best.blocks) best = {block, blocks};
  }
  occupancy_shared_ = shared;
  return occupancy_ = best;
}

void Function::launch_packed(Stream& stream, const LaunchShape& shape, void** parameters) {
  if (shape.grid.is_empty()) return;
  allow_shared(shape.shared);
  if (stream.capture() != nullptr) stream.keep_for_graph(image_.shared_from_this());
  const Work work(stream, WorkKind::kKernel, name_);
  if (shape.cooperative || !shape.cluster.is_empty()) {
    return launch_with_attributes(stream, shape, parameters);
  }
  cu::cuLaunchKernel(function_, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
                     shape.block.y, shape.block.z, shape.shared, stream.get(), parameters, nullptr);
  if (Recording* recording = Recording::active()) {
    recording->add_kernel(
        {function_, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x, shape.block.y,
         shape.block.z, shape.shared, parameters, nullptr, nullptr, nullptr},
        image_.shared_from_this());
  }
}

void Function::launch_with_attributes(Stream& stream, const LaunchShape& shape, void** parameters) {
  CUlaunchAttribute attributes[2] = {};
  unsigned count = 0;
  if (shape.cooperative) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    attributes[count++].value.cooperative = 1;
  }
  if (!shape.cluster.is_empty()) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attributes[count++].value.clusterDim = {shape.cluster.x, shape.cluster.y, shape.cluster.z};
  }
  const CUlaunchConfig config{shape.grid.x,  shape.grid.y,  shape.grid.z, shape.block.x,
                              shape.block.y, shape.block.z, shape.shared, stream.get(),
                              attributes,    count};
  cu::cuLaunchKernelEx(&config, function_, parameters, nullptr);
}

}  // namespace cudr
