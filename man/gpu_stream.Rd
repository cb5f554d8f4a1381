\name{gpu_stream}
\alias{gpu_stream}
\alias{gpu_with_stream}
\alias{gpu_sync}
\title{Streams and Waiting}
\description{
A stream is a queue of device work. Work on one stream runs in order, and work on different streams
may overlap. Most code needs none. They help to copy some data while the device computes on other data.
}
\usage{
gpu_stream(priority = 0L)
gpu_with_stream(stream, expr)
gpu_sync(x = NULL)
}
\arguments{
  \item{priority}{A lower number is scheduled first. It is clamped to the device's range.}
  \item{stream}{A stream, from \code{gpu_stream} or \code{\link{cuStreamCreate}}, or \code{NULL} for
    the current one.}
  \item{expr}{Code whose allocations, transfers and launches go on \code{stream}, and so on that
    stream's device.}
  \item{x}{A stream, an event or an array to wait for. \code{NULL} waits for the whole current
    device.}
}
\details{
You need not make streams wait for each other: cudr does that for each array. A stream that reads an
array waits for the one that last wrote it, and a stream that writes waits for the readers too. A
kernel reads through its \code{const} pointers and writes through the others, so declare inputs
\code{const} to let streams share them. Downloads wait by themselves, and memory is never freed
under running work.

Work outside \code{gpu_with_stream} goes on the default stream, which overlaps with no other.

Ctrl-C interrupts a wait. A GPU goes on with its work; the CPU device stops its kernels and says so.
What kernels print reaches R's console at the wait, where \code{\link{capture.output}} and knitr see
it.
}
\value{
\code{gpu_stream} gives a stream on the current device, which the bindings accept as a
\code{CUstream}. \code{gpu_with_stream} gives the value of \code{expr}. \code{gpu_sync} gives
\code{x}, invisibly.
}
\seealso{\code{\link{gpu_event}}, \code{\link{gpu_graph}}, \code{\link{gpu_profile}}}
\examples{
first <- gpu_stream()
second <- gpu_stream()
x <- gpu_with_stream(first, gpu_array(1:5))
y <- gpu_with_stream(second, gpu_array(x)) # Waits for the upload on `first`.
gpu_sync(second)
y[]
}
