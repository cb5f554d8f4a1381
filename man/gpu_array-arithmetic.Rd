\name{gpu_array-arithmetic}
\alias{gpu_array-arithmetic}
\alias{Ops.gpu_array}
\alias{Math.gpu_array}
\alias{Summary.gpu_array}
\alias{mean.gpu_array}
\alias{is.na.gpu_array}
\title{Operators, Maths and Summaries of Arrays}
\description{
R's operators, its \code{Math}, \code{Summary} and \code{Complex} groups, \code{mean} and \code{is.na}
work on \link[=gpu_array]{arrays}, through the compiler of \code{\link{gpu_function}}.
}
\usage{
\method{Ops}{gpu_array}(e1, e2)
\method{Math}{gpu_array}(x, ...)
\method{Summary}{gpu_array}(..., na.rm = FALSE)
\method{mean}{gpu_array}(x, ...)
\method{is.na}{gpu_array}(x)
}
\arguments{
  \item{e1, e2}{Arrays or R vectors, which recycle as in R.}
  \item{x}{An array.}
  \item{..., na.rm}{As in R.}
}
\details{
Arithmetic is put off until its result is needed. So \code{sum((x - mu)^2 / s)} reads the data once, and
stores none of the vectors in between. You will not see the delay in results: after \code{y <- x + 1}, a
change to \code{x} does not change \code{y}. \code{\link{gpu_sync}}, \code{\link{gpu_time}},
\code{\link{gpu_profile}}, \code{\link{gpu_graph}} and \code{\link{gpu_with_stream}} start any
work that has been put off.

A warning, such as that of \code{log()} for a negative number, is printed when the work has run,
which may be some lines later. Under a warning handler or \code{options(warn = 2)}, an operation
that could warn runs at once, so that its warning is caught.

Types, \code{NA} and accuracy are as \link{gpu-subset} states.
}
\value{An array, or for a summary an R value.}
\examples{
x <- gpu_array(c(1, 4, NA, 16))
gpu_read(sqrt(x) * 2 > 3)
mean(x, na.rm = TRUE)
}
