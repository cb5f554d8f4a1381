// Which variables and vectors a piece of code reads and writes.
#pragma once

#include <unordered_map>

#include "compiler/ir/kernel.h"

namespace cudr::compiler {

// A variable or a vector.
struct Place {
  // NOLINTBEGIN(google-explicit-constructor)
  Place(const Variable* held) : variable(held) {}
  Place(Storage* held) : storage(held) {}
  // NOLINTEND(google-explicit-constructor)

  const void* key() const { return variable != nullptr ? variable : static_cast<void*>(storage); }

  const Variable* variable = nullptr;
  Storage* storage = nullptr;
};

// A set that keeps the order of insertion, so that the same function always gives the same code.
class Places {
 public:
  // True if it is new.
  bool add(const Place& place);
  void add(const Places& others);
  bool has(const Place& place) const { return ranks_.count(place.key()) != 0; }
  bool meets(const Places& others) const;
  std::size_t rank(const Place& place) const { return ranks_.at(place.key()); }

  std::size_t size() const { return all_.size(); }
  const Place& operator[](std::size_t k) const { return all_[k]; }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

 private:
  std::vector<Place> all_;
  std::unordered_map<const void*, std::size_t> ranks_;
};

// A procedure counts as reading and writing each vector that it is given.
struct Uses {
  Places read;
  Places written;
  Places declared;
};

// Of the statement alone, without those within it.
Uses own_uses(const Statement& s);
Uses uses_in(const Block& block);

// The vector that a kStore, a kIncrease or a kUpdate writes, or null.
Storage* target_of(const Statement& s);
// Whether x is a call that works on vectors in memory.
bool is_procedure(const Term& x);

// For each vector of the thread's own that `block` writes, the innermost loop that holds all its
// uses, by that loop's body; or null. Such a vector starts afresh in each turn of its home.
std::unordered_map<const Storage*, const Block*> homes_of_vectors(const Block& block);

}  // namespace cudr::compiler
