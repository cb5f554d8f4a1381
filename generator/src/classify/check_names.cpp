#include "classify/classify.h"
#include "classify/forms.h"

namespace cudr::gen {
namespace {

// The things of one kind that the header declares, with the names of their members.
using Universe = std::map<std::string, Strings>;

void add_member_paths(const Type& record, const std::string& prefix, Strings& paths) {
  for (const Member& member : record.members) {
    const Type& bare = member.type->bare();
    if (!member.name.empty()) paths.push_back(prefix + member.name);
    if (!bare.is_record() || !bare.name.empty()) continue;
    add_member_paths(bare, member.name.empty() ? prefix : prefix + member.name + ".", paths);
  }
}

// The members of all that match.
Strings require(const std::string& pattern, const Universe& universe, const Place& place,
                const std::string& kind) {
  if (const auto exact = universe.find(pattern); exact != universe.end()) return exact->second;
  Strings members;
  bool found = false;
  for (const auto& [name, own] : universe) {
    if (!matches(pattern, name)) continue;
    found = true;
    members.insert(members.end(), own.begin(), own.end());
  }
  if (!found) throw Failure(place, fmt::format("unknown {} '{}'", kind, pattern));
  return members;
}

class Checker {
 public:
  explicit Checker(int release) : release_(release) {}

  void names(const std::vector<Note>& notes, const Universe& universe, const std::string& kind,
             const std::string& member_kind = "") const {
    for (const Note& note : notes) {
      if (!note.holds_in(release_)) continue;
      Universe members;
      for (const std::string& pattern : note.patterns) {
        for (const std::string& name : require(pattern, universe, note.place, kind)) members[name];
      }
      names(note.members, members, member_kind);
    }
  }

  void values(const std::vector<Note>& notes, const Strings& keys, const Universe& universe,
              const std::string& kind) const {
    for (const Note& note : notes) {
      for (const auto& [key, patterns] : note.values) {
        if (!has(keys, key) || !note.holds_in(release_)) continue;
        for (const std::string& pattern : patterns) require(pattern, universe, note.place, kind);
      }
    }
  }

 private:
  int release_;
};

}  // namespace

void check_names(const Header& header, const TypeMap& map) {
  Universe routines, records, enums, types, enumerators;
  for (const Routine& routine : header.routines)
    add_member_paths(*routine.type, "", routines[routine.name]);
  for (const auto& [type, names] : names_of_types(header)) {
    for (const std::string& name : names) {
      types[name];
      if (type->kind == Type::kEnum) enums[name];
      if (type->is_record()) add_member_paths(*type, "", records[name]);
    }
    for (const Enumerator& enumerator : type->enumerators) enumerators[enumerator.name];
  }
  const LibraryNote& library = map.library;
  require(library.status, enums, library.place, "status enum");
  if (enums.count(library.status) == 0) throw Failure(library.place, "'status' must be one name");
  for (const std::string& name : library.select) require(name, routines, library.place, "routine");

  const Checker check(header.release);
  check.names(map.routines, routines, "routine", "parameter");
  check.values(map.routines, {"log"}, routines, "routine");
  check.names(map.records, records, "struct or union", "field");
  check.names(map.enums, enums, "enum");
  check.names(map.releases, routines, "routine");
  check.values(map.releases, {"made_by", "undoes", "also", "wait"}, routines, "routine");
  for (const Note& table : map.cases) check.names(table.members, enumerators, "enumerator");
  // A handle with a class is the map's own invention.
  std::vector<Note> declared;
  std::copy_if(map.handles.begin(), map.handles.end(), std::back_inserter(declared),
               [](const Note& note) { return note.values.count("class") == 0; });
  check.names(declared, types, "type");
  for (const Constant& constant : header.constants) enums[constant.name];
  check.names(map.flags, enums, "enum or constant");
  routines.merge(records);
  check.values(map.flags, {"of"}, routines, "routine or struct");
}

}  // namespace cudr::gen
