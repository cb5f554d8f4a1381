#include "classify/evidence.h"

#include "text.h"

namespace cudr::gen {

bool names_a_count(const Member& member) {
  const Type& bare = member.type->bare();
  const Type& number = bare.kind == Type::kPointer ? bare.target->bare() : bare;
  return number.is_integer() &&
         matches_any({"num[A-Z]*", "nb[A-Z]*", "pNum*", "count", "*Count", "len"}, member.name);
}

bool names_flags(const Member& member) {
  return member.type->bare().is_integer() && ends_with(lower(member.name), "flags");
}

bool names_padding(const Member& member) {
  return matches_any({"reserved*", "pad", "padding", "_*"}, member.name);
}

bool names_a_path(const Member& member) {
  return matches_any({"fname", "filename", "path*"}, lower(member.name));
}

bool names_an_image(const Member& member) {
  return has({"image", "code", "fatCubin"}, member.name);
}

bool seems_plural(const Member& member) {
  const bool ends_in_s = matches_any({"*[!su]s", "*[!su]s_out"}, member.name);
  return ends_in_s || matches_any({"*Array", "*List", "*_arr"}, member.name) ||
         contains_any(member.doc, {"array of", "list of"});
}

bool seems_optional(const Member& member) {
  return contains_any(member.doc,
                      {"optional", "may be null", "can be null", "can be \\c null", "or null"});
}

bool seems_output(const Member& member) {
  return matches_any({"*_out", "*Out", "*Ret"}, member.name) ||
         contains_any(member.doc, {"[out]", "return", "will be stored", "to store", "receive"});
}

bool seems_to_create(const std::string& routine) {
  return contains_any(routine, {"Create", "Malloc", "Import", "Open", "Load", "Register",
                                "Instantiate", "Reserve", "Retain"}) ||
         (contains(routine, "Alloc") && !contains(routine, "Node"));
}

bool seems_to_destroy(const std::string& routine) {
  return contains_any(routine,
                      {"Destroy", "Unload", "Release", "Close", "Unregister", "Deregister"}) ||
         (contains(routine, "Free") && !contains(routine, "Node"));
}

}  // namespace cudr::gen
