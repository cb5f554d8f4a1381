\name{cu_enum}
\alias{cu_enum}
\alias{cu_constant}
\alias{cu_handle}
\alias{cu_address}
\title{Enums, constants and bare handles}
\description{
\code{cu_enum()} lists an enum of the driver API or NVRTC. \code{cu_constant()} gives the value of
one enumerator or macro.

\code{cu_handle()} makes a handle from an address that another library gave, and
\code{cu_address()} does the reverse. Nothing can check a bare address, so a wrong one can crash R.
The collector never releases such a handle.
}
\usage{
cu_enum(name = NULL)
cu_constant(name = NULL)
cu_handle(address, type, bytes = NULL)
cu_address(handle)
}
\arguments{
\item{name}{The C name, or \code{NULL} to list the names of all enums or all macros.}
\item{address}{A whole number, a \code{bit64::integer64} or a decimal string.}
\item{type}{A C type such as \code{"CUstream"}; \code{"cu_buffer"} for host memory; or
  \code{"cu_address"} for a pointer that only the driver reads.}
\item{bytes}{For memory, its length if known.}
\item{handle}{A handle from the bindings.}
}
\value{
\code{cu_enum()} gives a named vector. \code{cu_constant()} gives a number, or a handle for the likes
of \code{CU_STREAM_PER_THREAD}. \code{cu_handle()} gives a handle, and \code{cu_address()} a whole
number.
}
\seealso{\link{cudr-bindings}}
\examples{
cu_enum("CUlimit")
cu_constant("CU_MEMHOSTALLOC_DEVICEMAP")

p <- cuMemAlloc(64)
cu_handle(cu_address(p), "CUdeviceptr", bytes = 64) == p
}
