#include "module/raw_modules.h"

#include "device/primary.h"
#include "device/weak_list.h"
#include "module/kernel.h"

namespace cudr {
namespace {

RawOrigin (*find_origin)(Handle& handle) = nullptr;

// Stands for a borrowed module. native() gives nothing, but fails once the module is unloaded.
class Loan final : public Handle {
 public:
  explicit Loan(Handle& owner) : owner(share(owner)) {}

  const char* type() const override { return owner->type(); }
  std::optional<Native> native(std::string_view /*c_type*/) override {
    owner->native(type());
    return std::nullopt;
  }

  const std::shared_ptr<Handle> owner;
};

// Kernels and variables of one module must share an image, which orders their uses. Never
// destroyed: at exit the driver may already be gone.
auto& adopted = *new WeakList<LoadedImage>;

Handle* raw_handle(SEXP value, const char* c_type, const Argument& where) {
  Handle* handle = find_handle(value, where);
  return handle != nullptr && std::string_view(handle->type()) == c_type ? handle : nullptr;
}

Device& device_of(Handle& handle, const Argument& where) {
  Context* context = find_origin(handle).context;
  if (context == nullptr) return current_device();
  return device_with_primary(*context, where, "Load the module there.");
}

std::shared_ptr<LoadedImage> image_over(CUmodule module, Handle& owner, const Argument& where) {
  for (const std::shared_ptr<LoadedImage>& known : adopted.living()) {
    if (static_cast<Loan&>(*known->lender()).owner.get() == &owner) return known;
  }
  auto image = std::make_shared<Image>();
  image->objects.emplace_back();
  auto loaded = std::make_shared<LoadedImage>(device_of(owner, where), image, module,
                                              std::make_shared<Loan>(owner));
  loaded->ask_driver(image->interface);
  adopted.add(loaded);
  return loaded;
}

// It cannot be saved, any more than the handle can.
SEXP wrap_borrowed(CUmodule module, Handle& owner, const Argument& where) {
  const std::shared_ptr<LoadedImage> loaded = image_over(module, owner, where);
  const Module::Unit unit{"", {{loaded, &loaded->image()}}, std::nullopt, {loaded}};
  return wrap_handle(std::make_shared<Module>("the CUmodule", Sources(), std::deque{unit}));
}

}  // namespace

void set_origin_finder(RawOrigin (*find)(Handle&)) { find_origin = find; }

SEXP adopt_module(SEXP value, const Argument& where) {
  Handle* handle = raw_handle(value, "CUmodule", where);
  if (handle == nullptr) return value;
  const auto module = reinterpret_cast<CUmodule>(handle->native("CUmodule")->value);
  return wrap_borrowed(module, *handle, where);
}

SEXP adopt_function(SEXP value, std::optional<std::string> signature, const Argument& where) {
  Handle* handle = raw_handle(value, "CUfunction", where);
  if (handle == nullptr) return nullptr;
  const auto function = reinterpret_cast<CUfunction>(handle->native("CUfunction")->value);
  const ContextScope scope(device_of(*handle, where).context());
  const char* symbol = nullptr;
  cu::cuFuncGetName(&symbol, function);
  CUmodule module = nullptr;
  cu::cuFuncGetModule(&module, function);
  Handle* parent = find_origin(*handle).parent;
  Kernel::Request request{symbol, std::move(signature)};
  if (auto* own = dynamic_cast<Module*>(parent)) {
    return new_kernel_function(Protected(wrap_module(share(*own))), std::move(request));
  }
  Handle& owner = parent != nullptr && parent->native("CUmodule") ? *parent : *handle;
  return new_kernel_function(Protected(wrap_borrowed(module, owner, where)), std::move(request));
}

}  // namespace cudr
