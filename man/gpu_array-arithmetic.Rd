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
An elementwise result is computed when it is first needed, so \code{sum((x - mu)^2 / s)} is one
kernel and makes no temporary. The result is always that of the operands as they were: if one is
changed first, it is copied. \code{\link{gpu_sync}}, \code{\link{gpu_time}},
\code{\link{gpu_profile}}, \code{\link{gpu_graph}} and \code{\link{gpu_with_stream}} queue the work
that has been put off.

If a handler or \code{options(warn = 2)} could see a warning, an operation that may give one, such as
\code{log}, runs at once. Otherwise the warning is printed after the work has run.

Types, \code{NA} and accuracy are as \link{gpu-subset} states.
}
\value{An array, or for a summary an R value.}
\examples{
x <- gpu_array(c(1, 4, NA, 16))
gpu_read(sqrt(x) * 2 > 3)
mean(x, na.rm = TRUE)
}
