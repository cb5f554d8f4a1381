// A user's code through nvcc. nvcc hands its own arguments to a shell, so no text of the user's
// is among them but plain options: it works on copies with fixed names, and macros and folders
// reach the preprocessor by another route.
#include <cudr/convert.h>
#include <cudr/platform.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "driver/child_process.h"
#include "driver/nvcc.h"
#include "module/compile/diagnostics.h"
#include "module/compile/options.h"
#include "module/text/files.h"
#include "module/text/lexer.h"

namespace cudr {
namespace {

constexpr std::string_view kInstanceVariable = "__cudr_instance_";

class ScratchFolder {
 public:
  ScratchFolder() {
    const Protected pattern(r_string("nvcc")), check(r_number(true));
    const Protected parent(call_r("base", "tempdir", {check}));
    path_ = as_path(Protected(call_r("base", "tempfile", {pattern, parent})), "tempdir");
    platform::make_private_folder(path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { platform::remove_all(path_); }

  const std::string& path() const { return path_; }
  std::string read(const char* name) const { return read_file(concat(path_, "/", name)); }
  void write(const std::string& name, std::string_view text) const {
    if (platform::replace_private_file(concat(path_, "/", name), text)) return;
    fail(kFileError, "Cannot write nvcc's input in ", printable(path_), ".");
  }

 private:
  std::string path_;
};

// Makes diagnostics and line numbers speak of the original file.
std::string line_directive(std::string_view name) {
  std::string text;
  for (const char letter : name) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter == '\n' ? ' ' : letter;
  }
  return concat("#line 1 \"", text, "\"\n");
}

// From each header's name to its copy's.
using Copies = std::map<std::string, std::string, std::less<>>;

std::string copy_of(const SourceFile& file, const Copies& copies) {
  const std::string_view text = file.text;
  std::string result = line_directive(file.name);
  std::size_t copied = 0;
  Lexer lexer(text);
  std::string_view previous, token;
  for (; !(token = lexer.next()).empty(); previous = token) {
    if (token.size() < 2 || token[0] != '"' || (previous != "include" && previous != "(")) continue;
    const auto copy = copies.find(token.substr(1, token.size() - 2));
    if (copy == copies.end()) continue;
    result += concat(text.substr(copied, lexer.position() - token.size() - copied), '"',
                     copy->second, '"');
    copied = lexer.position();
  }
  // Two line breaks, in case the file ends in a backslash.
  return result.append(text.substr(copied)).append("\n\n");
}

// nvcc has no name expressions. A variable that points at an instance both makes it, and shows its
// symbol in the PTX.
std::string instance_requests(const std::vector<std::string>& instances) {
  std::string text = line_directive(kInstanceFile);
  for (std::size_t i = 0; i < instances.size(); ++i) {
    text += concat("extern \"C\" { __device__ void* ", kInstanceVariable, i, " = (void*)&",
                   instances[i], "; }\n");
  }
  return text;
}

// Also clears the variable, as a kernel's address in device code needs dynamic parallelism.
std::string take_instance_symbol(std::string& ptx, std::size_t index) {
  const std::string assignment = concat(kInstanceVariable, index, " = ");
  const std::size_t at = ptx.find(assignment);
  if (at == std::string::npos) return "";
  const std::size_t start = at + assignment.size(), end = ptx.find(';', start);
  std::string symbol = ptx.substr(start, end - start);
  ptx.replace(start, end - start, "0");
  return symbol;
}

void require_plain(const std::string& option) {
  const auto is_plain = [](char c) {
    return is_word_character(c) || contains("-=+.,:/", std::string_view(&c, 1));
  };
  if (std::all_of(option.begin(), option.end(), is_plain)) return;
  fail(kArgumentError, "nvcc would hand the option \"", printable(option), "\" to a shell. Give ",
       "one option to a string; only -D, -I and -include may hold spaces or special characters.");
}

// nvcc's command-line options and environment variables.
struct Settings {
  Options options;
  platform::Strings variables;
};

// Writes the inputs.
Settings prepare(const Job& job, const ScratchFolder& folder) {
  const Source& source = job.source;
  Copies copies;
  for (const SourceFile& header : source.headers) {
    copies.emplace(header.name, concat("cudr_", copies.size(), ".h"));
  }
  for (const SourceFile& header : source.headers) {
    folder.write(copies.at(header.name), copy_of(header, copies));
  }
  folder.write("cudr.cu", copy_of(source.main, copies) + instance_requests(job.instances));

  Options own{"-Wno-deprecated-gpu-targets"};
  Options flags;
  constexpr std::string_view kFirstHeader = "--pre-include=";
  std::string first_headers;
  for (const std::string& option : job.options) {
    if (has_option({option}, {"-D", "-U", "-I"})) {
      flags.push_back(option);
    } else if (starts_with(option, kFirstHeader)) {
      const std::string name = option.substr(kFirstHeader.size());
      first_headers += concat("#include \"", copies.count(name) ? copies.at(name) : name, "\"\n");
    } else if (!has_option({option}, {"-device-int128", "--device-int128"})) {
      require_plain(option);
      own.push_back(option);
    }
  }
  // A header that a macro names is looked for beside the original too.
  Options quoted_folders;
  if (!source.headers_are_known) {
    quoted_folders.push_back(platform::real_path(folder_of(source.main.name)));
  }
  const platform::PreprocessorRoute route = platform::route_to_preprocessor(flags, quoted_folders);
  folder.write(platform::PreprocessorRoute::kFile, route.file_text);
  folder.write("cudr_first.h", first_headers);
  own.insert(own.end(), route.nvcc_options.begin(), route.nvcc_options.end());
  own.emplace_back("--pre-include=cudr_first.h");
  return {own, route.variables};
}

// A rule for make, in which the copies have relative names.
std::vector<std::string> read_dependencies(const std::string& rule) {
  std::vector<std::string> paths;
  std::istringstream lines(rule);
  for (std::string line; std::getline(lines, line);) {
    line.erase(0, line.find_first_not_of(' '));
    if (ends_with(line, "\r")) line.pop_back();
    if (ends_with(line, " \\")) line.resize(line.size() - 2);
    for (std::size_t at = 0; (at = line.find("\\ ", at)) != std::string::npos;) line.erase(at++, 1);
    line = platform::with_slashes(line);
    if (platform::is_absolute(line)) paths.push_back(std::move(line));
  }
  return paths;
}

}  // namespace

Compiled compile_with_nvcc(const Nvcc& nvcc, const Job& job) {
  const ScratchFolder folder;
  const Settings settings = prepare(job, folder);
  const Options& options = settings.options;
  const auto start = [&](Options arguments, std::initializer_list<std::string> more) {
    arguments.insert(arguments.begin(), nvcc.path);
    arguments.insert(arguments.end(), more);
    return ChildProcess({arguments, folder.path(), settings.variables});
  };
  ChildProcess build =
      start(options, {"-ptx", "cudr.cu", "-o", "build.ptx", "-MD", "-MF", "build.d"});
  ChildProcess debug = start(debug_options(options), {"-ptx", "cudr.cu", "-o", "debug.ptx"});
  Compiled result;
  const auto finish = [&](ChildProcess& step) {
    const ChildProcess::Outcome outcome = step.finish();
    result.log += outcome.output;
    if (!outcome.succeeded) throw nvcc_error(job.source, result.log, job.instances);
  };
  finish(build);
  result.object.ptx = folder.read("build.ptx");
  result.dependencies = read_dependencies(folder.read("build.d"));
  for (std::size_t i = 0; i < job.instances.size(); ++i) {
    result.instance_symbols.push_back(take_instance_symbol(result.object.ptx, i));
  }
  if (job.wants_cubin && makes_cubin(options)) {
    folder.write("build.ptx", result.object.ptx);
    ChildProcess assemble = start(options, {"-cubin", "build.ptx", "-o", "build.cubin"});
    finish(assemble);
    result.object.binary = folder.read("build.cubin");
  }
  if (debug.finish().succeeded) result.debug_ptx = folder.read("debug.ptx");
  return result;
}

}  // namespace cudr
