#include "map/type_map.h"

#include <toml++/toml.h>

namespace cudr::gen {
namespace {

Place place_of(const toml::source_region& region) {
  return {region.path ? *region.path : "", region.begin.line};
}

// Reads the keys of one table, and rejects those that nobody asked for.
class Table {
 public:
  Table(const toml::node& node, std::string name)
      : name_(std::move(name)), table_(node.as_table()) {
    if (table_ == nullptr) throw Failure(place_of(node.source()), name_ + " must be a table");
  }

  Place place() const { return place_of(table_->source()); }

  const toml::node* take(const std::string& key) {
    known_.push_back(key);
    return table_->get(key);
  }

  template <class T>
  void read(const std::string& key, T& value) {
    if (const toml::node* node = take(key)) convert(*node, key, value);
  }

  template <class T>
  void require(const std::string& key, T& value) {
    read(key, value);
    if (value.empty()) throw Failure(place(), fmt::format("{} needs the key '{}'", name_, key));
  }

  template <class Visit>
  void each(const std::string& key, Visit visit) {
    const toml::node* node = take(key);
    if (node == nullptr) return;
    for (const auto& [name, value] : *Table(*node, key).table_) visit(std::string(name), value);
  }

  void finish() const {
    for (const auto& [key, value] : *table_) {
      if (has(known_, key.str())) continue;
      throw Failure(place_of(value.source()), fmt::format("unknown key '{}' in {}; the keys are {}",
                                                          key.str(), name_, join(known_)));
    }
  }

  static void convert(const toml::node& node, const std::string& key, std::string& value) {
    expect(node.is_string(), node, key, "a string");
    value = node.as_string()->get();
  }

  static void convert(const toml::node& node, const std::string& key, int& value) {
    expect(node.is_integer() && node.value<int>().has_value(), node, key, "an integer");
    value = node.value_or(0);
  }

  static void convert(const toml::node& node, const std::string& key, bool& value) {
    expect(node.is_boolean(), node, key, "true or false");
    value = node.as_boolean()->get();
  }

  // One string stands for a list of one.
  static void convert(const toml::node& node, const std::string& key, Strings& value) {
    value.clear();
    if (!node.is_array()) return convert(node, key, value.emplace_back());
    for (const toml::node& item : *node.as_array()) convert(item, key, value.emplace_back());
  }

 private:
  static void expect(bool holds, const toml::node& node, const std::string& key, const char* what) {
    if (!holds) throw Failure(place_of(node.source()), fmt::format("'{}' must be {}", key, what));
  }

  std::string name_;
  const toml::table* table_;
  Strings known_;
};

LibraryNote read_library(Table table) {
  LibraryNote library;
  library.place = table.place();
  table.require("name", library.name);
  table.require("title", library.title);
  table.require("prefix", library.prefix);
  table.require("status", library.status);
  table.require("headers", library.headers);
  library.headers_place = place_of(table.take("headers")->source());
  library.space = library.name;
  table.read("namespace", library.space);
  table.read("history", library.history);
  table.read("release", library.release);
  table.read("select", library.select);
  library.emit = {"bindings"};
  table.read("emit", library.emit);
  table.finish();
  return library;
}

void read_releases(Table& table, Note& note) {
  note.place = table.place();
  table.read("since", note.since);
  table.read("until", note.until);
}

RoutineNote read_routine(Table table) {
  RoutineNote note;
  read_releases(table, note);
  table.read("fallback", note.fallback);
  table.each("earlier", [&](const std::string& symbol, const toml::node& release) {
    Table::convert(release, symbol, note.earlier[symbol]);
  });
  table.finish();
  return note;
}

}  // namespace

TypeMap read_type_map(const std::string& path) {
  toml::table document;
  try {
    document = toml::parse_file(path);
  } catch (const toml::parse_error& error) {
    throw Failure({path, error.source().begin.line}, std::string(error.description()));
  }
  Table root(document, "the map");
  const toml::node* library = root.take("library");
  if (library == nullptr) throw Failure({path, 1}, "the map needs a [library] table");
  TypeMap map;
  map.library = read_library(Table(*library, "[library]"));
  root.each("routines", [&](const std::string& name, const toml::node& node) {
    map.routines[name] = read_routine(Table(node, name));
  });
  root.finish();
  return map;
}

}  // namespace cudr::gen
