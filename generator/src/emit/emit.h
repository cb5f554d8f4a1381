// Each emitter turns the model into the text of one file.
#pragma once

#include "map/type_map.h"
#include "model.h"

namespace cudr::gen {

// The first line of a generated file, after the language's comment marker.
std::string banner(std::string_view marker, const LibraryNote& library);

std::string emit_abi(const Header& header, const LibraryNote& library);
std::string emit_routine_list(const Header& header, const LibraryNote& library);
std::string emit_status_list(const Header& header, const LibraryNote& library);
std::string emit_entries_header(const Header& header, const TypeMap& map);
std::string emit_entries_source(const Header& header, const TypeMap& map);

}  // namespace cudr::gen
