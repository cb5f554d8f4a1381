#include "cpu/driver/launch.h"

#include <algorithm>
#include <cstring>

#include "cpu/driver/limits.h"
#include "cpu/driver/module.h"
#include "cpu/driver/settings.h"
#include "cpu/driver/stream.h"

namespace cudr::cpu::driver {
namespace {

using KernelParams = CUDA_KERNEL_NODE_PARAMS_v3;

CUresult status_of(Fault::Kind kind) {
  switch (kind) {
    case Fault::Kind::kOutOfBounds:
    case Fault::Kind::kFreed:
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    case Fault::Kind::kMisaligned:
      return CUDA_ERROR_MISALIGNED_ADDRESS;
    case Fault::Kind::kAddressSpace:
      return CUDA_ERROR_INVALID_ADDRESS_SPACE;
    case Fault::Kind::kAssertion:
      return CUDA_ERROR_ASSERT;
    case Fault::Kind::kStackOverflow:
      return CUDA_ERROR_HARDWARE_STACK_ERROR;
    case Fault::Kind::kIllegalInstruction:
      return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case Fault::Kind::kOutOfMemory:
      return CUDA_ERROR_OUT_OF_MEMORY;
    default:
      return CUDA_ERROR_LAUNCH_FAILED;
  }
}

void require_within(const char* what, Dim3 shape, Dim3 most) {
  require_value(shape.x >= 1 && shape.y >= 1 && shape.z >= 1 && shape.x <= most.x &&
                    shape.y <= most.y && shape.z <= most.z,
                {"a ", what, " of ", shape.x, " x ", shape.y, " x ", shape.z,
                 " is outside the limits of 1 x 1 x 1 and ", most.x, " x ", most.y, " x ", most.z});
}

void require_fits(const Launch& launch, const ModuleFunction& function) {
  const Kernel& kernel = *function.kernel;
  const Dim3 block = launch.block;
  require_runnable(kernel);
  require_within("grid", launch.grid, {kMaxGridWidth, kMaxGridHeight, kMaxGridHeight});
  require_within("block", block, {kMaxBlockThreads, kMaxBlockThreads, kMaxBlockDepth});
  const uint64_t most_threads = declared_block_threads(kernel);
  require_value(block.count() <= most_threads, {"a block of ", block.count(), " threads is over ",
                                                kernel.name, "'s limit of ", most_threads});
  const uint64_t fitting = max_block_threads(function);
  require(
      block.count() <= fitting, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
      {kernel.name, " needs ", function.own.registers, " registers for each thread, so a block ",
       "can have ", fitting, " threads, not ", block.count()});
  const Dim3 required = kernel.required_block.value_or(block);
  require_value(
      block.x == required.x && block.y == required.y && block.z == required.z,
      {kernel.name, " requires blocks of ", required.x, " x ", required.y, " x ", required.z});
  const uint32_t most_shared = max_dynamic_shared_bytes(function);
  require_value(
      launch.dynamic_shared_bytes <= most_shared,
      {launch.dynamic_shared_bytes, " bytes of dynamic shared memory is over ", kernel.name,
       "'s limit of ", most_shared, " (CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)"});
  if (!launch.cooperative) return;
  const uint64_t resident = uint64_t{kMultiprocessors} *
                            blocks_per_multiprocessor(function, static_cast<int>(block.count()),
                                                      launch.dynamic_shared_bytes);
  require(launch.grid.count() <= resident, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,
          {"a cooperative grid of ", launch.grid.count(), " blocks is over the ", resident,
           " that can be resident at once"});
}

std::vector<std::byte> read_extra(const Kernel& kernel, void** extra) {
  const std::byte* buffer = nullptr;
  size_t size = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else {
      require_value(extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE, {"`extra` has an unknown setting"});
      size = deref(static_cast<const size_t*>(extra[1]));
    }
  }
  require(size <= kernel.parameter_bytes, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
          {kernel.name, " takes ", kernel.parameter_bytes, " bytes of parameters, not ", size});
  if (kernel.parameter_bytes == 0) return {};
  require_value(
      buffer != nullptr && size == kernel.parameter_bytes,
      {kernel.name, " takes ", kernel.parameter_bytes, " bytes of parameters, not ", size});
  return {buffer, buffer + kernel.parameter_bytes};
}

std::vector<std::byte> read_parameters(const Kernel& kernel, void** values, void** extra) {
  require_value(values == nullptr || extra == nullptr,
                {"parameters come through `kernelParams` or `extra`, not both"});
  if (extra != nullptr) return read_extra(kernel, extra);
  std::vector<std::byte> bytes(kernel.parameter_bytes);
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    require_value(values != nullptr && values[i] != nullptr,
                  {"parameter ", i + 1, " of ", kernel.name, " is missing"});
    std::memcpy(bytes.data() + kernel.parameters[i].offset, values[i], kernel.parameters[i].size);
  }
  return bytes;
}

class KernelWork : public Work {
 public:
  KernelWork(ModuleFunction& function, const KernelParams& params, bool cooperative)
      : function_(share(function)) {
    launch_.program = function.module->program;
    launch_.kernel = function.kernel;
    launch_.variable_addresses = function.module->variable_addresses;
    launch_.grid = {params.gridDimX, params.gridDimY, params.gridDimZ};
    launch_.block = {params.blockDimX, params.blockDimY, params.blockDimZ};
    launch_.dynamic_shared_bytes = params.sharedMemBytes;
    launch_.cooperative = cooperative;
    require_fits(launch_, function);
    launch_.parameters = read_parameters(*function.kernel, params.kernelParams, params.extra);
  }

  CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_KERNEL; }
  bool is_cooperative() const override { return launch_.cooperative; }

  void describe(CUgraphNodeParams& params) const override {
    lent_.resize(launch_.kernel->parameters.size());
    for (size_t i = 0; i < lent_.size(); ++i) {
      lent_[i] =
          const_cast<std::byte*>(launch_.parameters.data()) + launch_.kernel->parameters[i].offset;
    }
    const Dim3 grid = launch_.grid, block = launch_.block;
    params.kernel = {handle_of(*function_),
                     grid.x,
                     grid.y,
                     grid.z,
                     block.x,
                     block.y,
                     block.z,
                     launch_.dynamic_shared_bytes,
                     lent_.data(),
                     nullptr,
                     nullptr,
                     handle_of(*function_->context)};
  }

  CUgraphExecUpdateResult check_update(const Work& fresh) const override {
    const auto& other = static_cast<const KernelWork&>(fresh);
    if (other.function_->context != function_->context) {
      return CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE;
    }
    return other.is_cooperative() == is_cooperative()
               ? CU_GRAPH_EXEC_UPDATE_SUCCESS
               : CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
  }

  void check_launchable() const override {
    require(function_->noun != nullptr, CUDA_ERROR_INVALID_HANDLE,
            {"the module of ", launch_.kernel->name, " has been unloaded"});
  }

  void run(Stream& stream, const Task& task) const override {
    Context& context = *function_->context;
    if (stream.cancel || (settings().sticky_faults && context.fault)) return;
    context.has_used_printf |= launch_.kernel->prints;
    context.has_used_heap |= launch_.kernel->uses_heap;
    const size_t fifo = context.limits[CU_LIMIT_PRINTF_FIFO_SIZE];
    RunOptions options;
    options.threads = settings().threads;
    options.check_races = settings().check_races;
    options.check_unwritten = settings().check_unwritten;
    options.multiprocessors = kMultiprocessors;
    options.printf_bytes = fifo - std::min(fifo, context.output.size());
    options.cancel = &stream.cancel;
    options.stack_bytes = context.limits[CU_LIMIT_STACK_SIZE];
    KernelMemory memory(context, task.submitted);
    RunResult result;
    {
      const Unlocked unlocked;
      result = cpu::run(launch_, memory, options);
    }
    context.output += result.output;
    if (result.fault && result.fault->kind != Fault::Kind::kCancelled) {
      fail(status_of(result.fault->kind), {result.fault->message});
    }
  }

 private:
  std::shared_ptr<ModuleFunction> function_;
  Launch launch_;
  mutable std::vector<void*> lent_;  // to the client, by describe()
};

// A launch discards the presets that the launch routines from before CUDA 4 have left.
void launch(const KernelParams& params, CUstream handle, bool cooperative) {
  if (ModuleFunction* function = try_find<ModuleFunction>(params.func)) function->presets.reset();
  launch_kernel(params, handle, cooperative);
}

// Whether it makes the launch cooperative.
bool check_attribute(const CUlaunchAttribute& attribute) {
  const CUlaunchAttributeValue& value = attribute.value;
  switch (attribute.id) {
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE:
      return value.cooperative != 0;
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
      require((value.clusterDim.x | value.clusterDim.y | value.clusterDim.z) <= 1,
              CUDA_ERROR_NOT_SUPPORTED,
              {"clusters need compute capability 9.0; the CPU device has 8.9"});
      [[fallthrough]];
    case CU_LAUNCH_ATTRIBUTE_IGNORE:
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
    case CU_LAUNCH_ATTRIBUTE_PRIORITY:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return false;
    default:
      fail(CUDA_ERROR_NOT_SUPPORTED,
           {"the CPU device does not have launch attribute ", attribute.id});
  }
}

}  // namespace

void launch_kernel(const KernelParams& params, CUstream handle, bool cooperative) {
  Stream& stream = find_stream(handle);
  ModuleFunction& function = find_function_or_kernel(params.func, *stream.context);
  require(function.context == stream.context, CUDA_ERROR_INVALID_HANDLE,
          {function.kernel->name, " was loaded in a context other than the stream's"});
  submit(stream, std::make_shared<KernelWork>(function, params, cooperative));
}

WorkPtr make_kernel_work(const KernelParams& params, bool cooperative) {
  require_value(!cooperative || params.extra == nullptr,
                {"a cooperative node takes `kernelParams`, not `extra`"});
  ModuleFunction* function = try_find<ModuleFunction>(params.func);
  if (function == nullptr) {
    const CUfunction handle = params.func ? params.func : reinterpret_cast<CUfunction>(params.kern);
    function = &find_function_or_kernel(handle, context_or_current(params.ctx));
  }
  return std::make_shared<KernelWork>(*function, params, cooperative);
}

CUDR_BEGIN_EXPORTS

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void** values, void** extra) {
  const KernelParams params{function, grid_x, grid_y, grid_z, block_x, block_y,
                            block_z,  shared, values, extra,  nullptr, nullptr};
  return api([&] { launch(params, stream, false); });
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared, CUstream stream,
                                   void** values) {
  const KernelParams params{function, grid_x, grid_y, grid_z,  block_x, block_y,
                            block_z,  shared, values, nullptr, nullptr, nullptr};
  return api([&] { launch(params, stream, true); });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** values,
                          void** extra) {
  return api([&] {
    const CUlaunchConfig& c = deref(config);
    bool cooperative = false;
    for (unsigned i = 0; i < c.numAttrs; ++i) cooperative |= check_attribute((&deref(c.attrs))[i]);
    launch({function, c.gridDimX, c.gridDimY, c.gridDimZ, c.blockDimX, c.blockDimY, c.blockDimZ,
            c.sharedMemBytes, values, extra, nullptr, nullptr},
           c.hStream, cooperative);
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
