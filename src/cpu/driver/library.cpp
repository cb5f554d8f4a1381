// Libraries: programs that become a module in each context that uses them.
#include "cpu/driver/allocate.h"
#include "cpu/driver/image.h"
#include "cpu/driver/module.h"
#include "cpu/driver/settings.h"

namespace cudr::cpu::driver {
namespace {

CUlibrary create_library(const std::shared_ptr<const Program>& program) {
  Library& library = create<Library>();
  library.program = program;
  for (const Kernel& code : program->kernels) {
    LibraryKernel& kernel = create<LibraryKernel>();
    kernel.library = &library;
    kernel.index = library.kernels.size();
    kernel.kernel = &code;
    kernel.by_device.resize(settings().devices);
    for (auto& entry : kernel.by_device) entry = std::make_shared<FunctionSettings>();
    library.kernels.push_back(share(kernel));
  }
  return handle_of(library);
}

void require_library_options(const CUlibraryOption* options, unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    require_value((&deref(options))[i] < CU_LIBRARY_NUM_OPTIONS,
                  {"library option ", i, " is not valid"});
  }
}

Module& module_in(Context& context, Library& library) {
  for (CUmodule handle : library.modules) {
    Module* module = try_find<Module>(handle);
    if (module != nullptr && module->context.get() == &context) return *module;
  }
  Module& module = instantiate(context, library.program, &library.managed);
  module.in_library = true;
  for (const auto& kernel : library.kernels) {
    module.functions[kernel->index]->from_library = kernel->by_device[context.device->ordinal];
  }
  library.modules.push_back(handle_of(module));
  return module;
}

}  // namespace

ModuleFunction& function_in(Context& context, const LibraryKernel& kernel) {
  return *module_in(context, *kernel.library).functions[kernel.index];
}

ModuleFunction& find_function_or_kernel(CUfunction handle, Context& context) {
  if (ModuleFunction* function = try_find<ModuleFunction>(handle)) return *function;
  const LibraryKernel* kernel = try_find<LibraryKernel>(handle);
  return kernel == nullptr ? find<ModuleFunction>(handle) : function_in(context, *kernel);
}

CUDR_BEGIN_EXPORTS

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* jit_options,
                           void** jit_values, unsigned jit_count, CUlibraryOption* options, void**,
                           unsigned count) {
  return api([&] {
    deref(library);
    require_library_options(options, count);
    *library = create_library(load_image(image, {jit_count, jit_options, jit_values}));
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* jit_options,
                               void** jit_values, unsigned jit_count, CUlibraryOption* options,
                               void**, unsigned count) {
  return api([&] {
    deref(library);
    require_library_options(options, count);
    *library = create_library(load_image_file(path, {jit_count, jit_options, jit_values}));
  });
}

CUresult cuLibraryUnload(CUlibrary handle) {
  return api([&] {
    Library& library = find<Library>(handle);
    std::vector<Context*> users;
    for (CUmodule module_handle : library.modules) {
      if (Module* module = try_find<Module>(module_handle)) {
        users.push_back(module->context.get());
        unload(*module);
      }
    }
    for (const AllocationPtr& variable : library.managed) {
      if (variable) free_after_pending_work(variable, users);
    }
    for (const auto& kernel : library.kernels) withdraw(*kernel);
    withdraw(library);
  });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary handle, const char* name) {
  return api([&] {
    const Library& library = find<Library>(handle);
    deref(kernel) = handle_of(*library.kernels[kernel_index(*library.program, name)]);
  });
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return api([&] { deref(count) = find<Library>(library).kernels.size(); });
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned capacity, CUlibrary library) {
  return api([&] { list_handles(find<Library>(library).kernels, kernels, capacity); });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return api(
      [&] { deref(module) = handle_of(module_in(current_context(), find<Library>(library))); });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* size, CUlibrary handle,
                            const char* name) {
  return api([&] {
    Library& library = find<Library>(handle);
    const size_t index = variable_index(*library.program, name);
    describe_variable(module_in(current_context(), library), index, address, size);
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* size, CUlibrary handle,
                             const char* name) {
  return api([&] {
    Library& library = find<Library>(handle);
    const size_t index = variable_index(*library.program, name);
    require(library.program->variables[index].managed, CUDA_ERROR_NOT_FOUND,
            {name, " is not a managed variable"});
    describe_variable(module_in(current_context(), library), index, address, size);
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return api([&] {
    deref(function) = handle_of(function_in(current_context(), find<LibraryKernel>(kernel)));
  });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return api([&] { deref(library) = handle_of(*find<LibraryKernel>(kernel).library); });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
