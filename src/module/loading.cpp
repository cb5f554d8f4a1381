// gpu_compile(), gpu_load() and gpu_build().
#include <cudr/guard.h>
#include <cudr/platform.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "driver/nvcc.h"
#include "driver/nvrtc_library.h"
#include "module/compile/linkage.h"
#include "module/compile/options.h"
#include "module/compile/source_names.h"
#include "module/module.h"
#include "module/prebuilt.h"
#include "module/signature/signatures.h"
#include "module/text/characters.h"
#include "module/text/files.h"

namespace cudr {
namespace {

bool has_extension(std::string path, std::initializer_list<std::string_view> extensions) {
  std::transform(path.begin(), path.end(), path.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](std::string_view extension) { return ends_with(path, extension); });
}

bool is_source_path(const std::string& path) { return has_extension(path, {".cu", ".cuh"}); }

std::vector<std::string> as_paths(SEXP value, const Argument& where) {
  std::vector<std::string> paths;
  const std::size_t count = as_strings(value, where).size();
  for (std::size_t i = 0; i < count; ++i) {
    const Protected one(Rf_ScalarString(STRING_ELT(value, static_cast<R_xlen_t>(i))));
    paths.push_back(as_path(one, where));
  }
  return paths;
}

Compiler as_compiler(SEXP value) {
  const std::string name = as_string(value, "compiler");
  if (name == "nvrtc") return Compiler::kNvrtc;
  if (name == "nvcc") return Compiler::kNvcc;
  if (name != "auto") reject("compiler", R"("auto", "nvrtc" or "nvcc")", value);
  return Compiler::kEither;
}

// The arguments that say how to compile.
struct Settings {
  Settings(SEXP options, SEXP include, SEXP compiler)
      : options(as_strings(options, "options")),
        folders(as_paths(include, "include")),
        compiler(as_compiler(compiler)) {
    for (const std::string& folder : folders) {
      if (platform::file_status(folder).is_folder) continue;
      reject("include", "folders that exist", Protected(r_string(printable(folder))));
    }
  }

  bool are_default() const {
    return options.empty() && folders.empty() && compiler == Compiler::kEither;
  }

  Options options;
  std::vector<std::string> folders;
  Compiler compiler;
};

Sources sources_of(const std::vector<SourceFile>& files, Settings settings) {
  if (files.size() > 1 && !has_option(settings.options, {"-rdc", "--relocatable-device-code"})) {
    settings.options.emplace_back("-rdc=true");
  }
  Sources sources;
  for (const SourceFile& file : files) {
    // NVRTC would take such a name for an option.
    const std::string path = starts_with(file.name, "-") ? "./" + file.name : file.name;
    sources.push_back(gather_source({path, plain_text(file.text, file.name)}, folder_of(file.name),
                                    settings.options, settings.folders));
    sources.back().compiler = settings.compiler;
  }
  return sources;
}

std::string name_of(const std::vector<SourceFile>& files) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const SourceFile& file : files) names.push_back(file.name);
  return printable(join(names, " + "));
}

template <typename Compile>
auto offering_nvcc(Compile compile) {
  try {
    return compile();
  } catch (const Error& error) {
    if (!error.is(kNvrtcMissingError) || find_nvcc(0) == nullptr) throw;
    // The command that mends NVRTC stays last, where it is easy to copy.
    std::string message = error.what();
    message.insert(std::min(message.rfind('\n'), message.size()),
                   "\nnvcc is installed: to use it instead, give compiler = \"nvcc\".");
    throw Error(error.classes(), std::move(message));
  }
}

SEXP compiled_module(const std::vector<SourceFile>& files, const Settings& settings) {
  auto module = offering_nvcc([&] {
    return compile_module(name_of(files), sources_of(files, settings), current_device());
  });
  if (!module->image().warnings.empty()) warn(module->image().warnings);
  return wrap_module(std::move(module));
}

