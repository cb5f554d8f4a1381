\name{gpu_function}
\alias{gpu_function}
\alias{print.gpu_function}
\title{Run an R Function on the GPU}
\description{
Makes a function that gives the answer of \code{f}. R still evaluates it, but its parallel loops and
its work on whole vectors run as CUDA kernels. What the device cannot do, R does.
}
\usage{
gpu_function(f, strict = FALSE, precision = "double")
\method{print}{gpu_function}(x, ...)
}
\arguments{
  \item{f}{Any function.}
  \item{strict}{Whether to raise a \code{cudr_translate_error} instead of leaving to R a loop, or a
    step on a vector that is not small. A serial loop passes if it gives the device work.}
  \item{precision}{\code{"double"} or \code{"single"}. See below.}
  \item{x}{A result of \code{gpu_function}.}
  \item{...}{Passed to \code{print}.}
}
\details{
Nothing is declared. Types come from the arguments of each call, and each kernel is compiled once and
kept on disk. Variables and helpers that \code{f} captures are read afresh at every call.

If a step in R takes most of a call of over 0.2 seconds, a message names the step, the reason and a
remedy. It comes once for the function. \code{\link{gpu_explain}} shows every step.

R works on its own vectors itself if they are shorter than \code{getOption("cudr.small", 4096)}, as
that is quicker than a launch. Arrays go to the device at any length, and so does a parallel loop,
unless it is a short one inside a serial loop.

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
\item Arithmetic on whole numbers that come from counters, as in \code{(j - 1) * n + i}. Floats are
  exact only up to 16,777,216, so keep larger subscripts and identifiers out of other arithmetic.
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

The vectors that the device makes during a call stay there until R reads them. Those that the result
leads to, as through a closure or a model, are downloaded when the call ends. So are those put in an
environment by \code{<<-} or \code{$<-}. One that other code has stored, as \code{assign()} can, is
downloaded when it is first read or saved, which a forked process cannot do.
}
\value{
A function with the formals of \code{f}. A result of length one is an R value. Other results,
including those in a \code{list()}, are arrays if an argument that the function used was an array,
and R values otherwise. A result with attributes besides names and dimensions is an R value.
}
\seealso{\link{gpu-subset} for what runs on the device, \code{\link{gpu_gradient}},
\code{\link{gpu_explain}},
\code{\link{gpu_blocks}}, and the scripts in \code{system.file("examples", package = "cudr")}.}
\examples{
loglik <- gpu_function(function(x, mu, s) sum(-0.5 * ((x - mu) / s)^2 - log(s)))
loglik(rnorm(10000), 0, 1)
gpu_function(loglik, precision = "single")(rnorm(10000), 0, 1)

smooth <- gpu_function(function(x) {
  out <- x
  for (i in 2:(length(x) - 1)) out[i] <- (x[i - 1] + x[i] + x[i + 1]) / 3
  out
})
smooth(c(1, 5, 3, 10, 2))

running <- function(x) {
  for (i in 2:length(x)) x[i] <- x[i - 1] + x[i]
  x
}
gpu_function(running)(1:5)
try(gpu_function(running, strict = TRUE)(1:5))
}
