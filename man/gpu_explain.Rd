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
Both really call \code{.f}, side effects included, because types and sizes are known only as it runs.

Each step that R ran on a long vector is listed, with the reason and a remedy. Steps on small vectors
(see \code{\link{gpu_function}}) are not. If a long loop was recorded and replayed (see
\link{gpu-subset}), one row says how many iterations were replayed, and \code{times} does not count
those.
}
\value{
\code{gpu_source} gives one string, with the source of each kernel that the compiler wrote.

\code{gpu_explain} gives a list with a print method:
\item{steps}{A data frame of \code{code}, \code{where}, \code{why} and \code{times}. \code{where} is
  \code{"device"}; \code{"R"}; \code{"host"} for a loop that R steps through while the device runs
  its body; or \code{"library"} for a step that goes to one of NVIDIA's libraries, such as cuSOLVER.
  On the CPU device R does the library's work, and \code{strict = TRUE} allows that.}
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
