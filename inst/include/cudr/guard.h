// The one boundary between .Call() and C++.
#pragma once

#include <cudr/r.h>

#include <R_ext/Rdynload.h>

namespace cudr {

// Runs `body`. What it throws is raised in R after the C++ stack has unwound.
SEXP guard(FunctionRef<SEXP()> body);

// Collects the .Call routines and load hooks during static initialisation.
struct Registration {
  Registration(const char* name, DL_FUNC routine, int argument_count);
  // A table of routines that guard themselves, ended by a null name.
  explicit Registration(const R_CallMethodDef* routines);
  explicit Registration(void (*on_load)(DllInfo*));
};

// The whole body of R_init_cudr().
void initialize_package(DllInfo* dll);

template <auto Function>
struct Guarded;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct Guarded<Function> {
  static SEXP call(Arguments... arguments) {
    return guard([&]() -> SEXP {
      if constexpr (std::is_void_v<Result>) {
        Function(arguments...);
        return R_NilValue;
      } else {
        return Function(arguments...);
      }
    });
  }

  static Registration registration(const char* name) {
    return {name, function_cast<DL_FUNC>(&call), sizeof...(Arguments)};
  }
};

}  // namespace cudr

// Makes `SEXP name(SEXP...)` or `void name(SEXP...)` callable as .Call(C_name, ...).
#define CUDR_EXPORT(name) \
  static const ::cudr::Registration name##_registration = ::cudr::Guarded<name>::registration(#name)

// Runs `void name(DllInfo*)` when the package is loaded.
#define CUDR_ON_LOAD(name) static const ::cudr::Registration name##_registration(name)