SEXP module_compile(SEXP code, SEXP options, SEXP include, SEXP compiler) {
  if (TYPEOF(code) != STRSXP) reject("code", "CUDA C++ in a character vector", code);
  const std::string text = join(as_strings(code, "code"), "\n");
  if (text.find_first_of("\n;") == std::string::npos &&
      has_extension(text, {".cu", ".cuh", ".ptx", ".cubin", ".fatbin"})) {
    fail(kArgumentError, "`code` must be CUDA C++ text. For a file, use gpu_load(\"", text, "\").");
  }
  if (contains(text, "\n.version ") && contains(text, "\n.target ")) {
    fail(kArgumentError, "`code` must be CUDA C++. For PTX text, use gpu_load().");
  }
  return compiled_module({{"code.cu", text}}, {options, include, compiler});
}
CUDR_EXPORT(module_compile);

Interface interface_of(const Sources& sources) {
  try {
    return offering_nvcc(
        [&] { return compile_with_signatures(sources, Target(current_device())).interface; });
  } catch (Error& error) {
    if (error.is(kNvrtcMissingError)) {
      error.append(
          "\n`source` is compiled for its types. A file from gpu_build() has them already.");
    }
    throw;
  }
}

void read_signatures(Interface& interface, const Sources& sources, const std::string& image_name) {
  const Interface described = interface_of(sources);
  std::optional<std::string> problem;
  if (interface.kernels.empty()) {
    interface = described;
  } else if (!share_a_kernel(interface, described)) {
    problem = "they have no kernel in common";
  } else {
    problem = refine(interface, described);
  }
  if (problem) {
    fail(kArgumentError, printable(sources[0].main.name), " is not the `source` of ", image_name,
         ": ", *problem, ".");
  }
}

std::vector<SourceFile> read_files(SEXP paths, const Argument& where) {
  std::vector<SourceFile> files;
  std::set<std::string> seen;
  for (const std::string& path : as_paths(paths, where)) {
    std::string bytes = read_file(path);
    if (!seen.insert(platform::real_path(path)).second) {
      fail(kArgumentError, "`", where.text(), "` names ", printable(path), " twice.");
    }
    files.push_back({path, std::move(bytes)});
  }
  if (files.empty()) reject(where, "one path or several", paths);
  return files;
}

// The names and bytes of what gpu_load() was given.
std::vector<SourceFile> read_input(SEXP x) {
  if (TYPEOF(x) == RAWSXP) {
    return {{"the image", {reinterpret_cast<char*>(RAW(x)), static_cast<std::size_t>(XLENGTH(x))}}};
  }
  if (TYPEOF(x) != STRSXP) reject("x", "paths, a raw vector or PTX text", x);
  std::string text = join(as_strings(x, "x"), "\n");
  // PTX can quote its source in comments.
  if (contains(text, "__global__") && !contains(text, ".entry")) {
    fail(kArgumentError, "`x` must be a path. For CUDA C++ text, use gpu_compile().");
  }
  if (contains(text, ".version") && contains(text, ".target") && contains(text, "\n")) {
    return {{"the PTX text", std::move(text)}};
  }
  return read_files(x, "x");
}

bool are_sources(const std::vector<SourceFile>& files) {
  return std::all_of(files.begin(), files.end(),
                     [](const SourceFile& file) { return is_source_path(file.name); });
}

// For files that are not all source.
void require_one_kind(const std::vector<SourceFile>& files) {
  if (files.size() == 1) return;
  const bool has_source = std::any_of(
      files.begin(), files.end(), [](const SourceFile& file) { return is_source_path(file.name); });
  for (const SourceFile& file : files) {
    if (has_source ? is_source_path(file.name) : has_extension(file.name, {".ptx"})) continue;
    fail(kArgumentError, "Cannot link ", printable(file.name),
         ": the files must be all .cu or all ",
         ".ptx. Leave out headers, and files that hold only host code.");
  }
}

