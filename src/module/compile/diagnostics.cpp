#include "module/compile/diagnostics.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "module/compile/source_names.h"
#include "module/compile/toolkit.h"
#include "module/signature/names.h"
#include "module/text/characters.h"

namespace cudr {
namespace {

constexpr auto kNone = std::string_view::npos;
// R cuts long messages short, and the advice comes last.
constexpr std::size_t kMostShown = 3;

struct Diagnostic {
  std::string file;
  int line = 0;
  bool is_error = false;
  std::string text;
};

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

// "a.cu(12): error: ..." from the compiler, or "nvrtc: error: ..." and "ptxas error : ...".
Diagnostic read_heading(std::string_view line) {
  Diagnostic result;
  result.text = line;
  std::size_t place = kNone;
  for (const char* severity :
       {"): error", "): Error", "): catastrophic error", "): warning", "): remark"}) {
    place = std::min(place, line.find(severity));
  }
  const std::size_t open = place == kNone ? kNone : line.rfind('(', place);
  if (open == kNone) {
    result.is_error = contains(line, "error") || contains(line, "fatal");
    return result;
  }
  result.file = line.substr(0, open);
  result.line = std::atoi(result.text.c_str() + open + 1);
  result.is_error = line[place + 3] != 'w' && line[place + 3] != 'r';
  return result;
}

std::vector<Diagnostic> read_log(std::string_view log) {
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view line : lines_of(log)) {
    if (line.empty() || starts_with(line, "Remark: ") || line == "Compilation terminated." ||
        contains(line, "detected in the compilation of")) {
      continue;
    }
    // NVRTC 12 does not indent its pointers to earlier declarations.
    if ((line[0] == ' ' || ends_with(line, "): here")) && !diagnostics.empty()) {
      diagnostics.back().text.append("\n").append(line);
    } else {
      diagnostics.push_back(read_heading(line));
    }
  }
  return diagnostics;
}

std::string source_line(const Source& source, const Diagnostic& diagnostic) {
  const SourceFile* file = diagnostic.file == source.main.name ? &source.main : nullptr;
  for (const SourceFile& header : source.headers) {
    if (header.name == diagnostic.file) file = &header;
  }
  return file == nullptr ? "" : line_of(*file, diagnostic.line);
}

// Older releases of NVRTC do not quote the line.
std::string show(const Source& source, const std::vector<Diagnostic>& diagnostics) {
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(diagnostics.size(), kMostShown); ++i) {
    shown.push_back(diagnostics[i].text);
    const std::string line = source_line(source, diagnostics[i]);
    if (!line.empty() && !contains(shown.back(), "^")) shown.back() += "\n  " + line;
  }
  if (diagnostics.size() > kMostShown) {
    shown.push_back(concat("... and ", diagnostics.size() - kMostShown, " more."));
  }
  return join(shown, "\n");
}

constexpr const char* kHostCodeAdvice =
    "Only device code is compiled. Mark helper functions and variables `__device__`, and remove "
    "host code such as main() and <<<>>> launches, or put it between `#ifndef __CUDACC_RTC__` and "
    "`#endif`. R allocates and launches instead.";

constexpr const char* kHostHeaderAdvice =
    "That header holds host code. Include only headers for device code: for CUB, <cub/block/...> "
    "and <cub/warp/...> in place of <cub/cub.cuh>. In older toolkits even those hold host code.";

std::string missing_header_advice(const std::string& header) {
  static constexpr std::pair<std::string_view, std::string_view> kComponents[] = {
      {"curand", "cuRAND (libcurand-dev)"},
      {"cub/", "CCCL (cuda-cccl)"},
      {"thrust/", "CCCL (cuda-cccl)"},
      {"cuda/", "CCCL (cuda-cccl)"},
      {"nv/", "CCCL (cuda-cccl)"},
      {"crt/", "the compiler's runtime (cuda-crt)"},
      {"cuda_", "the CUDA runtime (cuda-cudart-dev)"},
      {"cuComplex.h", "the CUDA runtime (cuda-cudart-dev)"},
      {"cooperative_groups", "the CUDA runtime (cuda-cudart-dev)"},
      {"device_", "the CUDA runtime (cuda-cudart-dev)"},
      {"math_constants.h", "the CUDA runtime (cuda-cudart-dev)"},
      {"mma.h", "the CUDA runtime (cuda-cudart-dev)"},
      {"vector_", "the CUDA runtime (cuda-cudart-dev)"},
  };
  for (const auto& [prefix, component] : kComponents) {
    if (!starts_with(header, prefix)) continue;
    return concat("If <", header, "> is the toolkit's, it comes with ", component,
                  ". Install that beside NVRTC, or give its folder as `include`.");
  }
  if (contains(header, ".")) {
    return concat("If \"", header,
                  "\" is your own, give its folder as `include`. If it is for the ",
                  "host, put it between `#ifndef __CUDACC_RTC__` and `#endif`.");
  }
  return concat("<", header, "> belongs to the host's C++ library. Kernels can use <cuda/std/...> ",
                "in its place. ", kHostCodeAdvice);
}

