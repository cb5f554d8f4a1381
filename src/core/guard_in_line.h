// guard() as a template, for routines so quick that the cost of calling it would show.
#pragma once

#include <cudr/r.h>

namespace cudr {

// What an exception stands for in R. One of the two is null.
struct Escape {
  SEXP condition, jump;
};

// For the exception that is being handled.
Escape current_escape();
SEXP escape_to_r(Escape escape);

template <typename Body>
[[gnu::always_inline]] inline SEXP guard_in_line(const Body& body) {
  Escape escape{};
  try {
    return body();
  } catch (...) {
    escape = current_escape();
  }
  return escape_to_r(escape);
}

}  // namespace cudr
