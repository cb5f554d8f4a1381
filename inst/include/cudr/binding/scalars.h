// The commonest arguments, read in line. Most of a quick routine's time goes on function calls.
#pragma once

#include <cudr/binding/tables.h>
#include <cudr/r.h>

#include <cstring>

namespace cudr::binding {

inline bool is_plain_scalar(SEXP vector) { return XLENGTH(vector) == 1 && !Rf_isObject(vector); }

// Negative unless the value is one plain number from 0 to the largest int.
inline int small_count(SEXP value) {
  const int type = TYPEOF(value);
  if ((type != INTSXP && type != REALSXP) || !is_plain_scalar(value)) return -1;
  if (type == INTSXP) return INTEGER_ELT(value, 0);
  const double number = REAL_ELT(value, 0);
  const bool fits = number >= 0 && number <= INT32_MAX && number == static_cast<int>(number);
  return fits ? static_cast<int>(number) : -1;
}

// R interns strings, so the address of one that is kept alive stands for its text.
class KnownEnumerators {
 public:
  static const Enumerator* find(const Type& type, SEXP name) {
    const std::size_t slot = reinterpret_cast<std::uintptr_t>(name) / 8 % kSlots;
    const Known& known = known_[slot];
    return known.name == name && known.type == &type ? known.found : search(type, name, slot);
  }

 private:
  static constexpr std::size_t kSlots = 256;

  struct Known {
    SEXP name;
    const Type* type;
    const Enumerator* found;
  };

  [[gnu::noinline]] static const Enumerator* search(const Type& type, SEXP name, std::size_t slot) {
    if (names_ == nullptr) R_PreserveObject(names_ = Rf_allocVector(STRSXP, kSlots));
    for (const Enumerator& enumerator : type.enumerators) {
      if (std::strcmp(enumerator.name, CHAR(name)) != 0) continue;
      SET_STRING_ELT(names_, static_cast<R_xlen_t>(slot), name);
      known_[slot] = {name, &type, &enumerator};
      return &enumerator;
    }
    return nullptr;
  }

  static inline Known known_[kSlots];
  static inline SEXP names_ = nullptr;
};

inline const Enumerator* find_enumerator(const Type& type, SEXP name) {
  return KnownEnumerators::find(type, name);
}

// Null unless the value is one string that names an enumerator.
inline const Enumerator* named_enumerator(const Type& type, SEXP value) {
  if (TYPEOF(value) != STRSXP || XLENGTH(value) != 1) return nullptr;
  return find_enumerator(type, STRING_ELT(value, 0));
}

}  // namespace cudr::binding
