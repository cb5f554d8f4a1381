\name{gpu_function}
\alias{gpu_function}
\alias{print.gpu_function}
\title{Run an R Function on the GPU}
\description{
Makes a version of \code{f} that gives the same answer, and uses the GPU for its loops and its work
on long vectors. \code{f} may contain any R code: R itself runs whatever the device cannot.
}
\usage{
gpu_function(f, strict = FALSE, precision = "double")
\method{print}{gpu_function}(x, ...)
}
\arguments{
  \item{f}{Any function.}
  \item{strict}{If \code{TRUE}, it is an error (\code{cudr_translate_error}) for R to run a loop, or a
    step on a long vector, in place of the device. A loop that must run in order, such as one over time
    steps, passes if its body uses the device.}
  \item{precision}{\code{"double"} or \code{"single"}. See below.}
  \item{x}{A result of \code{gpu_function}.}
  \item{...}{Passed to \code{print}.}
}
\details{
You declare no types: they come from the arguments of each call. The first call compiles the kernels,
which are then kept on disk. Global variables and your own functions that \code{f} uses are looked up at
every call, as in R.

If a step in R takes most of a call of over 0.2 seconds, a message names the step, the reason and a
remedy. It appears once for each function. \code{\link{gpu_explain}} shows every step.

R vectors shorter than \code{getOption("cudr.small", 4096)} count as small. R works on them itself, as
that is quicker than a launch. Work on a \code{\link{gpu_array}} goes to the device at any length.
So does a parallel loop, unless it is short and lies inside a loop that runs in order.

With neither a GPU nor NVRTC, the function runs in plain R, with one message.
}
\section{Single precision}{
Most desktop GPUs are 32 to 64 times slower in doubles than in floats. With
\code{precision = "single"}, the device does your arithmetic and matrix products in floats, which
have about seven digits. R's vectors are rounded as they are used, and an array that the arithmetic
gives is \code{float32}. \code{\link{gpu_explain}} shows each kernel's precision.

These stay in doubles:
\itemize{
\item \code{sum}, \code{mean} and other summaries, and the totals of a parallel loop.
\item Arithmetic on loop counters, as in \code{(j - 1) * n + i}. Other whole numbers that are stored as
  doubles may become floats, which are exact only up to 16,777,216. Take care with larger subscripts and
  identifiers.
\item Linear algebra other than products, solvers, tests, and special functions such as
  \code{digamma} and \code{pt}. Of the samplers, \code{runif}, \code{rnorm} and \code{rexp} work in
  floats.
\item Whatever R does itself.
}
}
\section{Moving data}{
Arguments may mix R values and \link[=gpu_array]{arrays}. An R vector is uploaded in every call,
because C code and \pkg{data.table} can change one without R's knowledge. Within a call it is
uploaded again after any function that cudr does not know has run.

\strong{To upload data only once, make it an array} with \code{gpu_array()}. That matters most for a
closure that \code{\link{optim}} calls many times.

Intermediate vectors stay on the device until R reads them. When the call ends, cudr downloads those
that you can still reach: inside the result, such as a closure or a model, or in an environment that
\code{<<-} or \code{$<-} changed. A vector stored in another way, as by \code{assign()}, is
downloaded when it is first read or saved. Read such a vector before \code{parallel::mclapply()},
whose workers cannot download.
}
\value{
A function with the same arguments as \code{f}. Given only R values, it returns R values.

If it uses an argument that is a \code{\link{gpu_array}}, its result stays on the device as an
array, and so do vectors in a \code{list()} that it returns. Two kinds of result are always R
values: single numbers, and those with attributes besides names and dimensions, such as a factor.
}
\seealso{\link{gpu-subset} for what runs on the device, \code{\link{gpu_gradient}},
\code{\link{gpu_explain}},
\code{\link{gpu_blocks}}, and the scripts in \code{system.file("examples", package = "cudr")}.}
\examples{
loglik <- gpu_function(function(x, mu, s) sum(-0.5 * ((x - mu) / s)^2 - log(s)))
loglik(rnorm(10000), 0, 1)
gpu_function(loglik, precision = "single")(rnorm(10000), 0, 1)

# An array in gives an array out.
gpu_function(function(x) x - mean(x))(gpu_array(c(1, 2, 6)))

# The iterations are independent, so they run in parallel.
smooth <- gpu_function(function(x) {
  out <- x
  for (i in 2:(length(x) - 1)) out[i] <- (x[i - 1] + x[i] + x[i + 1]) / 3
  out
})
smooth(c(1, 5, 3, 10, 2))

# Each iteration needs the one before, so R runs this loop.
running <- function(x) {
  for (i in 2:length(x)) x[i] <- x[i - 1] + x[i]
  x
}
gpu_function(running)(1:5)
try(gpu_function(running, strict = TRUE)(1:5))
}
