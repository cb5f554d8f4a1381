// Reading the files that modules come from.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cudr {

inline constexpr const char* kFileError = "cudr_file_error";

// Nothing if the path is not a readable file of at most 2 GiB.
std::optional<std::string> try_read_file(const std::string& path);

// Raises cudr_file_error, which says why.
std::string read_file(const std::string& path);

// Drops a byte-order mark and closing NULs, and ends lines with '\n'. `name` is for the error
// that any other NUL raises.
std::string plain_text(std::string_view bytes, const std::string& name);

// "a/b/c.cu" gives "a/b", and "c.cu" gives ".".
std::string folder_of(const std::string& path);

// Every other byte becomes '?'.
std::string ascii_only(std::string text);

// For text that goes to R: bytes that are not UTF-8 become "<e9>".
std::string printable(const std::string& text);

}  // namespace cudr
