// Doxygen comments, read from the source text because libclang 14 loses those of routines
// that a macro renames.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cudr::gen {

// The comment that documents the declaration whose name is at `offset`, or nothing.
std::string_view comment_before(std::string_view source, size_t offset);

// What a comment says of one parameter, in lower case, after any direction tag such as "[out]".
std::string parameter_doc(std::string_view comment, const std::string& name);

// The sections of a header, by the offset at which each starts.
std::map<size_t, std::string> groups_in(std::string_view source);

}  // namespace cudr::gen
