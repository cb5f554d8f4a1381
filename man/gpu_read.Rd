\name{gpu_read}
\alias{gpu_read}
\alias{gpu_write}
\alias{[.gpu_array}
\alias{[[.gpu_array}
\alias{[<-.gpu_array}
\alias{[[<-.gpu_array}
\title{Read and Write an Array's Elements}
\description{
\code{gpu_read()} and \code{x[]} download a whole array. \code{x[i]}, \code{x[i, j]} and
\code{x[[i]]} follow R's subscript rules and move only the elements asked for.
\code{x[i] <- value} changes one variable, as in R. \code{gpu_write()} overwrites the memory, for
every variable that shares it.
}
\usage{
gpu_read(x, raw = FALSE)
gpu_write(x, value, at = NULL)

\method{[}{gpu_array}(x, \dots, drop = TRUE)
\method{[[}{gpu_array}(x, i, \dots)
\method{[}{gpu_array}(x, \dots) <- value
\method{[[}{gpu_array}(x, \dots) <- value
}
\arguments{
  \item{x}{An array.}
  \item{raw}{Whether to return the bytes as they are on the device.}
  \item{value}{An R value or an array. For \code{gpu_write()}, it is converted to the type of
    \code{x}, and has one element for each that is written, or a single element for them all.}
  \item{at}{Where to write. \code{NULL} means everywhere, and one number is the position at which
    \code{value} starts. Anything else selects elements as in \code{x[at]}; they must all exist.}
  \item{i, \dots}{Subscripts, as for an R array. One that is itself on the device is downloaded.}
  \item{drop}{Whether to drop dimensions of length one.}
}
\details{
A read waits for the work that uses the array, on whichever stream, and can be interrupted.

A logical subscript as long as \code{x}, in R or on the device, is read in pieces, so it takes little
host memory beyond the result unless \code{x} has names or is a one-dimensional array.

A \code{uint64} above \eqn{2^{63} - 1}{2^63 - 1} has no R value, so reading it is an error unless
\code{raw = TRUE}. Reading either 64-bit integer type needs the \pkg{bit64} package.

\code{gpu_write()} changes nothing if any element of \code{value} does not fit the type.
\code{value} may overlap \code{x}.

\code{x[i] <- value} writes in place if no other variable holds the array, and otherwise gives
\code{x} a copy. If \code{x} would need a copy while a view, a graph or a prepared launch uses its
memory, the assignment is an error, since they would not see the change: use \code{gpu_write()}. The
element type is kept if it can hold the value. Otherwise it widens as in R, so \code{x[1] <- 0.5} turns
\code{"int32"} into \code{"float64"}.

Large transfers use up to 56 MiB of pinned host memory for each device, as a buffer.
}
\value{
An ordinary R vector, matrix or array, of the type given in \code{\link{gpu_array}}.
\code{gpu_write()} returns \code{x} invisibly.
}
\examples{
x <- gpu_array(matrix(1:12, 3, dimnames = list(c("a", "b", "c"), NULL)))
x["b", -1]
x[cbind(1:3, 1:3)]

gpu_write(x, c(0, 0, 0), at = 4)
gpu_write(x, NA, at = c(1, 12))
gpu_read(x)
gpu_read(gpu_array(1, "float16"), raw = TRUE)
}
