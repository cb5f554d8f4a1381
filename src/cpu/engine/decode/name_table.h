// A map from names, whose values never move. Once a function has more names than the cache holds,
// std::unordered_map misses it several times for each look-up, and this about once.
#pragma once

#include <algorithm>
#include <forward_list>
#include <string_view>
#include <utility>
#include <vector>

namespace cudr::cpu::decode {

template <typename T>
class NameTable {
 public:
  NameTable() = default;
  NameTable(NameTable&&) noexcept = default;  // a copy would point into the original

  bool empty() const { return count_ == 0; }

  T* find(std::string_view name) const {
    if (empty()) return nullptr;
    Entry* entry = slots_[position(name, hash_of(name))].entry;
    return entry ? &entry->second : nullptr;
  }

  // The value that `name` has afterwards, and whether it is new.
  std::pair<T&, bool> add(std::string_view name, const T& value) {
    if (2 * count_ >= slots_.size()) grow();
    const size_t hash = hash_of(name);
    Slot& slot = slots_[position(name, hash)];
    if (slot.entry) return {slot.entry->second, false};
    slot = {hash, &entries_.emplace_front(name, value)};
    ++count_;
    return {slot.entry->second, true};
  }

 private:
  using Entry = std::pair<std::string_view, T>;
  struct Slot {
    size_t hash = 0;
    Entry* entry = nullptr;
  };

  static size_t hash_of(std::string_view name) { return std::hash<std::string_view>()(name); }

  size_t position(const std::string_view& name, size_t hash) const {
    for (size_t i = hash;; ++i) {
      i &= slots_.size() - 1;
      if (!slots_[i].entry || (slots_[i].hash == hash && slots_[i].entry->first == name)) return i;
    }
  }

  void grow() {
    const std::vector<Slot> old =
        std::exchange(slots_, std::vector<Slot>(std::max<size_t>(2 * slots_.size(), 8)));
    for (const Slot& slot : old) {
      if (slot.entry) slots_[position(slot.entry->first, slot.hash)] = slot;
    }
  }

  std::forward_list<Entry> entries_;
  std::vector<Slot> slots_;  // a power of two of them, at most half of which are in use
  size_t count_ = 0;
};

}  // namespace cudr::cpu::decode
