// What a header cannot say, as read from a TOML file. generator/README.md describes the keys.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "failure.h"
#include "text.h"

namespace cudr::gen {

struct LibraryNote {
  Place place;
  Place headers_place;
  std::string name;
  std::string title;
  std::string space;
  std::string prefix;
  std::string status;
  Strings headers;
  std::string history;
  std::string release;
  Strings select;
  Strings emit;
};

struct Note {
  Place place;
  int since = 0;
  int until = 0;

  bool is_for_some_releases() const { return since != 0 || until != 0; }
  bool holds_in(int release) const { return release >= since && (until == 0 || release < until); }
};

struct RoutineNote : Note {
  std::string fallback;
  std::map<std::string, int> earlier;
};

struct TypeMap {
  LibraryNote library;
  std::map<std::string, RoutineNote> routines;
};

TypeMap read_type_map(const std::string& path);

}  // namespace cudr::gen
