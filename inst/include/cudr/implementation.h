// The definitions behind cudr's headers. Exactly one source file of a package includes this,
// before any other header.
#pragma once

// Rcpp insists on coming before R's own headers.
#include <Rcpp/Lightest>

#include <cudr/impl/convert.ipp>
#include <cudr/impl/error.ipp>
#include <cudr/impl/guard.ipp>
#include <cudr/impl/handle.ipp>
#include <cudr/impl/library.ipp>
#include <cudr/impl/r.ipp>
