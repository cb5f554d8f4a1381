#include <R_ext/Visibility.h>
#include <cudr/guard.h>

// Generated packages compile their own copy of these.
#include <cudr/impl/error.ipp>
#include <cudr/impl/library.ipp>

extern "C" attribute_visible void R_init_cudr(DllInfo* dll) { cudr::initialize_package(dll); }
