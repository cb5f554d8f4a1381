#include "module/compile/compile.h"

#include <cudr/function_ref.h>
#include <cudr/platform.h>

#include <algorithm>
#include <set>

#include "driver/nvcc.h"
#include "driver/nvrtc_library.h"
#include "module/compile/archive.h"
#include "module/compile/cache.h"
#include "module/compile/diagnostics.h"
#include "module/compile/options.h"
#include "module/compile/program.h"
#include "module/compile/source_names.h"
#include "module/compile/toolkit.h"
#include "module/signature/mangling.h"
#include "module/signature/names.h"
#include "module/signature/signatures.h"
#include "module/text/files.h"

namespace cudr {
namespace {

// Raise this with any change to what an image holds for the same source.
constexpr int kCacheVersion = 7;

using Instances = std::vector<std::string>;

const Nvcc* nvcc_for(Target target) { return find_nvcc(target.is_here ? target.capability : 0); }

const Nvcc& required(const Nvcc* nvcc) {
  if (nvcc == nullptr) fail(kNvccMissingError, how_to_get_nvcc());
  return *nvcc;
}

// A cubin needs no JIT, so it runs on a driver of an older minor version than the compiler. A GPU
// that the compiler does not know gets PTX for the highest architecture that it does.
std::string architecture_option(Target target, const std::vector<int>& known) {
  // The oldest serves the CPU device if the compiler has dropped its architecture: it runs any PTX.
  int best = known.front();
  for (const int capability : known) {
    if (capability <= target.capability) best = capability;
  }
  if (!target.is_here && best != target.capability) {
    std::vector<std::string> names;
    for (const int each : known) names.push_back(concat(each / 10, ".", each % 10));
    fail(kArgumentError, "The compiler cannot compile for compute capability ",
         target.capability / 10, ".", target.capability % 10, ". It knows ", join(names, ", "),
         ".");
  }
  const bool cubin = best == target.capability && !target.takes_only_ptx;
  return concat(cubin ? "-arch=sm_" : "-arch=compute_", best);
}

Options build_options(const Source& source, Target target, const std::vector<int>& known) {
  Options options = source.options;
  if (!names_architecture(options)) options.push_back(architecture_option(target, known));
  // The CPU device names the source line of a fault.
  if (target.takes_only_ptx && !gives_line_numbers(options)) options.emplace_back("-lineinfo");
  return options;
}

// The compilers put the working directory before a relative name, though code.cu is no file there,
// and the cache serves every directory.
void restore_file_name(std::string& ptx, const std::string& name) {
  if (platform::is_absolute(name)) return;
  for (const char* separator : {"/", "\\"}) {
    const std::size_t end = ptx.rfind(concat(separator, name, "\""));
    const std::size_t start = end == std::string::npos ? end : ptx.rfind('"', end);
    if (start != std::string::npos) ptx.erase(start + 1, end - start);
  }
}

Image image_of(Object object, const Source& source, Target target) {
  if (object.ptx.empty() && object.binary.empty()) {
    fail(kCompileError, "The compiler made neither PTX nor a cubin with these `options`.");
  }
  restore_file_name(object.ptx, source.main.name);
  object.name = platform::file_name_of(source.main.name);
  Image image;
  image.objects.push_back(std::move(object));
  image.capability = target.capability;
  return image;
}

// Host code that calls Thrust or CUB brings in kernels of theirs, which only it can launch.
void hide_library_kernels(std::vector<KernelInfo>& kernels) {
  const auto is_library = [](const KernelInfo& kernel) {
    return starts_with(kernel.name, "cub::") || starts_with(kernel.name, "thrust::");
  };
  kernels.erase(std::remove_if(kernels.begin(), kernels.end(), is_library), kernels.end());
}

// Lists each instance under the name that was asked for. A module that is built ahead has no
// compiler to tell that `size_t` is `unsigned long`.
void keep_spellings(std::vector<KernelInfo>& kernels, const Instances& instances,
                    const std::vector<std::string>& symbols) {
  std::set<std::string> named;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const auto is_it = [&](const KernelInfo& kernel) { return kernel.symbol == symbols[i]; };
    const auto has_name = [&](const KernelInfo& kernel) {
      return same_name(kernel.name, instances[i]);
    };
    const auto found = std::find_if(kernels.begin(), kernels.end(), is_it);
    const bool is_first = named.insert(symbols[i]).second;
    if (found == kernels.end() || std::any_of(kernels.begin(), kernels.end(), has_name)) continue;
    KernelInfo& kernel = is_first ? *found : kernels.emplace_back(KernelInfo(*found));
    kernel.name = instances[i];
  }
}

CacheEntry describe(Compiled compiled, const Job& job, Target target) {
  const Source& source = job.source;
  Image image = image_of(std::move(compiled.object), source, target);
  image.warnings = user_warnings(source, compiled.log);
  if (!compiled.instance_symbols.empty()) image.instance_symbol = compiled.instance_symbols[0];
  image.interface = describe_ptx(image.objects[0].ptx);
  hide_library_kernels(image.interface.kernels);
  // Code that compiles only when optimised still has its mangled names.
  refine(image.interface, describe_ptx(compiled.debug_ptx));
  if (!target.is_here) {
    keep_spellings(image.interface.kernels, job.instances, compiled.instance_symbols);
  }
  return {std::move(image), std::move(compiled.dependencies)};
}

// Empty for code that must not be cached.
std::string cache_key(const Source& source, Target target, const std::string& fingerprint,
                      const std::string& variant) {
  if (!source.headers_are_known) return "";
  return concat("cudr image ", kCacheVersion, "\n", fingerprint, target.capability,
                target.takes_only_ptx ? " ptx "
                : target.is_here      ? " cubin "
                                      : " ahead ",
                variant, "\n", to_bytes(source));
}

Image cached(const std::string& key, FunctionRef<CacheEntry()> compile) {
  if (std::optional<Image> image = find_cached(key)) return std::move(*image);
  CacheEntry entry = compile();
  store_cached(key, entry);
  return std::move(entry.image);
}

// With NVRTC if `nvcc` is null.
Image compile_file(const Source& source, Target target, const Instances& instances,
                   const Nvcc* nvcc) {
  const std::string fingerprint = nvcc != nullptr ? file_stamp(nvcc->path) : toolkit_fingerprint();
  return cached(cache_key(source, target, fingerprint, "signatures " + join(instances, ";")), [&] {
    const auto known = nvcc != nullptr ? nvcc->capabilities : known_capabilities(Compiler::kNvrtc);
    const Job job{source, build_options(source, target, known), instances, !target.takes_only_ptx};
    return describe(nvcc != nullptr ? compile_with_nvcc(*nvcc, job) : compile_with_nvrtc(job), job,
                    target);
  });
}

// The files that can make an instance: those that define its template, or else the first.
std::vector<Instances> share_out(const Sources& sources, const Instances& instances) {
  std::vector<Instances> shares(sources.size());
  for (const std::string& instance : instances) {
    const std::string name = unqualified(instance.substr(0, instance.find('<')));
    bool is_placed = false;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const std::vector<std::string> templates = kernel_templates({sources[i]});
      if (std::none_of(templates.begin(), templates.end(),
                       [&](const auto& each) { return same_name(unqualified(each), name); })) {
        continue;
      }
      shares[i].push_back(instance);
      is_placed = true;
    }
    if (!is_placed) shares[0].push_back(instance);
  }
  return shares;
}

