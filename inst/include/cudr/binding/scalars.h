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

// R interns strings, so an address is a good guess at what the same name meant last time.
inline const Enumerator* find_enumerator(const Type& type, SEXP name) {
  static int guesses[256];
  int& guess = guesses[reinterpret_cast<std::uintptr_t>(name) / 8 % std::size(guesses)];
  const Span<Enumerator> all = type.enumerators;
  const char* text = CHAR(name);
  if (guess < all.size() && std::strcmp(all[guess].name, text) == 0) return &all[guess];
  for (guess = 0; guess < all.size(); ++guess) {
    if (std::strcmp(all[guess].name, text) == 0) return &all[guess];
  }
  return nullptr;
}

// Null unless the value is one string that names an enumerator.
inline const Enumerator* named_enumerator(const Type& type, SEXP value) {
  if (TYPEOF(value) != STRSXP || XLENGTH(value) != 1) return nullptr;
  return find_enumerator(type, STRING_ELT(value, 0));
}

}  // namespace cudr::binding
