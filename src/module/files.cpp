#include "module/files.h"

#include <cudr/platform.h>
#include <cudr/r.h>

#include <cstdio>
#include <memory>

namespace cudr {
namespace {

constexpr std::uint64_t kLargestFile = std::uint64_t{2} << 30;

}  // namespace

std::optional<std::string> try_read_file(const std::string& path) {
  const platform::FileStatus status = platform::file_status(path);
  if (!status.is_file || status.size > kLargestFile) return std::nullopt;
  std::string bytes(status.size, '\0');
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return std::nullopt;
  const bool whole = std::fread(bytes.data(), 1, bytes.size(), file) == bytes.size();
  std::fclose(file);
  if (!whole) return std::nullopt;
  return bytes;
}

std::string read_file(const std::string& path) {
  if (auto bytes = try_read_file(path)) return std::move(*bytes);
  const platform::FileStatus status = platform::file_status(path);
  const char* reason = status.is_folder             ? "it is a folder"
                       : !status.is_file            ? "there is no such file"
                       : status.size > kLargestFile ? "it is larger than 2 GiB"
                                                    : "it cannot be opened";
  throw Error(kFileError, printable(concat("Cannot read '", path, "': ", reason, ".")))
      .with("path", printable(path));
}

std::string plain_text(std::string_view bytes, const std::string& name) {
  if (starts_with(bytes, "\xEF\xBB\xBF")) bytes.remove_prefix(3);
  bytes = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  if (bytes.find('\0') != std::string_view::npos) {
    fail(
        kFileError, "'", printable(name),
        "' holds NUL bytes, so it is not plain text. If an editor saved it as UTF-16 (\"Unicode\"),"
        " save it as UTF-8.");
  }
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t end; (end = bytes.find('\r')) != std::string_view::npos;) {
    text.append(bytes.substr(0, end));
    bytes.remove_prefix(end + 1);
    if (!starts_with(bytes, "\n")) text += '\n';
  }
  return text.append(bytes);
}

std::string folder_of(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash == 0 ? 1 : slash);
}

std::string ascii_only(std::string text) {
  for (char& byte : text) {
    if (static_cast<unsigned char>(byte) > 127) byte = '?';
  }
  return text;
}

std::string printable(const std::string& text) {
  const Protected bytes(r_string(text)), encoding(r_string("UTF-8")), sub(r_string("byte"));
  const Protected valid(call_r("base", "iconv", {bytes, encoding, encoding, sub}));
  return utf8(STRING_ELT(valid, 0));
}

}  // namespace cudr
