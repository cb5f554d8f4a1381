// How each routine and type appears in R, before it is printed as a proxy or a table.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "model.h"
#include "text.h"

namespace cudr::gen {

struct Form;
struct ReleasePlan;

// The slot that takes what a function returns, unless that is a status.
inline constexpr const char* kReturned = "returned";

// A parameter or a field. Kinds, and a field's shapes and traits, are spelt as in
// <cudr/binding/tables.h>, without the k. Parameters have further shapes and traits.
struct Slot {
  std::string name;
  size_t offset = 0;  // In a record.
  std::string shape = "Value";
  const Form* form = nullptr;
  std::set<std::string> traits;
  // The siblings that it refers to, by role: count, pitch, height, by and other.
  std::map<std::string, std::string> siblings;
  int length = 0;
  int less = 0;
  std::vector<Enumerator> when;
  const ReleasePlan* release = nullptr;
  const Routine* measure = nullptr;
  const Form* memory = nullptr;
  std::string r_default;
  // What it means, where the help file says.
  std::string meaning;
  // A sibling, and the default that holds instead when that sibling is NULL.
  Strings default_if_null;

  bool is(const std::string& trait) const { return traits.count(trait) != 0; }
  bool is_handle() const;
};

// The number of slots if none has that name.
inline size_t index_of(const std::vector<Slot>& slots, const std::string& name) {
  const auto is_it = [&](const Slot& slot) { return slot.name == name; };
  return std::find_if(slots.begin(), slots.end(), is_it) - slots.begin();
}

struct Form {
  std::string id;  // Unique, and a C identifier.
  std::string kind;
  std::string name;
  size_t size = 0;
  std::set<std::string> traits;
  std::vector<Enumerator> enumerators;
  std::vector<Slot> fields;
  const Form* element = nullptr;
  Strings natives;
  std::string check;
  int padding = 0;
  // Of a callback's signature.
  const Type* function = nullptr;

  bool is(const std::string& trait) const { return traits.count(trait) != 0; }
  bool is_number() const {
    return has({"Signed", "Unsigned", "Float", "Bool", "Enum", "Flags"}, kind);
  }
};

inline bool Slot::is_handle() const { return shape == "Value" && form->kind == "Handle"; }

struct ReleasePlan {
  const Routine* routine = nullptr;
  Slot handle;
  // The routine that waits for the device, if that must come first.
  std::string wait;
};

// A call of one of <cudr/binding/driver_steps.h>, with parameters of the routine.
struct Step {
  std::string name;
  Strings arguments;
};

struct Binding {
  const Routine* routine = nullptr;
  // Why it is not bound; empty if it is.
  std::string obstacle;
  // Whether the map leaves it out on purpose.
  bool is_skipped = false;
  // The parameters, then any length that C leaves implicit, then any result that is no status.
  std::vector<Slot> slots;
  bool returns_status = true;
  std::set<std::string> traits;
  std::string parent;
  std::string keeper;
  Enumerator answer;
  std::string log;
  Step before;
  Step after;
  Step failed;
  // For its page. All may be empty.
  std::string topic;
  std::string sentence;
  std::string help;
  std::string example;

  bool is_bound() const { return obstacle.empty(); }
  std::vector<const Slot*> with(const std::string& trait) const {
    std::vector<const Slot*> found;
    for (const Slot& slot : slots) {
      if (slot.is(trait)) found.push_back(&slot);
    }
    return found;
  }
};

struct ConstantPlan {
  Enumerator value;
  const Form* handle = nullptr;
};

struct Plan {
  std::map<std::string, Form> forms;
  std::deque<ReleasePlan> releases;
  std::vector<Binding> bindings;
  std::vector<ConstantPlan> constants;
};

}  // namespace cudr::gen
