\name{gpu_array-methods}
\alias{gpu_array-methods}
\alias{gpu_array-class}
\alias{show,gpu_array-method}
\alias{print.gpu_array}
\title{Arrays in R's Functions}
\description{
An array is a double, integer, logical or complex vector with the class \code{gpu_array}. Any R or C
function can read it, which downloads it. \code{\link{gpu_profile}} shows each download.
}
\usage{
\method{print}{gpu_array}(x, n = NULL, \dots)
}
\arguments{
  \item{x}{An array.}
  \item{n}{How much to show, as for \code{\link[utils]{head}()}. The default is 100 elements of a
    vector, or 20 rows and 10 columns.}
  \item{\dots}{Passed to \code{print()} with the values.}
}
\section{Without a download}{
Attributes are R's own, so \code{length()}, \code{dim()}, \code{names()} and \code{attr()} move
nothing. Setting an attribute gives an array that shares the same memory. \code{unclass(x)}
shares that memory too, so it changes when a kernel writes to \code{x}.

\code{print()}, \code{str()}, \code{head()} and \code{tail()} fetch only what they show.

Arithmetic, mathematical functions, summaries, sorting and matrix products run on the device: see
\link{gpu_array-arithmetic} and \link{gpu-statistics}.
}
\section{With a download}{
\code{as.vector()}, \code{as.numeric()}, \code{as.matrix()} and the other coercions give R values
that no later kernel can change, as \code{\link{gpu_read}()} does.

A function with no method for arrays, such as \code{var()}, reads a copy in host memory. The array
keeps that copy until it changes. For a time it keeps a second one, to detect C code that writes to the
first. A silent download of more than \code{getOption("cudr.download_limit", 2^30)} bytes is an
error, as it is usually a mistake: use \code{x[]} if you mean it. Nothing can be downloaded after
\code{\link{gpu_free}()}, in a forked process, or after a kernel has crashed a GPU.

Some functions, such as \code{dnorm()}, copy the class to their result. Despite its class, such a result
is an ordinary R vector. Upload it with \code{gpu_array()} before you let a kernel write to it.

\code{sapply()} and \code{replicate()} join the values of arrays as they do those of vectors, but leave
pinned and managed arrays in a list.

Some functions treat an array differently because it has a class. Give them \code{x[]}, the plain
values. For example, \code{is.vector(x)} is \code{FALSE}, so \code{rle()},
\code{embed()} and \code{toeplitz()} need \code{x[]}. \code{identical(x, x[])} is \code{FALSE}, and
\code{all.equal()} ignores the class only if the array comes first. Your own S3 methods for
\code{numeric} or \code{matrix}, and S4 methods such as those of \pkg{Matrix}, need \code{x[]} too.

Before R 4.3, an operator between an array and a value of another class, such as a date, warns of
\dQuote{Incompatible methods} and ignores both classes. Give it \code{x[]}. None of this
applies to the arguments of a \code{\link{gpu_function}()}, which look like plain vectors inside it.
}
\value{
\code{print()} returns \code{x} invisibly.
}
\examples{
x <- gpu_array(as.matrix(quakes))
dim(x)
print(x, n = c(3, 5))
tail(x, 2)
cor(x)
}
