\name{gpu_array-methods}
\alias{gpu_array-methods}
\alias{gpu_array-class}
\alias{show,gpu_array-method}
\alias{coerce,gpu_array,logical-method}
\alias{print.gpu_array}
\title{Base Functions on Arrays}
\description{
A common base function, given an array, returns what it would for the downloaded value, or raises
an error. The few that R does not let a class change are listed below.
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
\code{length()}, \code{dim()}, \code{names()}, \code{dimnames()}, \code{is.numeric()},
\code{is.matrix()}, \code{is.array()}, and functions built on them such as \code{nrow()} and
\code{seq_along()}.

\code{dim<-}, \code{names<-} and \code{dimnames<-}, and so \code{unname()} and \code{setNames()},
return a new array over the same memory.

\code{print()}, \code{str()}, \code{head()} and \code{tail()} fetch only what they show.

Arithmetic, mathematical functions, summaries, sorting and matrix products run on the device, and
have their own pages.
}
\section{With a download}{
These return R values: \code{as.vector()}, \code{as.numeric()}, \code{as.matrix()},
\code{as.data.frame()} and the other coercions, \code{all.equal()}, \code{anyDuplicated()},
\code{anyNA()}, \code{aperm()}, \code{c()}, \code{cbind()}, \code{cut()}, \code{diff()},
\code{duplicated()}, \code{format()}, \code{na.omit()}, \code{rbind()}, \code{rep()}, \code{rev()},
\code{seq()}, \code{split()}, \code{summary()}, \code{unique()} and \code{unlist()}. So do functions built on
them, such as \code{lapply()}, \code{paste()}, \code{table()} and \code{matrix()}.

Functions that need a real vector, such as \code{which()}, \code{match()}, \code{sprintf()},
\code{cat()} and \code{if}, raise an error. Give them \code{x[]}.
}
\section{Functions that cannot dispatch}{
These see the external pointer, whatever it holds. Give them \code{x[]} instead.
\itemize{
  \item \code{typeof()}, \code{mode()}, \code{storage.mode()}, \code{class()}, \code{is.atomic()},
    \code{is.vector()}, \code{is.double()}, \code{is.integer()}, \code{is.logical()} and
    \code{is.complex()} describe the pointer; \code{\link{gpu_type}()} describes the elements.
  \item \code{isTRUE()} and \code{isFALSE()} are always \code{FALSE}.
  \item \code{identical()} compares pointers, and finds any two arrays identical that were read
    from a file and have not been used yet.
  \item \code{attributes()}, \code{attr()}, \code{dput()} and \code{deparse()} show no shape or
    values, \code{drop()} does nothing, and \code{attr<-}, \code{structure()} and \code{I()} alter
    every copy. After \code{deparse()}, \code{\%*\%} raises an error until the array has been used in
    some other way.
  \item \code{c()} and \code{all.equal()} dispatch on their first argument only, so
    \code{c(1, x)} is a list. \code{unlist()} leaves the arrays in a list as they are.
}
}
\value{
\code{print()} returns \code{x} invisibly.
}
\examples{
x <- gpu_array(as.matrix(quakes))
dim(x)
print(x, n = c(3, 5))
tail(x, 2)
summary(x)
}
