#include "cpu/driver/context.h"

#include <cudr/platform.h>

#include <utility>

#include "cpu/driver/pool.h"
#include "cpu/driver/settings.h"

namespace cudr::cpu::driver {
namespace {

void report_fault(Context& context) {
  if (!context.fault) return;
  Failure fault = *context.fault;
  if (!settings().sticky_faults) context.fault.reset();
  throw std::move(fault);
}

}  // namespace

Context& current_even_if_faulty() {
  const std::vector<CUcontext>& stack = this_thread().contexts;
  require(!stack.empty(), CUDA_ERROR_INVALID_CONTEXT, {"this thread has no current context"});
  Context* context = try_find<Context>(stack.back());
  require(context != nullptr && context->generation != 0, CUDA_ERROR_CONTEXT_IS_DESTROYED,
          {"this thread's current context has been destroyed or reset"});
  return *context;
}

Context& given_or_current(CUcontext handle) {
  return handle == nullptr ? current_even_if_faulty() : find<Context>(handle);
}

void print_output(Context& context) {
  if (!context.output.empty()) platform::write_output(std::exchange(context.output, {}));
}

void create_primary_context(Device& device) {
  device.primary = share(create<Context>());
  device.primary->device = &device;
}

Context& usable(Context& context) {
  require(context.generation != 0, CUDA_ERROR_CONTEXT_IS_DESTROYED,
          {"the context has been destroyed or reset"});
  if (settings().sticky_faults) report_fault(context);
  return context;
}

Context& current_context() { return usable(current_even_if_faulty()); }

Context& context_or_current(CUcontext handle) { return usable(given_or_current(handle)); }

void require_cache_config(CUfunc_cache config) {
  require_value(config <= CU_FUNC_CACHE_PREFER_EQUAL, {"there is no cache setting ", config});
}

void finish_wait(Context& context) {
  print_output(context);
  trim_pools_to_thresholds(*context.device);
  report_fault(context);
}

}  // namespace cudr::cpu::driver
