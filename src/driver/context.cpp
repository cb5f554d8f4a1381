#include "driver/context.h"

#include <cstring>
#include <map>

#include "driver/driver.h"

namespace cudr {
namespace {

std::map<CUcontext, std::shared_ptr<Context>> contexts;
std::map<CUdevice, std::shared_ptr<Context>> primaries;
CUdevice selected = 0;

}  // namespace

Context::Context(CUcontext context) : context_(context) { cu::cuCtxGetId(context, &id_); }

bool Context::ask_driver() noexcept {
  // Any library may have reset a primary context, which keeps its handle but not its id.
  unsigned long long id = 0;
  if (cu::cuCtxGetId.quietly(context_, &id)) {
    SteadyContexts::alive_ = id == id_ ? this : nullptr;
    return id == id_;
  }
  if (cu::library.lost_in_fork()) return false;
  // A context that has had a fault is still there, and its calls report the fault.
  const CUresult status = cu::cuCtxGetId.function()(context_, &id);
  return status != CUDA_ERROR_CONTEXT_IS_DESTROYED && status != CUDA_ERROR_INVALID_CONTEXT &&
         status != CUDA_ERROR_DEINITIALIZED;
}

void Context::refuse(const char* what) {
  cu::library.handle();
  fail("cudr_context_error", what,
       " belongs to a CUDA context that has been destroyed or reset, so make it again.");
}

std::shared_ptr<Context> context_of(CUcontext context) {
  const auto known = contexts.find(context);
  if (known != contexts.end() && known->second->alive()) return known->second;
  auto record = std::make_shared<Context>(context);
  contexts[context] = record;
  announce_cpu_fallback();
  return record;
}

std::shared_ptr<Context> current_context() {
  CUcontext current = nullptr;
  cu::cuCtxGetCurrent(&current);
  if (current != nullptr) return context_of(current);
  select_device(selected);
  return primary_context(selected);
}

const std::shared_ptr<Context>& primary_context(CUdevice device) {
  std::shared_ptr<Context>& primary = primaries[device];
  if (primary != nullptr && primary->alive()) return primary;
  CUcontext context = nullptr;
  cu::cuDevicePrimaryCtxRetain(&context, device);
  primary = context_of(context);
  return primary;
}

void context_destroyed(CUcontext context) {
  const auto known = contexts.find(context);
  if (known == contexts.end()) return;
  known->second->destroyed_ = true;
  contexts.erase(known);
}

CUdevice selected_device() { return selected; }

void select_device(CUdevice device) {
  cu::cuCtxSetCurrent(primary_context(device)->get());
  selected = device;
}

bool supply_missing_context(int status, const char* routine) {
  if (status != CUDA_ERROR_INVALID_CONTEXT) return false;
  // These fail by design without a context, or are the ones used here.
  for (const char* exempt : {"cuCtxPopCurrent", "cuCtxSetCurrent", "cuCtxGetCurrent"}) {
    if (std::strcmp(routine, exempt) == 0) return false;
  }
  CUcontext current = nullptr;
  if (!cu::cuCtxGetCurrent.quietly(&current) || current != nullptr) return false;
  select_device(selected);
  return true;
}

ContextScope::ContextScope(const Context& context) noexcept {
  if (!cu::cuCtxGetCurrent.quietly(&previous_) || previous_ == context.get()) return;
  restore_ = cu::cuCtxPushCurrent.quietly(context.get());
}

ContextScope::~ContextScope() {
  if (restore_) cu::cuCtxPopCurrent.quietly(&previous_);
}

}  // namespace cudr
