#include <CLI/CLI.hpp>

#include "generate.h"

namespace cudr::gen {
namespace {

int run(const Request& request, bool only_check) {
  const Output output = generate(request);
  fmt::print("{}", output.report);
  if (!only_check) {
    write(output, request.root);
    return 0;
  }
  const Strings paths = differences(output, request.root);
  for (const std::string& path : paths) fmt::print(stderr, "{} differs from a fresh run\n", path);
  return paths.empty() ? 0 : 1;
}

}  // namespace
}  // namespace cudr::gen

int main(int argc, char** argv) {
  cudr::gen::Request request;
  const char* home = std::getenv("CUDA_HOME");
  std::string toolkit = home != nullptr ? home : "/usr/local/cuda";
  bool only_check = false;

  CLI::App app("Writes R bindings for a C library from its headers and a type map.", "cudr-gen");
  app.add_option("--map", request.maps, "A type map; with --root there may be several")->required();
  app.add_option("--cuda", toolkit, "The CUDA toolkit; by default CUDA_HOME, or /usr/local/cuda");
  app.add_option("-I,--include", request.include,
                 "A folder of headers, searched before the toolkit");
  app.add_flag("--check", only_check, "Write nothing, and fail if any file would change");
  CLI::Option_group* target = app.add_option_group("Target");
  target->require_option(1);
  target->add_option("--root", request.root, "Rewrite the generated files of cudr's sources here");
  const CLI::Option* package = target->add_option(
      "--package", request.root, "Write a whole R package, named after this folder");
  CLI11_PARSE(app, argc, argv);

  request.is_own_package = package->count() > 0;
  for (const char* folder :
       {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include", "nvvm/include"}) {
    const std::string path = toolkit + "/" + folder;
    if (request.include.empty() || CLI::ExistingDirectory(path).empty())
      request.include.push_back(path);
  }
  try {
    if (request.is_own_package && request.maps.size() > 1)
      throw std::runtime_error("--package takes one map");
    return cudr::gen::run(request, only_check);
  } catch (const std::exception& error) {
    fmt::print(stderr, "cudr-gen: {}\n", error.what());
    return 1;
  }
}
