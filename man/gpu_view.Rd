\name{gpu_view}
\alias{gpu_view}
\alias{gpu_address}
\alias{gpu_wrap}
\title{Share Device Memory}
\description{
\code{gpu_view()} makes a vector of a range of an array's elements, without a copy.
\code{gpu_address()} lends an array's memory to another library, and \code{gpu_wrap()} borrows
memory as an array.
}
\usage{
gpu_view(x, from = 1, to = length(x))
gpu_address(x)
gpu_wrap(address, dim, type = "float64", owner = NULL)
}
\arguments{
  \item{x}{An array.}
  \item{from, to}{The first and last positions, from 1. With \code{to = from - 1} the view is
    empty.}
  \item{address}{Memory that the current device can reach: a number from another library, a
    \code{CUdeviceptr} from the bindings, or an array, of which the result is then a view with
    another type or shape. Or, with no other argument, a Python object that has a
    \code{__cuda_array_interface__}. A row-major one arrives transposed: see
    \code{vignette("packages", "cudr")}.}
  \item{dim}{A length, or dimensions such as \code{c(rows, columns)}.}
  \item{type}{An element type: see \code{\link{gpu_array}}.}
  \item{owner}{The R object that owns the memory. The array holds on to it, so that R does not
    collect it too early.}
}
\details{
A view keeps the whole of its array's memory alive, and has no names.

An address is valid for as long as the array is. \code{gpu_address()} waits for the work that uses
the array, so another library may read it at once. \pkg{cudr} cannot see that library's work: wait
for it before using or dropping the array.

\code{gpu_wrap()} checks that the address is aligned for \code{type}, and that the array lies within
one allocation. \pkg{cudr} never frees borrowed memory.
}
\value{
An array. \code{gpu_address()} returns a whole number, exactly: a double, or an
\code{integer64} above \eqn{2^{53}}{2^53}.
}
\examples{
x <- gpu_array(matrix(1:6, 2))
second_column <- gpu_view(x, 3, 4)
gpu_write(second_column, 0)
x

gpu_wrap(gpu_address(x), 6, "int32", owner = x)
}
