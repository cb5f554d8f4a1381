\name{gpu_blocks}
\alias{gpu_blocks}
\alias{gpu_threads}
\alias{gpu_shared}
\alias{gpu_constant}
\alias{gpu_independent}
\title{Blocks, Threads, Shared Memory and Promises}
\description{
Optional markers for code given to \code{\link{gpu_function}}. \code{gpu_independent} lets a loop run in
parallel where cudr cannot prove that it is safe. The others are for tuning by hand: they split work
into blocks, which are groups of threads that share a small, fast memory.

In plain R, \code{gpu_blocks} and \code{gpu_threads} are \code{seq_len} and the others return their
argument, so the function still works without cudr's compiler.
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
\item{\code{for (t in gpu_threads(n))}}{Within a block, each iteration is a thread, and all of them
  finish before the block goes on. These loops may nest too, and \code{n} may exceed the size of a
  block.}
\item{\code{gpu_shared(x)}}{Within a block, a copy of \code{x} in shared memory. Its length must be
  known before the loop starts. A variable that is made in the block and assigned by its threads is
  shared even without this marker.}
\item{\code{gpu_constant(x)}}{Before a loop, puts \code{x} in constant memory, which is fast when all
  threads read the same element. A kernel can have three such vectors of up to 1 KiB. Any others are
  read in the usual way.}
\item{\code{for (i in gpu_independent(x))}}{Promises that no two iterations touch an element that one
  of them writes. A false promise gives a wrong answer, with no error. To test one, run on the
  \link[=cpu-device]{CPU device} with \code{CUDR_CPU_CHECK=race}.}
}

Where the compiler cannot prove that blocks or threads keep to their own elements, the kernel checks
as it runs, and it is an error if one writes an element that another uses. \code{\link{gpu_explain}}
then says \dQuote{watched for races}. The check is slow. To skip it, write
\code{gpu_independent(gpu_threads(n))} or \code{gpu_independent(gpu_blocks(n))}.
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
