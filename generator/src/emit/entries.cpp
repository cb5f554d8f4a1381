#include <set>

#include "emit/emit.h"

namespace cudr::gen {
namespace {

struct Entry {
  std::string name;
  std::string type;
  std::string initializer;
};

std::string entry_type(Type function) {
  for (Member& parameter : function.members) parameter.name.clear();
  return "Entry<" + spell(function) + ">";
}

// A superseded symbol is named after the routine and its release, as in cuCtxCreate_3020.
void add_earlier(const Header& header, const Routine& routine, const RoutineNote& note,
                 std::vector<Entry>& entries) {
  for (const auto& [symbol, release] : note.earlier) {
    const auto history = header.history.find(routine.name);
    if (history == header.history.end() || history->second.count(release) == 0) {
      throw Failure(note.place, fmt::format("{} has no signature from {}", routine.name, release));
    }
    entries.push_back({fmt::format("{}_{}", routine.name, release),
                       entry_type(*history->second.at(release)),
                       fmt::format("\"{}\", \"{}\", {}", routine.name, symbol, release)});
  }
}

std::vector<Entry> entries_of(const Header& header, const TypeMap& map) {
  std::vector<Entry> entries;
  for (const Routine& routine : header.routines) {
    const auto found = map.routines.find(routine.name);
    const bool noted = found != map.routines.end() && found->second.holds_in(header.release);
    const RoutineNote note = noted ? found->second : RoutineNote();
    std::string initializer = fmt::format("\"{}\", \"{}\", ", routine.name, routine.symbol);
    if (note.fallback.empty() || note.fallback == routine.symbol) {
      append(initializer, "{}", routine.version);
    } else {
      append(initializer, "{}, \"{}\"", routine.first_version, note.fallback);
    }
    entries.push_back({routine.name, entry_type(*routine.type), initializer});
    add_earlier(header, routine, note, entries);
  }
  return entries;
}

}  // namespace

std::string emit_entries_header(const Header& header, const TypeMap& map) {
  const LibraryNote& library = map.library;
  std::string out = banner("//", library);
  append(out, "#pragma once\n\n#include <cudr/library.h>\n\n#include \"{}_abi.h\"\n\n",
         library.name);
  append(out, "namespace cudr::{} {{\n\nextern Library library;\n\n", library.space);
  out += "// The name of a status, or nullptr.\nconst char* status_name(int code);\n\n";
  for (const Entry& e : entries_of(header, map)) append(out, "extern {} {};\n", e.type, e.name);
  return out + fmt::format("\n}}  // namespace cudr::{}\n", library.space);
}

std::string emit_entries_source(const Header& header, const TypeMap& map) {
  const LibraryNote& library = map.library;
  std::string out = banner("//", library);
  append(out, "#include \"{}_entries.h\"\n\nnamespace cudr::{} {{\n\n", library.name,
         library.space);
  out += "const char* status_name(int code) {\n  switch (code) {\n";
  std::set<int64_t> seen;
  for (const Enumerator& e : header.named.at(library.status)->bare().enumerators) {
    if (seen.insert(e.value).second) append(out, "    case {}: return \"{}\";\n", e.value, e.name);
  }
  out += "    default: return nullptr;\n  }\n}\n\n";
  for (const Entry& e : entries_of(header, map)) {
    append(out, "decltype({0}) {0}{{library, {1}}};\n", e.name, e.initializer);
  }
  return out + fmt::format("\n}}  // namespace cudr::{}\n", library.space);
}

}  // namespace cudr::gen
