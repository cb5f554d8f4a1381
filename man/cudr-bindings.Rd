\name{cudr-bindings}
\alias{cudr-bindings}
\title{How the bindings work}
\description{
Every routine of the CUDA driver API and of NVRTC is an R function with its C name, such as
\code{\link{cuMemAlloc}()}. They are for readers who know the C API and need something that the
\code{gpu_} functions lack. This page has the rules that they share.
\link[=cuda-routines]{The driver's} and \link[=nvrtc-routines]{NVRTC's} are listed by topic.
}
\section{Arguments and results}{
The arguments have the C names and order. Outputs are left out, and so are the lengths of arrays
and buffers that R can work out. A name that R reserves gains a trailing \code{_}. Flags default to
0 where 0 is valid. Optional pointers default to \code{NULL}, and so do streams where the routine
accepts the default stream.

A routine with one output returns it, and one with several returns a named list. One with none returns
\code{NULL} invisibly.
\code{cuInit()} is implicit, and a routine that finds no context is given the primary one.

\describe{
\item{Integers}{Any whole number in range. No 64-bit value is rounded: beyond \eqn{2^{53}}{2^53} it
  is a \code{bit64::integer64}, and beyond that a decimal string.}
\item{Enums and flags}{A name or a number. Flags also take several names. See
  \code{\link{cu_enum}()}.}
\item{Structs and unions}{A named list. Fields that are left out are zero. A union takes only the
  member that its tag selects.}
\item{Arrays}{A vector or a list. One handle or one struct will do for an array of one.}
\item{Host data}{Any atomic vector, one string, or a \code{\link{cu_buffer}}. Memory that the driver
  writes after a call has returned, or through a struct, must be a buffer.}
\item{\code{kernelParams}}{A list. Raw vectors pass as they are. For a kernel from a module, other
  values convert as in a call of that kernel. For a bare \code{CUfunction}, an integer is an
  \code{int}, a double is a \code{double}, and a \code{float} is
  \code{writeBin(x, raw(), size = 4)}. From CUDA 12.4, the count and sizes are checked.}
\item{JIT options}{A named list, such as \code{list(CU_JIT_ERROR_LOG_BUFFER = TRUE)}. The value for
  a log is \code{TRUE} or its size. Logs and other outputs come back in the result's
  \code{"options"} attribute, or as the result if there is no other.}
}
}
\section{Handles}{
A handle is an external pointer whose first class is its C type. An \emph{owned} handle is released
by the collector, after any work that may be using it, unless you release it first. A
\emph{borrowed} one is never released, and keeps alive the handle that it came from. Graphs,
textures and work in flight keep alive what they use.

A handle to memory usually knows its size, and reading or writing past the end is an error.
\code{p + 8} is the memory from 8 bytes after \code{p}. Arrays, streams, events, modules and kernels
from the \code{gpu_} functions are accepted wherever their handles are.

The other way round, the \code{gpu_} functions take a \code{CUstream} or \code{CUevent} wherever they
take a stream or an event, and a kernel takes a \code{CUdeviceptr} for a pointer. The stream must belong
to its device's primary context, and you must not be capturing it. An array remembers the stream
that last used it. So if another library owns the stream (see \code{\link{cu_handle}()}), it must
not destroy it while such arrays exist. Destroying it with \code{\link{cuStreamDestroy}()} is safe.

\code{\link{gpu_kernel}()} and \code{\link{gpu_global}()} take a \code{CUmodule} of the primary
context, and \code{gpu_kernel()} and \code{\link{gpu_prepare}()} a \code{CUfunction}. Their results
keep the module loaded, fail after \code{\link{cuModuleUnload}()}, and do not survive saving.
}
\section{Callbacks}{
A callback is an R function, and runs only on R's main thread. The driver's calls of it are queued.
They run when a binding or \code{\link{gpu_sync}()} returns, or in \code{cu_run_callbacks()}, and an
error in one is raised from there. The stream does not wait for the R function, so later work may
already have started.

cudr keeps a callback for as long as a graph, a program or queued work may call it. It keeps the
destructor of a user object, with the variables in its environment, until it has run. If those variables
include the object itself, R can never collect it, so call \code{\link{cuUserObjectRelease}()}.

A callback that returns a value runs at once. An error in it is raised when the routine has
returned.
}
\section{Errors}{
A failing status raises a condition with the status's name as its first class, then
\code{cuda_error} or \code{nvrtc_error}. It has the fields \code{code} and \code{routine}, any
output that explains the failure, and \code{log} where there is one. A routine that the installed
driver lacks raises \code{cudr_missing_routine_error}, naming the version that it needs. Some
routines, such as \code{\link{cuCtxCreate}()}, have an earlier form in older drivers. cudr then
calls that form, and raises this error only if you use an argument that it lacks.

A bad argument raises \code{cudr_argument_error}. A bad handle has a class of its own too:
\tabular{ll}{
\code{cudr_handle_type_error} \tab It is of another type. \cr
\code{cudr_released_handle_error} \tab It was released, or the handle that it came from was. \cr
\code{cudr_context_error} \tab Its context was destroyed or reset. \cr
\code{cudr_saved_handle_error} \tab It was read from a file. \cr
\code{cudr_ownership_error} \tab This routine may not release it.
}
}
\alias{cu_run_callbacks}
\usage{
cu_run_callbacks()
}
\value{\code{cu_run_callbacks()} gives \code{NULL}, invisibly.}
\examples{
p <- cuMemAlloc(16)
cuMemcpyHtoD(p, 1:4)
readBin(cuMemcpyDtoH(p + 8, 8), "integer", 2)
tryCatch(cuMemcpyDtoH(p, 17), cudr_argument_error = conditionMessage)

stream <- cuStreamCreate("CU_STREAM_NON_BLOCKING")
cuLaunchHostFunc(stream, function() message("The stream got this far."))
cuStreamSynchronize(stream)
cu_run_callbacks()
}
