\name{cu_buffer}
\alias{cu_buffer}
\alias{cu_read}
\alias{cu_write}
\alias{cu_view}
\alias{cu_extent}
\alias{Ops.cudr_handle}
\title{Host buffers and parts of memory}
\description{
The bindings never modify an R vector, so host memory that the driver writes is a buffer.
\code{cu_buffer()} makes an ordinary, zeroed one, and \code{\link{cuMemAllocHost}()} a pinned one.
\code{cu_read()} and \code{cu_write()} copy out and in, without waiting for the device.

\code{cu_view()} gives a part of host or device memory without a copy, and \code{memory + offset} is
short for it. \code{cu_extent()} gives the size in bytes.
}
\usage{
cu_buffer(bytes)
cu_read(buffer, what = "raw")
cu_write(buffer, value)
cu_view(memory, offset = 0, bytes = NULL)
cu_extent(memory)
}
\arguments{
\item{bytes}{The length. For a view, \code{NULL} means all the rest.}
\item{buffer}{Host memory.}
\item{what}{\code{"raw"}, \code{"integer"}, \code{"double"}, \code{"float"}, \code{"logical"} or
  \code{"complex"}.}
\item{value}{An atomic vector or one string, whose bytes go to the start of the buffer.}
\item{memory}{A buffer or a \code{CUdeviceptr}.}
\item{offset}{In bytes.}
}
\value{
\code{cu_buffer()} and \code{cu_view()} give a handle, \code{cu_read()} a vector, \code{cu_write()} an
invisible \code{NULL}, and \code{cu_extent()} a number of bytes, or \code{NA} if that is unknown.
}
\seealso{\link{cudr-bindings}}
\examples{
p <- cuMemAlloc(24)
cuMemcpyHtoD(p, c(1.5, 2.5, 3.5))

buffer <- cuMemAllocHost(24)
cuMemcpyDtoHAsync(buffer, p, 24)
cuStreamSynchronize()
cu_read(buffer + 8, "double")

cu_write(cu_view(buffer, 16, 8), 10)
cu_extent(buffer + 16)
}
