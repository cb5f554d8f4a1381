#include "cpu/driver/module.h"

#include <algorithm>

#include "cpu/driver/allocate.h"
#include "cpu/driver/image.h"

namespace cudr::cpu::driver {
namespace {

template <class Named>
size_t index_by_name(const std::vector<Named>& items, const char* name, const char* noun) {
  const std::string_view wanted = &deref(name);
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const Named& item) { return item.name == wanted; });
  require(found != items.end(), CUDA_ERROR_NOT_FOUND, {"the image has no ", noun, " named ", name});
  return found - items.begin();
}

AllocationPtr allocate_variable(Context& context, const Variable& variable, bool outlives_context) {
  const auto kind = variable.managed ? Allocation::Kind::kManaged : Allocation::Kind::kDevice;
  AllocationPtr allocation = allocate(kind, *context.device, outlives_context ? nullptr : &context,
                                      std::max<size_t>(variable.size, 1));
  allocation->owner = Allocation::Owner::kModule;
  allocation->read_only = variable.constant;
  return allocation;
}

void create_variables(Module& module, std::vector<AllocationPtr>* managed) {
  const Program& program = *module.program;
  if (managed != nullptr) managed->resize(program.variables.size());
  std::vector<size_t> fresh;
  for (size_t i = 0; i < program.variables.size(); ++i) {
    const bool shared = managed != nullptr && program.variables[i].managed;
    AllocationPtr allocation = shared ? (*managed)[i] : nullptr;
    if (!allocation) {
      allocation = allocate_variable(*module.context, program.variables[i], shared);
      fresh.push_back(i);
    }
    module.variables.push_back(allocation);
    module.variable_addresses.push_back(allocation->base);
  }
  for (const size_t i : fresh) {
    initialize_variable(program, i, module.variable_addresses,
                        module.variables[i]->storage->bytes(true));
  }
  // Last, so that after a failure no other module finds a variable without its first value.
  for (const size_t i : fresh) {
    if (!module.variables[i]->context) (*managed)[i] = module.variables[i];
  }
}

template <class Load>
CUresult load_module(CUmodule* handle, Load load) {
  return api([&] {
    deref(handle);
    current_context();
    const std::shared_ptr<const Program> program = load();
    *handle = handle_of(instantiate(current_context(), program));
  });
}

}  // namespace

Module& instantiate(Context& context, const std::shared_ptr<const Program>& program,
                    std::vector<AllocationPtr>* managed) {
  Module& module = create<Module>();
  module.context = share(context);
  module.program = program;
  try {
    create_variables(module, managed);
  } catch (...) {
    for (size_t i = 0; i < module.variables.size(); ++i) {
      if (managed == nullptr || (*managed)[i] != module.variables[i]) release(*module.variables[i]);
    }
    withdraw(module);
    throw;
  }
  for (const Kernel& kernel : program->kernels) {
    ModuleFunction& function = create<ModuleFunction>();
    function.context = module.context;
    function.module = &module;
    function.kernel = &kernel;
    module.functions.push_back(share(function));
  }
  return module;
}

void unload(Module& module) {
  for (const auto& function : module.functions) withdraw(*function);
  for (const AllocationPtr& variable : module.variables) {
    if (variable->context) free_after_pending_work(variable, {module.context.get()});
  }
  withdraw(module);
}

size_t kernel_index(const Program& program, const char* name) {
  return index_by_name(program.kernels, name, "kernel");
}

size_t variable_index(const Program& program, const char* name) {
  return index_by_name(program.variables, name, "variable");
}

void describe_variable(const Module& module, size_t index, CUdeviceptr* address, size_t* size) {
  require_value(address != nullptr || size != nullptr, {"both outputs are null"});
  store_if_wanted(address, module.variable_addresses[index]);
  store_if_wanted(size, module.program->variables[index].size);
}

CUDR_BEGIN_EXPORTS

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return load_module(module, [&] { return load_image_file(path, {}); });
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  return load_module(module, [&] { return load_image(image, {count, options, values}); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleUnload(CUmodule handle) {
  return api([&] {
    Module& module = find<Module>(handle);
    require(!module.in_library, CUDA_ERROR_NOT_PERMITTED, {"the module belongs to a library"});
    unload(module);
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return api([&] { deref(mode) = CU_MODULE_EAGER_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return api([&] {
    const Module& module = find<Module>(handle);
    deref(function) = handle_of(*module.functions[kernel_index(*module.program, name)]);
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return api([&] { deref(count) = find<Module>(module).functions.size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned capacity, CUmodule module) {
  return api([&] { list_handles(find<Module>(module).functions, functions, capacity); });
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, size_t* size, CUmodule handle,
                              const char* name) {
  return api([&] {
    const Module& module = find<Module>(handle);
    describe_variable(module, variable_index(*module.program, name), address, size);
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
