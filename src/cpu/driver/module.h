// Modules and libraries, and the kernels in them.
#pragma once

#include <memory>
#include <vector>

#include "cpu/driver/memory.h"

namespace cudr::cpu::driver {

struct Module;
struct Library;

// What cuFuncSetAttribute changes. An attribute without a value has its default.
struct FunctionSettings {
  std::optional<int> max_dynamic_shared_bytes;
  std::optional<int> carveout;
  int registers = 0;  // of each thread, if a client has had them counted
};

// What the launch routines from before CUDA 4 take beforehand.
struct LaunchPresets {
  Dim3 block{0, 0, 0};
  unsigned dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;
  size_t parameter_bytes = 0;
};

struct ModuleFunction : Object {
  using Handle = CUfunction;
  static constexpr char kNoun[] = "function";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_HANDLE;

  Module* module = nullptr;  // valid while this handle is
  const Kernel* kernel = nullptr;
  FunctionSettings own;
  std::shared_ptr<const FunctionSettings> from_library;  // where `own` says nothing

  std::optional<LaunchPresets> presets;
};

struct Module : Object {
  using Handle = CUmodule;
  static constexpr char kNoun[] = "module";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_HANDLE;

  std::shared_ptr<const Program> program;
  std::vector<std::shared_ptr<ModuleFunction>> functions;  // in the program's order
  std::vector<AllocationPtr> variables;                    // likewise
  std::vector<uint64_t> variable_addresses;
  bool in_library = false;
};

struct LibraryKernel : Object {
  using Handle = CUkernel;
  static constexpr char kNoun[] = "kernel";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_HANDLE;

  Library* library = nullptr;  // valid while this handle is
  size_t index = 0;
  const Kernel* kernel = nullptr;
  std::vector<std::shared_ptr<FunctionSettings>> by_device;
};

struct Library : Object {
  using Handle = CUlibrary;
  static constexpr char kNoun[] = "library";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_HANDLE;

  std::shared_ptr<const Program> program;
  std::vector<std::shared_ptr<LibraryKernel>> kernels;
  std::vector<CUmodule> modules;  // which end with their contexts
  std::vector<AllocationPtr> managed;
};

// A library's managed variables exist once, so its modules pass the same `managed`, which the first
// of them fills.
Module& instantiate(Context& context, const std::shared_ptr<const Program>& program,
                    std::vector<AllocationPtr>* managed = nullptr);
void unload(Module& module);

size_t kernel_index(const Program& program, const char* name);
size_t variable_index(const Program& program, const char* name);
void describe_variable(const Module& module, size_t index, CUdeviceptr* address, size_t* size);

// The kernel as loaded in the context.
ModuleFunction& function_in(Context& context, const LibraryKernel& kernel);

// Launches and occupancy take a library's kernel in place of a function.
ModuleFunction& find_function_or_kernel(CUfunction handle, Context& context);

void require_runnable(const Kernel& kernel);
// The largest block: the first goes by launch bounds alone, and the second by registers too.
int declared_block_threads(const Kernel& kernel);
int max_block_threads(const ModuleFunction& function);
int max_dynamic_shared_bytes(const ModuleFunction& function);
int blocks_per_multiprocessor(const ModuleFunction& function, int threads, size_t dynamic_shared);

template <class T>
void list_handles(const std::vector<std::shared_ptr<T>>& objects, typename T::Handle* handles,
                  size_t capacity) {
  for (size_t i = 0; i < capacity && i < objects.size(); ++i) {
    (&deref(handles))[i] = handle_of(*objects[i]);
  }
}

}  // namespace cudr::cpu::driver
