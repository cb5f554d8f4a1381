\name{gpu_explain}
\alias{gpu_explain}
\alias{gpu_source}
\alias{format.gpu_explanation}
\alias{print.gpu_explanation}
\alias{print.gpu_source}
\title{See What Became of a Function}
\description{
\code{gpu_explain} says where each loop and statement ran and why, and what was transferred.
\code{gpu_source} shows the CUDA C++.
}
\usage{
gpu_explain(.f, ...)
gpu_source(.f, ...)
}
\arguments{
  \item{.f}{A function, or a result of \code{\link{gpu_function}}.}
  \item{...}{Arguments for \code{.f}.}
}
\details{
Both make the call, with all its effects, because types and sizes are known only as it runs.

The steps include each that R took on data that is not small, with the reason and a remedy. Where
a graph replays the turns of a loop, one step gives their number, and \code{times} leaves them out.
}
\value{
\code{gpu_source} gives one string, with the source of each kernel that the compiler wrote.

\code{gpu_explain} gives a list with a print method:
\item{steps}{A data frame of \code{code}, \code{where}, \code{why} and \code{times}. \code{where} is
  \code{"device"}, \code{"R"}, \code{"host"} for a serial loop that gives the device work, or
  \code{"library"} for a step that one of NVIDIA's libraries takes on a GPU. On the CPU device R stands
  in for the library, which \code{strict} allows.}
\item{transfers}{A data frame of \code{direction}, \code{name}, \code{times} and \code{bytes}.
  Scalars are left out.}
\item{kernels}{A data frame of \code{name}, \code{source}, \code{precision} and \code{times}.
  \code{precision} is that of the arithmetic apart from sums: \code{"double"}, \code{"single"},
  \code{"mixed"} or \code{"none"}.}
\item{waits}{How many times R waited for the device.}
\item{value}{The result of the call.}
}
\seealso{\link{gpu-subset}, \code{\link{gpu_profile}}}
\examples{
histogram <- function(bin, bins) {
  counts <- integer(bins)
  for (i in seq_along(bin)) counts[bin[i]] <- counts[bin[i]] + 1L
  counts
}
bin <- sample(5L, 1000, replace = TRUE)
gpu_explain(histogram, bin, 5)
gpu_source(histogram, bin, 5)
}
