\name{gpu_blocks}
\alias{gpu_blocks}
\alias{gpu_threads}
\alias{gpu_shared}
\alias{gpu_constant}
\alias{gpu_independent}
\title{Blocks, Threads, Shared Memory and Promises}
\description{
Markers for code given to \code{\link{gpu_function}}. In plain R, \code{gpu_blocks} and
\code{gpu_threads} are \code{seq_len} and the others return their argument, so the same source runs
on the CPU with the same answer.
}
\usage{
gpu_blocks(n)
gpu_threads(n)
gpu_shared(x)
gpu_constant(x)
gpu_independent(x)
}
\arguments{
  \item{n}{A count.}
  \item{x}{Any number, vector or matrix. For \code{gpu_independent}, what a loop runs over.}
}
\details{
\describe{
\item{\code{for (b in gpu_blocks(n))}}{Each iteration is a block. Up to three such loops may nest,
  with nothing between them.}
\item{\code{for (t in gpu_threads(n))}}{Within a block, each iteration is a thread, and the end of the
  loop is a barrier. These loops may nest too, and \code{n} may exceed the size of a block.}
\item{\code{gpu_shared(x)}}{Within a block, a copy of \code{x} in shared memory. Its length must be
  known at the launch. A variable of the block that its threads assign is shared even without it.}
\item{\code{gpu_constant(x)}}{Before a loop, puts \code{x} in constant memory. That holds for up to
  three vectors of up to 1 KiB in a kernel; others are read through the read-only cache.}
\item{\code{for (i in gpu_independent(x))}}{Promises that no two iterations touch an element that one
  of them writes. It is not checked: a false promise gives a wrong answer.}
}

Where the compiler cannot prove that blocks or threads keep to their own elements, the kernel watches
those accesses as it runs, and a race is an error. \code{\link{gpu_explain}} then says
\dQuote{watched for races}. Watching is slow; \code{gpu_independent(gpu_threads(n))} and
\code{gpu_independent(gpu_blocks(n))} promise instead.
}
\value{\code{seq_len(n)}, or \code{x}.}
\seealso{\link{gpu-subset}}
\examples{
reverse_tiles <- function(x, width) {
  out <- numeric(length(x))
  for (b in gpu_blocks(length(x) \%/\% width)) {
    tile <- gpu_shared(numeric(width))
    for (t in gpu_threads(width)) tile[t] <- x[(b - 1L) * width + t]
    for (t in gpu_threads(width)) out[(b - 1L) * width + t] <- tile[width + 1L - t]
  }
  out
}
gpu_function(reverse_tiles)(1:12, 4L)

permute <- function(x, p) {
  out <- numeric(length(x))
  for (i in gpu_independent(seq_along(x))) out[p[i]] <- x[i]
  out
}
gpu_function(permute)(c(10, 20, 30), c(3L, 1L, 2L))
}