Image compile_files(const Sources& sources, Target target, const Instances& instances,
                    const Nvcc* nvcc) {
  const std::vector<Instances> shares = share_out(sources, instances);
  std::vector<Image> images;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    images.push_back(compile_file(sources[i], target, shares[i], nvcc));
  }
  return combine(std::move(images));
}

// An entry under this key says that NVRTC could not compile these files, which saves trying again.
std::string needs_nvcc_key(const Sources& sources, Target target) {
  std::string key;
  for (const Source& source : sources) {
    if (!source.headers_are_known) return "";
    key += cache_key(source, target, toolkit_fingerprint(), "needs nvcc");
  }
  return key;
}

}  // namespace

// One compiler takes all the files, since the two disagree on the symbols of int64_t and its like.
Image compile_with_signatures(const Sources& sources, Target target, const Instances& instances) {
  const Compiler compiler = sources[0].compiler;
  if (compiler == Compiler::kNvcc) {
    return compile_files(sources, target, instances, &required(nvcc_for(target)));
  }
  if (target.is_here) require_suitable_nvrtc(target.capability);
  if (compiler == Compiler::kNvrtc) return compile_files(sources, target, instances, nullptr);
  const std::string verdict = needs_nvcc_key(sources, target);
  const Nvcc* nvcc = find_cached(verdict) ? nvcc_for(target) : nullptr;
  if (nvcc != nullptr) return compile_files(sources, target, instances, nvcc);
  try {
    return compile_files(sources, target, instances, nullptr);
  } catch (Error& error) {
    if (!error.is(kNeedsNvccError)) throw;
    nvcc = nvcc_for(target);
    if (nvcc == nullptr) {
      error.append(
          concat("\nA file that is written for nvcc loads as it is, if cudr has nvcc. But ",
                 how_to_get_nvcc()));
      throw;
    }
  }
  Image image = compile_files(sources, target, instances, nvcc);
  store_cached(verdict, {});
  return image;
}

Image compile_plain(const Source& source, Target target) {
  require_suitable_nvrtc(target.capability);
  return cached(cache_key(source, target, toolkit_fingerprint(), "plain"), [&] {
    Options options = build_options(source, target, known_capabilities(Compiler::kNvrtc));
    for (const std::string& folder : system_include_folders()) options.push_back("-I" + folder);
    Program program(source, options, {});
    program.compile();
    if (!program.succeeded()) {
      throw nvrtc_error(source, program.log(), {}, [] { return IncludeTrail(); });
    }
    const Object object{program.ptx(), target.takes_only_ptx ? "" : program.cubin()};
    return CacheEntry{image_of(object, source, target), {}};
  });
}

std::vector<int> known_capabilities(Compiler compiler) {
  if (compiler == Compiler::kNvcc) return required(find_nvcc(0)).capabilities;
  int count = 0;
  nvrtc::nvrtcGetNumSupportedArchs(&count);
  std::vector<int> known(count);
  nvrtc::nvrtcGetSupportedArchs(known.data());
  std::sort(known.begin(), known.end());
  return known;
}

}  // namespace cudr
