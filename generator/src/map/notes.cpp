#include "map/type_map.h"

namespace cudr::gen {

bool Note::matches(const std::string& name) const { return matches_any(patterns, name); }

bool Note::holds_in(int release) const {
  const auto since = values.find("since");
  const auto until = values.find("until");
  return (since == values.end() || release >= std::stoi(since->second[0])) &&
         (until == values.end() || release < std::stoi(until->second[0]));
}

Notes::Notes(const std::vector<Note>& all, const Strings& names, int release) : release_(release) {
  for (const Note& note : all) {
    const auto applies = [&](const std::string& name) { return note.matches(name); };
    if (std::any_of(names.begin(), names.end(), applies) && note.holds_in(release)) {
      notes_.push_back(&note);
    }
  }
}

Notes Notes::member(const std::string& name) const {
  Notes found;
  found.release_ = release_;
  for (const Note* note : notes_) {
    const Notes own(note->members, {name}, release_);
    found.notes_.insert(found.notes_.end(), own.notes_.begin(), own.notes_.end());
  }
  return found;
}

const Note* Notes::holder(const std::string& key) const {
  for (auto note = notes_.rbegin(); note != notes_.rend(); ++note) {
    if ((*note)->values.count(key) != 0) return *note;
  }
  return nullptr;
}

Strings Notes::list(const std::string& key) const {
  return has(key) ? holder(key)->values.at(key) : Strings();
}

std::string Notes::text(const std::string& key) const { return join(list(key), " "); }

bool Notes::flag(const std::string& key, bool otherwise) const {
  return has(key) ? text(key) == "true" : otherwise;
}

int Notes::number(const std::string& key) const {
  return static_cast<int>(std::strtol(text(key).c_str(), nullptr, 10));
}

void Notes::fail(const std::string& key, const std::string& message) const {
  throw Failure((has(key) ? holder(key) : notes_.back())->place, message);
}

}  // namespace cudr::gen
