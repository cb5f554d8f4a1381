\name{gpu_memory}
\alias{gpu_memory}
\alias{print.gpu_memory}
\title{Report Memory Use}
\description{
Reports the memory of the current device.
}
\usage{
gpu_memory()
}
\details{
An array's memory is freed when R's garbage collector drops the array, or at \code{\link{gpu_free}}.
Work that is queued on the array finishes first.

R does not know when the device is filling up, so cudr runs the collector itself. It keeps unused
arrays within 1 GiB, or a tenth of the device if that is less. This is usually quick. But if a loop
drops arrays of hundreds of megabytes, each collection takes as long as \code{gc()}. Call
\code{\link{gpu_free}} on them to avoid that.

Freed memory goes to a pool for reuse, on devices that have pools. To give it back to other programs,
call \code{gc()} and then \code{\link{gpu_sync}}. The pool then keeps at most 256 MiB. The same
happens at the first wait after one of R's own collections.
When an allocation fails, cudr collects, waits for the device and empties the pool before it raises
\code{CUDA_ERROR_OUT_OF_MEMORY}.
}
\value{
A list of class \code{gpu_memory}. Sizes are in bytes.
\item{total, free}{The device's memory, and the part that no process holds.}
\item{used}{Device and managed memory in arrays, including those not yet collected.}
\item{cached}{Memory that the pool keeps for reuse.}
\item{pinned}{Pinned host memory in arrays.}
\item{allocations}{The number of live allocations.}
\item{collections, collection_seconds}{The collections that cudr has forced, and their time.}
}
\examples{
x <- gpu_zeros(1e6, "float64")
gpu_memory()
gpu_free(x)
gpu_memory()$used
}
