\name{gpu_profile}
\alias{gpu_profile}
\alias{print.gpu_profile}
\alias{summary.gpu_profile}
\alias{plot.gpu_profile}
\alias{[.gpu_profile}
\title{Profile Kernels and Copies}
\description{
Times each kernel, copy and graph replay that the \code{gpu_*} functions queue while \code{expr}
runs.
}
\usage{
gpu_profile(expr)

\method{summary}{gpu_profile}(object, ...)
\method{plot}{gpu_profile}(x, ...)
}
\arguments{
  \item{expr}{Code to profile.}
  \item{object, x}{A profile.}
  \item{\dots}{For \code{plot}, arguments to \code{\link[graphics]{title}}.}
}
\details{
Timing adds a few microseconds to each piece of work. Calls to the
bindings are not recorded, a graph's replay is one row, and a profile holds at most a million rows.
Each device's clock starts with its first work.
}
\value{
A data frame of class \code{gpu_profile}, with a row for each piece of work and the columns
\code{name}, \code{kind}, \code{device}, \code{stream} (0 for the default), \code{start},
\code{seconds} and \code{bytes}.

\code{summary} totals the rows by name, \code{print} shows those totals, and \code{plot} draws a
timeline with a lane for each stream.
}
\examples{
profile <- gpu_profile({
  x <- gpu_array(runif(1e5))
  y <- gpu_with_stream(gpu_stream(), gpu_array(x))
  gpu_read(y)
})
profile
plot(profile)
}
