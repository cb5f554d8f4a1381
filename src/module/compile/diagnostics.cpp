#include "module/compile/diagnostics.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "module/compile/source_names.h"
#include "module/compile/toolkit.h"
#include "module/signature/mangling.h"
#include "module/signature/names.h"
#include "module/text/characters.h"

namespace cudr {
namespace {

constexpr auto kNone = std::string_view::npos;
// R cuts long messages short, and the advice comes last.
constexpr std::size_t kMostShown = 3;

struct Diagnostic : Place {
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

// "a.cu:12:3: error: ..." from the host's preprocessor, which nvcc uses.
bool read_preprocessor_heading(std::string_view line, Diagnostic& result) {
  const std::size_t error = std::min(line.find(": error"), line.find(": fatal error"));
  std::string_view place = line.substr(0, std::min(error, line.find(": warning")));
  if (place.size() == line.size()) return false;
  for (std::size_t colon;
       (colon = place.find_last_not_of("0123456789")) < place.size() - 1 && place[colon] == ':';) {
    result.line = std::atoi(std::string(place.substr(colon + 1)).c_str());
    place = place.substr(0, colon);
    result.file = place;
    result.is_error = error != kNone;
  }
  return result.line > 0;
}

// "a.cu(12): error: ..." from the compiler, or "nvrtc: error: ..." and "ptxas error : ...".
Diagnostic read_heading(std::string_view line) {
  Diagnostic result;
  result.text = line;
  if (read_preprocessor_heading(line, result)) return result;
  std::size_t place = kNone;
  for (const char* severity : {"): error", "): Error", "): catastrophic error", "): fatal error",
                               "): warning", "): remark"}) {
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
    if (line.empty() || starts_with(line, "Remark: ") ||
        ends_with(line, "ompilation terminated.") || starts_with(line, "In file included from ") ||
        starts_with(line, "                 from ") ||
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

std::string source_line(const Source& source, const Place& place) {
  const SourceFile* file = place.file == source.main.name ? &source.main : nullptr;
  for (const SourceFile& header : source.headers) {
    if (header.name == place.file) file = &header;
  }
  return file == nullptr ? "" : line_of(*file, place.line);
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
    "NVRTC compiles only device code. Mark helper functions and variables `__device__`, and remove "
    "host code such as main() and <<<>>> launches, or put it between `#ifndef __CUDACC_RTC__` and "
    "`#endif`. R allocates and launches instead.";

constexpr const char* kHostHeaderAdvice =
    "That header holds host code. NVRTC takes only headers for device code: for CUB, "
    "<cub/block/...> and <cub/warp/...> in place of <cub/cub.cuh>. In older toolkits even those "
    "hold host code.";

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

std::string_view heading_of(const Diagnostic& error) {
  return std::string_view(error.text).substr(0, error.text.find('\n'));
}

// The header that NVRTC could not find, or "".
std::string missing_header(const Diagnostic& error) {
  constexpr std::string_view kMissing = "open source file \"";
  const std::size_t at = heading_of(error).find(kMissing);
  if (at == kNone) return "";
  const std::string_view rest = heading_of(error).substr(at + kMissing.size());
  return std::string(rest.substr(0, rest.find('"')));
}

bool is_host_code(const Diagnostic& error) {
  const std::string_view heading = heading_of(error);
  // "JIT mode" marks a host function. The rest are host types that a mere declaration can use.
  for (const char* symptom : {"JIT mode", "identifier \"cuda", "identifier \"CU", "\"FILE\"",
                              "\"time_t\"", "\"va_list\""}) {
    if (contains(heading, symptom)) return true;
  }
  return contains(error.text, "<<<");
}

// nvcc has the host's headers and the whole toolkit's, and options of its own.
bool nvcc_may_do_better(const Diagnostic& error) {
  const std::string_view heading = heading_of(error);
  return is_host_code(error) || is_system_header(error.file) || !missing_header(error).empty() ||
         contains(heading, "namespace \"std\" has no member") ||
         contains(heading, "the global scope has no") ||
         contains(heading, "must be a class or namespace") ||
         contains(heading, "unrecognized option");
}

// For slips that either compiler may report.
std::string common_advice(const Diagnostic& error) {
  const std::string_view heading = heading_of(error);
  if (contains(heading, "unrecognized token") && contains(error.text, "\x1B[")) {
    return "The line holds a terminal's colour codes, which may not show. Remove them.";
  }
  if (contains(heading, "unrecognized token") && ascii_only(error.text) != error.text) {
    return "Outside strings and comments, code must be ASCII. Look for a curly quote or a dash.";
  }
  if (contains(heading, "missing closing quote")) {
    return R"x(In an R string, "\n" is a line break. Write "\\n", or put the code in r"(...)".)x";
  }
  return "";
}

std::string nvcc_advice(const Diagnostic& error) {
  if (contains(heading_of(error), "No such file or directory") && error.line > 0) {
    return "If the header is your own or a library's, give its folder as `include`.";
  }
  if (contains(heading_of(error), "Unknown option")) {
    return "`options` takes the compiler's options, one to a string.";
  }
  return common_advice(error);
}

std::string nvrtc_advice(const Diagnostic& error) {
  const std::string_view heading = heading_of(error);
  const bool in_toolkit = is_system_header(error.file);
  if (const std::string header = missing_header(error); !header.empty()) {
    const bool is_standard = !contains(header, ".") && !contains(header, "/");
    return is_standard && in_toolkit ? kHostHeaderAdvice : missing_header_advice(header);
  }
  if (is_host_code(error)) return in_toolkit ? kHostHeaderAdvice : kHostCodeAdvice;
  if (contains(heading, "namespace \"std\" has no member")) {
    return "Kernels have CUDA's own min(), max() and abs(), and <cuda/std/...> for the C++ "
           "library.";
  }
  if (contains(heading, "unrecognized option")) {
    return "`options` takes NVRTC's options, one to a string. It optimises by default.";
  }
  return common_advice(error);
}

// The option that asks for C++ older than 17, or "".
std::string old_standard(const Source& source) {
  for (const std::string& option : source.options) {
    for (const char* standard : {"c++03", "c++11", "c++14"}) {
      if (ends_with(option, standard)) return option;
    }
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

// One mistake in the name of an instance makes many errors.
Error instance_error(const Source& source, const std::vector<std::string>& instances,
                     const Diagnostic& error) {
  const std::string_view heading = heading_of(error);
  const std::vector<std::string> templates = kernel_templates({source});
  return {
      kCompileError,
      printable(concat(
          "Cannot compile `", join(instances, "`, `"), "` in ", source.main.name,
          heading.substr(heading.find(':')),
          templates.empty() ? "" : concat("\nIts templates are ", list_names(templates), ".")))};
}

std::string first_advice(const Source& source, const std::vector<Diagnostic>& errors,
                         std::string (*advice_for)(const Diagnostic&)) {
  const std::string standard = old_standard(source);
  if (!standard.empty() && !errors.empty() && contains(errors[0].file, "/cccl/")) {
    return concat(
        "\nThe toolkit's C++ library, which <type_traits>, <limits>, CUB and cuRAND use, ",
        "needs C++17. Leave out the option ", standard, ".");
  }
  for (const Diagnostic& error : errors) {
    if (const std::string advice = advice_for(error); !advice.empty()) return "\n" + advice;
  }
  return "";
}

std::string describe_trail(const Source& source, const IncludeTrail& trail) {
  const auto quote = [&](const char* words, const Place& place) {
    return concat("\n", words, place.file, "(", place.line, "): ", source_line(source, place));
  };
  if (trail.outermost.line == 0) return "";
  const bool is_direct = trail.innermost.file == trail.outermost.file;
  return concat(quote("It comes in through ", trail.outermost),
                is_direct ? "" : quote("and then ", trail.innermost));
}

// `remarks` follow the diagnostics. The fields give `place`.
Error make_error(std::vector<std::string> classes, const Source& source, const std::string& log,
                 const std::string& remarks, const Place& place) {
  const std::vector<Diagnostic> errors = errors_in(log);
  const std::string shown = with_plain_names(errors.empty() ? log : show(source, errors));
  Error result(std::move(classes),
               printable(concat("Cannot compile ", source.main.name, ":\n", shown, remarks)));
  result.with("log", printable(log));
  if (place.line > 0) {
    result.with("file", printable(place.file))
        .with("line", place.line)
        .with("source_line", printable(source_line(source, place)));
  }
  return result;
}

}  // namespace

Error nvrtc_error(const Source& source, const std::string& log,
                  const std::vector<std::string>& instances, FunctionRef<IncludeTrail()> trace) {
  const std::vector<Diagnostic> errors = errors_in(log);
  const Place first = errors.empty() ? Diagnostic() : errors[0];
  if (first.file == kInstanceFile) {
    return instance_error(source, instances, errors[0]).with("log", printable(log));
  }
  const std::string advice = first_advice(source, errors, nvrtc_advice);
  if (std::none_of(errors.begin(), errors.end(), nvcc_may_do_better)) {
    return make_error({kCompileError}, source, log, advice, first);
  }
  IncludeTrail trail = first.line > 0 && first.file != source.main.name ? trace() : IncludeTrail();
  // In a header of the user's, the error itself shows the last step.
  const bool is_own = !source_line(source, first).empty();
  if (is_own) trail.innermost = trail.outermost;
  return make_error({kNeedsNvccError, kCompileError}, source, log,
                    describe_trail(source, trail) + advice,
                    is_own || trail.innermost.line == 0 ? first : trail.innermost);
}

Error nvcc_error(const Source& source, const std::string& log,
                 const std::vector<std::string>& instances) {
  const std::vector<Diagnostic> errors = errors_in(log);
  const Place first = errors.empty() ? Diagnostic() : errors[0];
  if (first.file == kInstanceFile) {
    return instance_error(source, instances, errors[0]).with("log", printable(log));
  }
  return make_error({kCompileError}, source, log, first_advice(source, errors, nvcc_advice), first);
}

std::string before_first_error(const std::string& log) {
  std::string headings;
  for (const Diagnostic& diagnostic : read_log(log)) {
    if (diagnostic.is_error) break;
    headings.append(heading_of(diagnostic)).append("\n");
  }
  return headings;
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
