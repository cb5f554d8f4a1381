\name{gpu_array-arithmetic}
\alias{gpu_array-arithmetic}
\alias{Ops.gpu_array}
\alias{+,gpu_array,gpu_array-method}
\alias{+,gpu_array,numeric-method}
\alias{+,numeric,gpu_array-method}
\alias{-,gpu_array,gpu_array-method}
\alias{-,gpu_array,numeric-method}
\alias{-,numeric,gpu_array-method}
\alias{*,gpu_array,gpu_array-method}
\alias{*,gpu_array,numeric-method}
\alias{*,numeric,gpu_array-method}
\alias{/,gpu_array,gpu_array-method}
\alias{/,gpu_array,numeric-method}
\alias{/,numeric,gpu_array-method}
\alias{Math.gpu_array}
\alias{Summary.gpu_array}
\alias{mean.gpu_array}
\alias{is.na.gpu_array}
\title{Operators, Maths and Summaries of Arrays}
\description{
R's operators, its \code{Math} and \code{Summary} groups, \code{mean} and \code{is.na} work on
\link[=gpu_array]{arrays}, through the compiler of \code{\link{gpu_function}}.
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
Each operation is one kernel and makes a new array. To fuse a chain of them into one pass, put it in
\code{gpu_function}. Nothing waits for an elementwise result, so its warnings come at the next wait.

Types, \code{NA} and accuracy are as \link{gpu-subset} states.
}
\value{An array, or for a summary an R value.}
\examples{
x <- gpu_array(c(1, 4, NA, 16))
gpu_read(sqrt(x) * 2 > 3)
mean(x, na.rm = TRUE)
}