std::string advice_for(const Diagnostic& error) {
  const std::string_view heading = std::string_view(error.text).substr(0, error.text.find('\n'));
  constexpr std::string_view kMissing = "open source file \"";
  if (const std::size_t at = heading.find(kMissing); at != kNone) {
    const std::string_view rest = heading.substr(at + kMissing.size());
    const std::string header(rest.substr(0, rest.find('"')));
    const bool is_standard = !contains(header, ".") && !contains(header, "/");
    return is_standard && is_system_header(error.file) ? kHostHeaderAdvice
                                                       : missing_header_advice(header);
  }
  if (contains(heading, "JIT mode") && is_system_header(error.file)) return kHostHeaderAdvice;
  if (contains(heading, "JIT mode") || contains(heading, "identifier \"cuda") ||
      contains(error.text, "<<<")) {
    return kHostCodeAdvice;
  }
  if (contains(heading, "unrecognized token") && ascii_only(error.text) != error.text) {
    return "Outside strings and comments, code must be ASCII. Look for a curly quote or a dash.";
  }
  if (contains(heading, "missing closing quote")) {
    return R"x(In an R string, "\n" is a line break. Write "\\n", or put the code in r"(...)".)x";
  }
  if (contains(heading, "namespace \"std\" has no member")) {
    return "Kernels have CUDA's own min(), max() and abs(), and <cuda/std/...> for the C++ "
           "library.";
  }
  if (contains(heading, "unrecognized option")) {
    return "`options` takes NVRTC's options, one to a string. It optimises by default.";
  }
  return "";
}

std::vector<Diagnostic> errors_in(const std::string& log) {
  std::vector<Diagnostic> errors = read_log(log);
  errors.erase(std::remove_if(errors.begin(), errors.end(),
                              [](const Diagnostic& diagnostic) { return !diagnostic.is_error; }),
               errors.end());
  return errors;
}

// NVRTC puts the name of an instance in this file, where one mistake makes many errors.
constexpr std::string_view kInstanceFile = "__nv_name_map";

std::string instance_message(const Source& source, const std::string& instance,
                             const Diagnostic& error) {
  const std::string heading = error.text.substr(0, error.text.find('\n'));
  const std::vector<std::string> templates = kernel_templates(source);
  return printable(concat(
      "Cannot compile `", instance, "` in ", source.main.name, heading.substr(heading.find(':')),
      templates.empty() ? "" : concat("\nIts templates are ", list_names(templates), ".")));
}

}  // namespace

Error compile_error(const Source& source, const std::string& log, const std::string& instance) {
  const std::vector<Diagnostic> errors = errors_in(log);
  if (!errors.empty() && errors[0].file == kInstanceFile) {
    return Error(kCompileError, instance_message(source, instance, errors[0]))
        .with("log", printable(log));
  }
  std::string message = concat("Cannot compile ", source.main.name, ":\n",
                               errors.empty() ? log : show(source, errors));
  for (const Diagnostic& error : errors) {
    const std::string advice = advice_for(error);
    if (advice.empty()) continue;
    message += "\n" + advice;
    break;
  }
  Error result(kCompileError, printable(message));
  result.with("log", printable(log));
  if (!errors.empty() && errors[0].line > 0) {
    result.with("file", printable(errors[0].file))
        .with("line", errors[0].line)
        .with("source_line", printable(source_line(source, errors[0])));
  }
  return result;
}

std::string user_warnings(const Source& source, const std::string& log) {
  std::vector<Diagnostic> warnings;
  for (Diagnostic& diagnostic : read_log(log)) {
    // A static kernel is unreferenced by design, and an accent in a comment harms nothing.
    const bool is_noise = (contains(diagnostic.text, "was declared but never referenced") &&
                           contains(diagnostic.text, ": function \"")) ||
                          contains(diagnostic.text, "invalid multibyte character sequence");
    if (!is_noise && !is_system_header(diagnostic.file)) warnings.push_back(std::move(diagnostic));
  }
  return warnings.empty() ? "" : printable(show(source, warnings));
}

std::string line_of(const SourceFile& file, int line) {
  const std::vector<std::string_view> lines = lines_of(file.text);
  const auto index = static_cast<std::size_t>(line) - 1;
  return std::string(index < lines.size() ? lines[index] : "");
}

int count_errors(const std::string& log) { return static_cast<int>(errors_in(log).size()); }

}  // namespace cudr
