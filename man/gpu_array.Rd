\name{gpu_array}
\alias{gpu_array}
\alias{gpu_zeros}
\alias{gpu_empty}
\alias{gpu_type}
\alias{gpu_free}
\title{Arrays on the Device}
\description{
\code{gpu_array()} copies an R value to the device. Given an array, it makes a copy, perhaps of
another type. \code{gpu_zeros()} and \code{gpu_empty()} allocate; the latter leaves the elements unset.
All three use the current device and stream.

\code{gpu_type()} gives an array's element type. \code{gpu_free()} releases its memory without
waiting for the garbage collector.
}
\usage{
gpu_array(x, type = NULL, memory = "device")
gpu_zeros(dim, type = "float64", memory = "device")
gpu_empty(dim, type = "float64", memory = "device")
gpu_type(x)
gpu_free(x)
}
\arguments{
  \item{x}{An array. \code{gpu_array()} also takes a double, integer, \code{integer64}, complex,
    logical or raw vector, matrix or array, whose \code{dim}, \code{dimnames} and \code{names} it
    keeps; or a data frame of such columns, which becomes a matrix. Factors, characters, lists and
    dates are refused.}
  \item{type}{An element type from the table below. The default loses nothing.}
  \item{dim}{A length, or dimensions such as \code{c(rows, columns)}.}
  \item{memory}{Where the elements live. \code{"device"} suits nearly all uses. \code{"pinned"} is host
    memory that the device can copy quickly, and that kernels can reach slowly. \code{"managed"} is
    memory that the driver moves to whichever side uses it.}
}
\section{Element types}{
\tabular{lllll}{
\strong{Type} \tab \strong{In CUDA} \tab \strong{Default for} \tab \strong{Read as} \tab \strong{NA}\cr
\code{float64} \tab \code{double} \tab double \tab double \tab R's own\cr
\code{float32} \tab \code{float} \tab \tab double \tab \code{0x7FC007A2}\cr
\code{float16} \tab \code{__half} \tab \tab double \tab \code{0x7FA2}\cr
\code{bfloat16} \tab \code{__nv_bfloat16} \tab \tab double \tab \code{0x7FE2}\cr
\code{int8} \tab \code{signed char} \tab \tab integer \tab none\cr
\code{int16} \tab \code{short} \tab \tab integer \tab none\cr
\code{int32} \tab \code{int} \tab integer \tab integer \tab \code{INT_MIN}\cr
\code{int64} \tab \code{long long} \tab \code{integer64} \tab \code{integer64} \tab \code{LLONG_MIN}\cr
\code{uint8} \tab \code{unsigned char} \tab raw \tab integer \tab none\cr
\code{uint16} \tab \code{unsigned short} \tab \tab integer \tab none\cr
\code{uint32} \tab \code{unsigned} \tab \tab double \tab none\cr
\code{uint64} \tab \code{unsigned long long} \tab \tab \code{integer64} \tab none\cr
\code{complex64} \tab \code{float2} \tab \tab complex \tab as \code{float32}\cr
\code{complex128} \tab \code{double2} \tab complex \tab complex \tab R's own\cr
\code{bool} \tab \code{bool} \tab \tab logical \tab none\cr
\code{logical} \tab \code{int} \tab logical \tab logical \tab \code{INT_MIN}
}
A number is rounded to the nearest value of a floating type. Any other change of value raises a
\code{cudr_range_error} that names the first element at fault: a fraction or \code{NaN} in an
integer type, \code{NA} in a type without one, or a finite number too large for the type.

\code{NA} and \code{NaN} stay apart in transfers and casts. In the floating types of 32 bits or fewer,
arithmetic on a GPU may turn \code{NA} into \code{NaN}; \code{is.na()} is true of both.
}
\section{Sharing}{
\code{y <- x} shares memory, so both see what kernels, \code{\link{gpu_write}()} and the bindings
write. \code{x[i] <- value} changes only \code{x}, and \code{gpu_array(x)} makes a copy.

\code{gpu_free()} frees the memory for every variable and \link[=gpu_view]{view} that shares it.
Using any of them afterwards is an error; freeing again does nothing.
}
\section{Graphs}{
If \code{\link{gpu_graph}()} records a call of \code{gpu_array()} or \code{gpu_zeros()}, each replay
resets that array to its first values. A conversion that could fail, such as from \code{"float64"} to
\code{"int32"}, cannot be recorded.
}
\value{
A vector of class \code{gpu_array}, whose R type is in the column \dQuote{Read as}. One of 64-bit
integers is also an \code{integer64}. \code{gpu_type()} returns a string, and \code{gpu_free()}
returns \code{NULL} invisibly.
}
\seealso{
\code{\link{gpu_read}}, \code{\link{gpu_view}}, \link{gpu_array-methods}, \link{cudr-saving}.
}
\examples{
x <- gpu_array(c(a = 1.5, b = NA, c = NaN), "float32")
x
gpu_type(gpu_array(x, "float64"))
gpu_array(head(quakes))
try(gpu_array(c(1, 300), "uint8"))

y <- gpu_zeros(c(2, 3), "int32")
gpu_free(y)
y
}
