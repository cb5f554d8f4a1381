// What a member's name and comment say about it.
#pragma once

#include "model.h"

namespace cudr::gen {

bool names_a_count(const Member& member);
bool names_flags(const Member& member);
bool names_padding(const Member& member);
bool names_a_path(const Member& member);
bool names_an_image(const Member& member);
bool seems_plural(const Member& member);
bool seems_optional(const Member& member);
bool seems_output(const Member& member);

// Whether a routine's name says that it makes or ends the life of something.
bool seems_to_create(const std::string& routine);
bool seems_to_destroy(const std::string& routine);

}  // namespace cudr::gen
