#include "module/launch/loaded_image.h"

#include <algorithm>

#include "device/capture.h"
#include "driver/driver.h"
#include "driver/waiting.h"
#include "module/compile/linkage.h"
#include "module/signature/mangling.h"
#include "module/signature/signatures.h"
#include "module/text/characters.h"

namespace cudr {
namespace {

// What follows `label` in PTX, up to the next comma or space.
std::string ptx_field(const std::string& ptx, std::string_view label) {
  const std::size_t at = ptx.find(label);
  if (at == std::string::npos) return "";
  const std::size_t start = at + label.size();
  return ptx.substr(start, ptx.find_first_of(", \t\n", start) - start);
}

std::string version_advice(const Image& image) {
  const std::string& ptx = image.objects[0].ptx;
  const std::string isa = ptx_field(ptx, ".version ");
  const std::string release = ptx_field(ptx, "Cuda compilation tools, release ");
  return concat("\nThe driver supports CUDA ", format_version(driver().version), ".",
                isa.empty() ? "" : concat(" The code is PTX version ", isa),
                release.empty() ? "" : concat(", made by CUDA ", release), isa.empty() ? "" : ".",
                " Update the driver, or compile for this device with a toolkit or NVRTC that is "
                "no newer than the driver.");
}

[[noreturn]] void fail_to_load(CUresult status, const Image& image, const std::string& name,
                               const std::string& log) {
  const Error cause =
      cu::library.failure(status, image.objects.size() > 1 ? "Linking" : "cuModuleLoadDataEx");
  std::string message = concat("Cannot load ", name, ": ", cause.what());
  if (!contains(message, log.substr(0, log.find_last_not_of('\n') + 1))) {
    message += "\n" + log;
  }
  if (const std::string problems = link_problems(image); !problems.empty()) {
    message = concat("Cannot load ", name, ":\n", problems);
  } else if (driver().cpu != nullptr && !image.has_ptx()) {
    message += "\nLoad the .cu file, or PTX from `nvcc -ptx`.";
  } else if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
             status == CUDA_ERROR_NO_BINARY_FOR_GPU ||
             (status == CUDA_ERROR_INVALID_IMAGE && !image.has_ptx())) {
    message += version_advice(image);
  } else if (image.capability != 0 && contains(log, "line ")) {
    message += "\nLine numbers are those of the compiled PTX, not of the source.";
  }
  Error error(cause.classes(), printable(with_plain_names(message)));
  for (const auto& [field, value] : cause.fields()) error.with(field, value);
  throw error.with("log", printable(log));
}

// The options by which the driver's compiler and linker report their errors.
struct ErrorLog {
  std::string text = std::string(std::size_t{1} << 14, '\0');
  CUjit_option options[2] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[2] = {text.data(), reinterpret_cast<void*>(text.size() - 1)};
};

CUresult load_linked(const Image& image, bool from_ptx, ErrorLog& log, CUmodule& module) {
  CUlinkState state = nullptr;
  cu::cuLinkCreate(2, log.options, log.values, &state);
  const std::shared_ptr<void> owner(state, [](CUlinkState old) { cu::cuLinkDestroy.quietly(old); });
  for (const Object& object : image.objects) {
    const std::string& code = from_ptx ? object.ptx : object.binary;
    const CUresult status = cu::cuLinkAddData.unchecked(
        state, from_ptx ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_CUBIN, const_cast<char*>(code.c_str()),
        code.size() + (from_ptx ? 1 : 0), object.name.c_str(), 0, nullptr, nullptr);
    if (status != CUDA_SUCCESS) return status;
  }
  void* linked = nullptr;
  std::size_t size = 0;
  const CUresult status = cu::cuLinkComplete.unchecked(state, &linked, &size);
  if (status != CUDA_SUCCESS) return status;
  return cu::cuModuleLoadDataEx.unchecked(&module, linked, 2, log.options, log.values);
}

CUresult load_form(const Image& image, bool from_ptx, ErrorLog& log, CUmodule& module) {
  if (image.objects.size() > 1) return load_linked(image, from_ptx, log, module);
  const std::string& code = from_ptx ? image.objects[0].ptx : image.objects[0].binary;
  return cu::cuModuleLoadDataEx.unchecked(&module, code.c_str(), 2, log.options, log.values);
}

// The CPU device would refuse a binary. A GPU refuses one for another architecture, and PTX that
// is newer than its driver.
CUmodule load(const Image& image, const std::string& name) {
  if (const std::string problems = conflicting_declarations(image); !problems.empty()) {
    fail(kImageError, "Cannot load ", name, ":\n", printable(problems));
  }
  CUmodule module = nullptr;
  if (image.has_ptx() && !image.objects[0].binary.empty() && driver().cpu == nullptr) {
    ErrorLog log;
    const CUresult status = load_form(image, false, log, module);
    if (status == CUDA_SUCCESS) return module;
    // Falling back to PTX would not cure these, and would hide the cause.
    const bool is_unlinkable =
        contains(log.text, "ndefined reference") || contains(log.text, "ultiple definition");
    if (status == CUDA_ERROR_OUT_OF_MEMORY || is_unlinkable) {
      fail_to_load(status, image, name, log.text.c_str());
    }
  }
  ErrorLog log;
  const CUresult status = load_form(image, image.has_ptx(), log, module);
  if (status != CUDA_SUCCESS) fail_to_load(status, image, name, log.text.c_str());
  return module;
}

std::vector<KernelInfo> enumerate_kernels(CUmodule module) {
  unsigned count = 0;
  cu::cuModuleGetFunctionCount(&count, module);
  std::vector<CUfunction> functions(count);
  if (count > 0) cu::cuModuleEnumerateFunctions(functions.data(), count, module);
  std::vector<KernelInfo> kernels;
  for (CUfunction function : functions) {
    const char* symbol = nullptr;
    cu::cuFuncGetName(&symbol, function);
    kernels.emplace_back().symbol = symbol;
  }
  return kernels;
}

}  // namespace

