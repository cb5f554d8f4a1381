\name{gpu_function}
\alias{gpu_function}
\alias{print.gpu_function}
\title{Run an R Function on the GPU}
\description{
Makes a function that gives the answer of \code{f}, with its loops and whole-vector code run as CUDA
kernels. A loop is proved to be parallel, or it is refused.
}
\usage{
gpu_function(f)
\method{print}{gpu_function}(x, ...)
}
\arguments{
  \item{f}{A function written in plain R, or one of R's own that \link{gpu-subset} lists.}
  \item{x}{A result of \code{gpu_function}.}
  \item{...}{Passed to \code{print}.}
}
\details{
Nothing is declared. Types come from the arguments of each call, and each kernel is compiled once and
kept on disk. Variables and helpers that \code{f} captures are read afresh at every call.

Arguments may mix R values and \link[=gpu_array]{arrays}, and are never changed. An R vector of 1 KiB
or more stays on the device until the next call, and is uploaded again only if it has changed, so a
closure given to \code{\link{optim}} moves its data once. These copies take at most a quarter of the
device, and are dropped when memory runs short.

With neither a GPU nor NVRTC, each loop is checked and then run in plain R, with one message.
}
\value{
A function with the formals of \code{f}. A result of length one is an R value. Other results,
including those in a \code{list()}, are arrays if an argument that the function used was an array,
and R values otherwise. A result with attributes besides names and dimensions is an R value.

What cannot be translated faithfully raises an error of class \code{cudr_translate_error}, which
quotes the expression and says what to write instead.
}
\seealso{\link{gpu-subset} for what can be written, \code{\link{gpu_explain}},
\code{\link{gpu_blocks}}, and the scripts in \code{system.file("examples", package = "cudr")}.}
\examples{
loglik <- gpu_function(function(x, mu, s) sum(-0.5 * ((x - mu) / s)^2 - log(s)))
loglik(rnorm(1000), 0, 1)

smooth <- gpu_function(function(x) {
  out <- x
  for (i in 2:(length(x) - 1)) out[i] <- (x[i - 1] + x[i] + x[i + 1]) / 3
  out
})
smooth(c(1, 5, 3, 10, 2))

running <- gpu_function(function(x) {
  for (i in 2:length(x)) x[i] <- x[i - 1] + x[i]
  x
})
try(running(1:5))
}
