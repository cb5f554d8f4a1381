#include "module/kernel.h"

#include <algorithm>
#include <stdexcept>

#include "device/work.h"
#include "driver/failure.h"
#include "module/compile/source_names.h"
#include "module/signature/declarations.h"
#include "module/signature/mangling.h"
#include "module/signature/names.h"
#include "module/signature/signatures.h"

namespace cudr {
namespace {

std::vector<Member> parse_signature(const std::string& text) {
  try {
    return parse_parameters(text, UnknownTypes::kRefuse);
  } catch (const std::runtime_error& problem) {
    fail(kArgumentError, "Cannot read `signature`: ", problem.what(),
         ". A signature lists C parameters, as in \"float *x, int n\".");
  }
}

// Whether `claimed` can be the type that the image calls `known`.
bool agrees(const CType& known, const CType& claimed) {
  using Kind = CType::Kind;
  const auto is_vague = [](const CType& type) {
    return type.kind == Kind::kOpaque || type.kind == Kind::kInteger || type.kind == Kind::kWord ||
           type.kind == Kind::kArray || type.is_record();
  };
  // PTX shows that a parameter is used as an address, which an integer can be too.
  if (known.spelling == "? *") return true;
  if (is_vague(known) || is_vague(claimed)) return true;
  return known.kind == claimed.kind && known.size == claimed.size &&
         (known.kind != Kind::kPointer || agrees(known.target(), claimed.target()));
}

bool agrees(const KernelInfo& kernel, const std::vector<Member>& claimed) {
  return std::equal(kernel.parameters.begin(), kernel.parameters.end(), claimed.begin(),
                    claimed.end(),
                    [](const Member& a, const Member& b) { return agrees(a.type, b.type); });
}

// An instance of the template `name` that the module has, or else the form of one.
std::string example_instance(const Module& module, const std::string& name) {
  for (const Module::Unit& unit : module.units()) {
    for (const KernelInfo& kernel : unit.images[0]->interface.kernels) {
      if (starts_with(unqualified(kernel.name), unqualified(name) + "<")) return kernel.name;
    }
  }
  return name + "<...>";
}

[[noreturn]] void fail_to_find(const Module& module, const std::string& name) {
  const std::vector<std::string> names = kernel_names(module.image().interface);
  const std::vector<std::string>& templates = module.templates();
  std::string message = concat("There is no kernel `", name, "` in ", module.name(), ". It has ",
                               names.empty() ? "none" : list_names(names), ".");
  if (!find_globals(module.image().interface, name).empty()) {
    message += concat(" For the variable, use gpu_global(mod, \"", name, "\").");
  } else if (!templates.empty()) {
    message +=
        concat(" For a template (", list_names(templates),
               "), name an instance with its arguments, as in gpu_kernel(mod, \"",
               example_instance(module, templates.size() == 1 ? templates[0] : name), "\").");
  } else if (names.empty() && !module.sources().empty()) {
    message += " A kernel is a function that is declared `__global__ void`.";
  }
  throw Error(kNameError, message);
}

void copy(Allocation& from, Allocation& to, Stream& stream) {
  const CUdeviceptr source = from.use(stream, Access::kRead);
  const CUdeviceptr target = to.use(stream, Access::kWrite);
  const Work work(stream, WorkKind::kCopy, "global", from.bytes());
  cu::cuMemcpyDtoDAsync(target, source, from.bytes(), stream.get());
}

}  // namespace

Kernel::Kernel(std::shared_ptr<Module> module, Request request)
    : module_(std::move(module)), request_(std::move(request)) {
  std::optional<std::vector<Member>> claimed;
  if (request_.signature) claimed = parse_signature(*request_.signature);
  find(claimed);
  if (!claimed) return;
  const KernelInfo known = info_;
  std::optional<std::string> problem = refine(info_, *claimed);
  if (!problem && known.has_parameters && !agrees(known, *claimed)) {
    problem = concat("`", known.name, "` takes (", parameter_list(known.parameters), ")");
  }
  if (problem) fail(kArgumentError, "`signature` does not fit the kernel: ", *problem, ".");
}

void Kernel::find(const std::optional<std::vector<Member>>& claimed) {
  const std::string& name = request_.name;
  std::vector<std::size_t> found = find_kernels(image().interface, name);
  if (found.empty() && !module_->sources().empty() && name.find('<') != std::string::npos) {
    const std::size_t unit =
        module_->instantiate(qualified_instance(module_->templates(), name), current_device());
    // The name may be another spelling of an instance that the module has already.
    const std::string& symbol = module_->image(unit).instance_symbol;
    if (find_kernels(image().interface, symbol).empty()) unit_ = unit;
    found = find_kernels(image().interface, symbol);
  }
  const std::vector<KernelInfo>& kernels = image().interface.kernels;
  std::vector<std::string> overloads;
  for (const std::size_t index : found) {
    if (found.size() > 1 && claimed && !agrees(kernels[index], *claimed)) continue;
    info_ = kernels[index];
    overloads.push_back(full_name(info_.symbol));
  }
  if (overloads.size() > 1 &&
      std::equal(overloads.begin() + 1, overloads.end(), overloads.begin())) {
    fail(kNameError, "`", name, "` is ambiguous: ", overloads.size(), " files of ", module_->name(),
         " each have their own kernel of that name. Rename one, or load the files apart.");
  }
  if (overloads.size() > 1) {
    fail(kNameError, "`", name, "` names ", overloads.size(), " kernels. Choose one of ",
         list_names(overloads), ".");
  }
  if (!overloads.empty()) return;
  if (!found.empty()) {
    for (const std::size_t index : found) overloads.push_back(full_name(kernels[index].symbol));
    fail(kArgumentError, "`signature` fits none of ", list_names(overloads), ".");
  }
  // An older driver cannot list a fatbin's kernels, but finds one by its symbol.
  if (image().has_ptx() || !module_->on(current_device()).has_function(name)) {
    fail_to_find(*module_, name);
  }
  Interface bare;
  bare.kernels.emplace_back().symbol = name;
  read_symbol_names(bare);
  info_ = bare.kernels[0];
}

std::string Kernel::declaration() const {
  return concat(info_.name, "(", info_.has_parameters ? parameter_list(info_.parameters) : "?",
                ")");
}

Function& Kernel::move_to(Device& device) {
  LoadedImage& loaded = module_->on(device, unit_);
  const KernelInfo* info = &info_;
  // Another compile may give another symbol to a kernel with internal linkage.
  if (&loaded.image() != &image()) {
    for (const KernelInfo& other : loaded.image().interface.kernels) {
      if (full_name(other.symbol) == full_name(info_.symbol)) info = &other;
      if (other.symbol == info_.symbol) break;
    }
  }
  Function& function = loaded.function(info->symbol, info_.name);
  if (unit_ != 0) mirrors_ = find_mirrors(loaded, *info);
  function_ = &function;
  loaded_info_ = info;
  // A borrowed module must be asked each time whether it is still loaded.
  if (!module_->is_borrowed()) device_ = &device;
  return *function_;
}

bool Kernel::can_reach(const Interface& interface, const GlobalInfo& global,
                       const char* remedy) const {
  if (find_globals(interface, global.name).size() <= 1) return true;
  // R cannot set an ambiguous variable, so it matters only if the user's kernels may write it.
  const Sources& sources = module_->sources();
  if (global.in_constant_memory || global.type.is_const ||
      (!sources.empty() && !SourceWords(sources).spell(global.name))) {
    return false;
  }
  fail(kNameError, "`", info_.name, "` uses `", global.name,
       "`, which is ambiguous: several files have their own. Rename one, or ", remedy, ".");
}

std::vector<Kernel::Mirror> Kernel::find_mirrors(LoadedImage& own, const KernelInfo& info) {
  std::vector<Mirror> mirrors;
  const std::vector<std::string>& reached = info.globals;
  for (const GlobalInfo& global : own.image().interface.globals) {
    if (!std::binary_search(reached.begin(), reached.end(), global.symbol) ||
        !is_declared_in_source(global) || (global.type.is_const && !global.in_constant_memory)) {
      continue;
    }
    if (!can_reach(own.image().interface, global, "instantiate the kernel in the source")) continue;
    const Module::Global original = module_->find_global(global.name, own.device());
    if (original.image == nullptr || original.image == &own ||
        own.find_global(global.symbol).address == 0) {
      continue;
    }
    if (global.holds_addresses) {
      fail(kImageError, "`", info_.name, "` uses `", global.name,
           "`, which holds addresses within the module. Instantiate the kernel in the source, with "
           "`template __global__ void ",
           full_name(info_.symbol), ";`.");
    }
    mirrors.push_back({original.image->lend_global(*original.info), own.lend_global(global),
                       !global.in_constant_memory});
  }
  return mirrors;
}

void Kernel::pack(SEXP values, PackedArguments& packed) const {
  if (!info_.has_parameters) {
    fail(kArgumentError, "The image does not reveal the parameters of `", info_.name,
         "`. Give them with gpu_kernel(mod, name, signature = \"float *x, int n\").");
  }
  try {
    packed.pack(info_.parameters, values);
  } catch (Error& error) {
    if (error.is(kArgumentError)) error.append(concat("\nThe kernel is ", declaration(), "."));
    throw;
  }
}

void Kernel::launch(Stream& stream, const LaunchShape& shape, PackedArguments& packed) {
  if (shape.grid.is_empty()) return;
  Function& function = on(stream.device());
  packed.use(stream);
  function.image().use_lent_globals(*loaded_info_, stream);
  // gpu_free() on a global's array ends that loan, not the variable.
  if (std::any_of(mirrors_.begin(), mirrors_.end(),
                  [](const Mirror& mirror) { return mirror.original->freed(); })) {
    mirrors_ = find_mirrors(function.image(), *loaded_info_);
  }
  for (const Mirror& mirror : mirrors_) copy(*mirror.original, *mirror.copy, stream);
  fault_source_.note_launch();
  if (loaded_info_->syncs_grid) note_grid_barrier(function.name(), shape.cooperative);
  function.launch_packed(stream, shape, packed.pointers());
  for (const Mirror& mirror : mirrors_) {
    if (mirror.is_writable) copy(*mirror.copy, *mirror.original, stream);
  }
}

std::optional<Native> Kernel::native(std::string_view c_type) {
  if (c_type != "CUfunction") return std::nullopt;
  Function& function = on(current_device());
  if (!mirrors_.empty()) {
    fail(kArgumentError, "`", info_.name,
         "` shares variables with its module, which only a kernel call keeps in step. ",
         "To use it in a binding, instantiate it in the source.");
  }
  function.count_registers();
  return Native{reinterpret_cast<std::uintptr_t>(function.get())};
}

Kernel& as_kernel(SEXP value, const Argument& where) {
  return as_handle<Kernel>(value, where, "a kernel, such as mod$name");
}

}  // namespace cudr