LoadedImage::LoadedImage(Device& device, std::shared_ptr<const Image> image,
                         const std::string& name)
    : device_(device), image_(std::move(image)) {
  const ContextScope scope(device.context());
  const int printing = may_print(*image_) ? 1 : 0;
  module_.reset(load(*image_, name), [&device, printing](CUmodule module) {
    if (device.context().alive()) {
      const ContextScope unloading(device.context());
      // What its last kernels print must be collected while it is still expected.
      if (printing != 0 && Capture::active() == nullptr) wait_quietly();
      cu::cuModuleUnload.quietly(module);
    }
    expect_kernel_output(-printing);
  });
  expect_kernel_output(printing);
}

LoadedImage::~LoadedImage() {
  // Unloading waits for the device, which would spoil a capture.
  if (Capture* capture = Capture::active()) capture->keep(module_);
}

Function& LoadedImage::function(const std::string& symbol, const std::string& name) {
  return functions_.try_emplace(symbol, *this, symbol, name).first->second;
}

bool LoadedImage::has_function(const std::string& symbol) const {
  const ContextScope scope(device_.context());
  CUfunction function = nullptr;
  return cu::cuModuleGetFunction.unchecked(&function, get(), symbol.c_str()) == CUDA_SUCCESS;
}

void LoadedImage::ask_driver(Interface& interface) const {
  if (!cu::cuFuncGetParamInfo.available() || !cu::cuModuleEnumerateFunctions.available()) return;
  const ContextScope scope(device_.context());
  if (interface.kernels.empty()) interface.kernels = enumerate_kernels(get());
  for (KernelInfo& kernel : interface.kernels) {
    CUfunction function = nullptr;
    cu::cuModuleGetFunction(&function, get(), kernel.symbol.c_str());
    kernel.parameters.clear();
    std::size_t offset = 0, size = 0;
    // The driver has no count: an index past the last is an invalid value.
    CUresult status;
    while ((status = cu::cuFuncGetParamInfo.unchecked(function, kernel.parameters.size(), &offset,
                                                      &size)) == CUDA_SUCCESS) {
      kernel.parameters.push_back({"", unknown_bytes(size)});
    }
    kernel.has_parameters = status == CUDA_ERROR_INVALID_VALUE;
  }
  read_symbol_names(interface);
}

Block LoadedImage::find_global(const std::string& symbol) const {
  const ContextScope scope(device_.context());
  Block block{0, 0, MemoryKind::kBorrowed};
  const CUresult status =
      cu::cuModuleGetGlobal.unchecked(&block.address, &block.bytes, get(), symbol.c_str());
  if (status != CUDA_ERROR_NOT_FOUND) cu::cuModuleGetGlobal.check(status);
  return block;
}

std::shared_ptr<Allocation> LoadedImage::lend_global(const GlobalInfo& global) {
  LentGlobal& lent = lent_[global.symbol];
  std::shared_ptr<Allocation> memory = lent.memory.lock();
  if (memory && !memory->freed()) return memory;
  const Block block = find_global(global.symbol);
  if (block.address == 0) {
    fail(kImageError, "The device has no `", global.name,
         "`: the compiler left it out, as unused.");
  }
  memory = Allocation::borrow(device_, block.address, block.bytes, shared_from_this());
  const bool read_only = global.in_constant_memory || global.type.is_const;
  lent = {memory, read_only ? Access::kRead : Access::kWrite};
  return memory;
}

void LoadedImage::use_lent_globals(const KernelInfo& kernel, Stream& stream) {
  for (const auto& [symbol, lent] : lent_) {
    const bool reached = !image_->has_ptx() ||
                         std::binary_search(kernel.globals.begin(), kernel.globals.end(), symbol);
    const std::shared_ptr<Allocation> memory = reached ? lent.memory.lock() : nullptr;
    if (memory && !memory->freed()) memory->use(stream, lent.access);
  }
}

}  // namespace cudr
