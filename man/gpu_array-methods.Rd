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
\code{as.data.frame()}, \code{as.ts()} and the other coercions, \code{all.equal()},
\code{anyDuplicated()}, \code{anyNA()}, \code{aperm()}, \code{c()}, \code{cbind()}, \code{cut()},
\code{det()}, \code{diff()}, \code{duplicated()}, \code{format()}, \code{isSymmetric()},
\code{lag()}, \code{na.omit()}, \code{rbind()}, \code{Re()} and its kin, \code{rep()}, \code{rev()},
\code{rowsum()}, \code{seq()}, \code{split()}, \code{summary()}, \code{unique()}, \code{unlist()}
and \code{window()}. So do functions built on them, such as \code{lapply()}, \code{paste()},
\code{table()} and \code{matrix()}. \code{plot()}, \code{hist()}, \code{image()} and other plots
draw the values.
}
\section{Functions that raise an error}{
R does not let a class extend these, and the message may be R's own, about an \code{externalptr} or
a value that is not logical, numeric or atomic. \strong{Give them \code{x[]}}, or keep the work on
the device with \code{\link{gpu_function}()}, as in \code{gpu_function(function(x) which(x > 0))(x)}.

\code{which()}, \code{which.max()}, \code{colSums()} and its kin, \code{var()}, \code{cor()},
\code{pmax()}, \code{match()}, \code{\%in\%}, \code{dnorm()} and other distributions, \code{fft()},
\code{lm()}, \code{sprintf()}, \code{cat()}, \code{if}, \code{stopifnot()}, and a subscript of an R
vector.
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
    values, \code{drop()} does nothing, and \code{attr<-}, \code{structure()}, \code{noquote()} and
    \code{I()} alter every copy. After \code{deparse()}, \code{\%*\%} raises an error until the array has been used in
    some other way.
  \item \code{c()} and \code{all.equal()} dispatch on their first argument only, so
    \code{c(1, x)} and \code{append(1, x)} are lists. \code{unlist()} and \code{sapply()} leave the
    arrays in a list as they are, and \code{frame$column <- x} stores the array itself.
  \item \code{rep()} ignores an array given as \code{length.out} or \code{each}.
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
