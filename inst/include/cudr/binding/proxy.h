// The function that .Call() calls for a binding.
#pragma once

#include <cudr/binding/tables.h>
#include <cudr/r.h>

#include <R_ext/Rdynload.h>

#include <utility>

namespace cudr::binding {

template <const Routine& kRoutine, typename Indices>
struct Proxy;

template <const Routine& kRoutine, std::size_t... kIndices>
struct Proxy<kRoutine, std::index_sequence<kIndices...>> {
  template <std::size_t>
  using Value = SEXP;

  static SEXP call(Value<kIndices>... arguments) {
    const SEXP all[] = {arguments..., nullptr};
    return invoke(kRoutine, all);
  }
};

}  // namespace cudr::binding

// A row of a table of .Call routines. It spells out function_cast(), so that the table needs no
// code to fill it.
#define CUDR_CALL_METHOD(name, function, count) \
  { name, reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function)), count }

#define CUDR_PROXY(name, count)                                                                  \
  CUDR_CALL_METHOD(#name, (&Proxy<bind_##name::routine, std::make_index_sequence<count>>::call), \
                   count)
