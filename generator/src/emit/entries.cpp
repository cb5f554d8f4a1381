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

// A superseded symbol, "cuCtxCreate_v2@3020", gets an entry such as cuCtxCreate_3020.
Entry earlier_entry(const Header& header, const Routine& routine, const Notes& notes,
                    const std::string& text) {
  const std::string symbol = name_at(text, 0);
  const int release = std::atoi(text.c_str() + std::min(symbol.size() + 1, text.size()));
  const auto history = header.history.find(routine.name);
  if (history == header.history.end() || history->second.count(release) == 0) {
    notes.fail("earlier",
               fmt::format("{} has no signature from release {}", routine.name, release));
  }
  return {fmt::format("{}_{}", routine.name, release), entry_type(*history->second.at(release)),
          fmt::format("\"{}\", \"{}\", {}", routine.name, symbol, release)};
}

std::vector<Entry> entries_of(const Header& header, const TypeMap& map) {
  std::vector<Entry> entries;
  for (const Routine& routine : header.routines) {
    if (routine.type->is_variadic) continue;
    const Notes notes(map.routines, {routine.name}, header.release);
    std::string initializer = fmt::format("\"{}\", \"{}\", ", routine.name, routine.symbol);
    if (notes.has("fallback") && notes.text("fallback") != routine.symbol) {
      append(initializer, "{}, {}", routine.first_version, literal(notes.text("fallback")));
    } else {
      append(initializer, "{}", routine.version);
    }
    entries.push_back({routine.name, entry_type(*routine.type), initializer});
    for (const std::string& earlier : notes.list("earlier")) {
      entries.push_back(earlier_entry(header, routine, notes, earlier));
    }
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