Image read_images(std::vector<SourceFile> files, bool are_paths) {
  std::vector<Image> images;
  for (SourceFile& file : files) {
    const std::string name = printable(file.name);
    const Image& image = images.emplace_back(read_image(std::move(file.text), file.name));
    if (image.has_ptx() && !contains(image.objects[0].ptx, ".version") && are_paths &&
        !has_extension(file.name, {".ptx"})) {
      fail(kImageError, name, " is not PTX, a cubin, a fatbin or a file from gpu_build(). ",
           "CUDA C++ needs the extension .cu.");
    }
  }
  return combine(std::move(images));
}

SEXP module_load(SEXP x, SEXP options, SEXP include, SEXP source, SEXP compiler) {
  std::vector<SourceFile> files = read_input(x);
  const Settings settings(options, include, compiler);
  const std::string name = name_of(files);
  if (files.size() == 1 && files[0].text.empty()) {
    fail(kImageError, "Cannot load ", name, ": it is empty.");
  }
  if (are_sources(files)) {
    if (source != R_NilValue) reject("source", "NULL when `x` is itself source", source);
    return compiled_module(files, settings);
  }
  require_one_kind(files);
  if (source == R_NilValue && !settings.are_default()) {
    fail(kArgumentError, "`options`, `include` and `compiler` are for a .cu file, but ", name,
         " is compiled already and no `source` is given.");
  }
  if (files.size() == 1 && is_prebuilt(files[0].text)) {
    if (source != R_NilValue) reject("source", "NULL for a file from gpu_build()", source);
    auto module = std::make_shared<Module>(
        name, Sources(),
        std::deque<Module::Unit>{{"", share_images(read_prebuilt(files[0].text, name))}});
    module->on(current_device());
    return wrap_module(std::move(module));
  }
  const auto image = std::make_shared<Image>(read_images(std::move(files), TYPEOF(x) == STRSXP));
  auto module = std::make_shared<Module>(name, Sources(), std::deque<Module::Unit>{{"", {image}}});
  const LoadedImage& loaded = module->on(current_device());
  if (!image->has_ptx()) loaded.ask_driver(image->interface);
  if (source != R_NilValue) {
    read_signatures(image->interface, sources_of(read_files(source, "source"), settings), name);
  }
  return wrap_module(std::move(module));
}
CUDR_EXPORT(module_load);

// A cubin runs on the later GPUs of its generation too, so the first of each serves them all.
std::vector<int> first_of_each_generation(Compiler compiler) {
  std::vector<int> known = known_capabilities(compiler);
  known.erase(
      std::unique(known.begin(), known.end(), [](int a, int b) { return a / 10 == b / 10; }),
      known.end());
  return known;
}

// `capabilities` are integers such as 86, in rising order, or NULL.
SEXP module_build(SEXP x, SEXP capabilities, SEXP instances, SEXP options, SEXP include,
                  SEXP compiler) {
  const std::vector<SourceFile> files = read_files(x, "x");
  if (!are_sources(files)) reject("x", "the paths of .cu files", x);
  const Settings settings(options, include, compiler);
  if (names_architecture(settings.options)) {
    fail(kArgumentError, "Give the architectures as `capabilities`, not among `options`.");
  }
  const Sources sources = sources_of(files, settings);
  std::vector<std::string> names = as_strings(instances, "instances");
  for (std::string& name : names) name = qualified_instance(kernel_templates(sources), name);
  std::vector<Image> images;
  for (const int capability :
       capabilities == R_NilValue
           ? offering_nvcc([&] { return first_of_each_generation(settings.compiler); })
           : std::vector<int>(INTEGER(capabilities),
                              INTEGER(capabilities) + XLENGTH(capabilities))) {
    images.push_back(
        offering_nvcc([&] { return compile_with_signatures(sources, Target(capability), names); }));
    if (const std::string problems = link_problems(images.back()); !problems.empty()) {
      fail(kImageError, "Cannot build ", name_of(files), ":\n", printable(problems));
    }
    check_interrupt();
  }
  if (!images[0].warnings.empty()) warn(images[0].warnings);
  // Warnings are not kept, as they hold the paths of the author's files.
  for (Image& image : images) image.warnings.clear();
  return r_raw(write_prebuilt(images));
}
CUDR_EXPORT(module_build);

}  // namespace
}  // namespace cudr
