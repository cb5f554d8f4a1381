\name{gpu-statistics}
\alias{gpu-statistics}
\alias{sort.gpu_array}
\alias{median.gpu_array}
\alias{quantile.gpu_array}
\alias{t.gpu_array}
\alias{\%*\%}
\alias{crossprod,gpu_array,ANY-method}
\alias{crossprod,ANY,gpu_array-method}
\alias{crossprod,gpu_array,gpu_array-method}
\alias{tcrossprod,gpu_array,ANY-method}
\alias{tcrossprod,ANY,gpu_array-method}
\alias{tcrossprod,gpu_array,gpu_array-method}
\alias{fft,gpu_array-method}
\alias{mvfft,gpu_array-method}
\alias{convolve,gpu_array,ANY-method}
\alias{convolve,ANY,gpu_array-method}
\alias{convolve,gpu_array,gpu_array-method}
\title{Statistics on the Device}
\description{
Distributions, random numbers, summaries and matrix products work in \code{\link{gpu_function}()},
on whole vectors and inside one iteration of a parallel loop.

\code{sort()}, \code{median()}, \code{quantile()}, \code{cumsum()} and its kin, \code{t()},
\code{\%*\%}, \code{crossprod()} and \code{tcrossprod()} also work directly on arrays. For a
function that is not generic, write \code{gpu_function(plogis)(x)}.

Outside loops, R itself takes any arguments that the device does not, such as
\code{cor(method = "spearman")} or a vector with names to sort, and summarises R vectors of fewer
than 4,096 elements. \code{\link{gpu_explain}()} shows what ran where.
}
\section{Distributions}{
The families that \link{gpu-subset} lists take R's arguments, except \code{ncp}, and give R's results
for missing values and invalid parameters. In double precision they keep 12 digits, far tails and
their logarithms included, in a number of steps that is bounded whatever the parameters. They differ from
R 4.2 in these ways:

\itemize{
  \item They keep their digits where R loses some: with parameters beyond the thousands, in far
    tails of \code{pbeta}, \code{qbeta} and \code{qt}, and in small values of \code{qf}.
    \code{besselI} and \code{besselK} cover the whole range of doubles.
  \item Some limits for which R has \code{NaN} are numbers, as in \code{dbinom(1, Inf, 0.5)} and
    \code{df(Inf, 1, 1)}. \code{pbeta} is 1 from 1 on, whatever the shapes.
  \item The quantile of a count may differ where rounding decides it: if \code{p} is within about
    \code{1e-14} of a step of the distribution function, or of 1.
  \item A \code{NaN} comes with the one warning, \dQuote{NaNs produced}.
}
}
\section{Random numbers}{
Those families' samplers, \code{sample} and \code{sample.int} follow R's distributions, but not its
streams. They use the counter-based
generator Philox4x32-10, seeded from R's own generator at each call. \code{set.seed()} therefore
repeats a run, whatever the shape of the launch and whatever is fused. Drawing inside
\code{\link{gpu_graph}()} is an error, since every replay would give the same numbers.

Outside loops, R draws single numbers, and small samples that are weighted or without replacement.
Counts are integers, or doubles if their mean is a scalar beyond the integers or is given as
\code{mu}; otherwise a count too large for an integer is an error.
}
\section{Summaries}{
\code{cumsum}, \code{cumprod}, \code{cummax}, \code{cummin}, \code{sort}, \code{order}, \code{rank},
\code{which}, \code{tabulate}, \code{findInterval}, \code{median}, \code{quantile}, \code{IQR},
\code{mad}, \code{var},
\code{sd}, \code{cov}, \code{cor} and \code{weighted.mean}. Sorting is stable. Running sums carry
their rounding errors along, and are the same in every run. A whole vector to sort or tabulate has
at most \code{.Machine$integer.max} elements.

Inside a loop:
\itemize{
  \item \code{order()} takes one key, \code{quantile()} only type 7, and \code{tabulate()}
    needs \code{nbins}.
  \item \code{rank()} puts \code{NA} last, and takes the ties \code{"average"}, \code{"min"},
    \code{"max"} and \code{"first"}.
  \item \code{findInterval()} checks that \code{vec} is sorted once, if it is a variable that the
    loop leaves alone, and otherwise at each call.
  \item Quantiles have names only where \code{probs} is written out in numbers, or is a
    variable from outside the loop.
  \item The median of integers is a double unless their number is known to be odd.
  \item \code{seq}, \code{unname} and \code{nlevels} work too, as do \code{head} and \code{tail} of
    matrices.
}
}
\section{Tests}{
\code{p.adjust} takes every method but \code{"hommel"}, named in full. Inside a loop,
\code{t.test} and Pearson's \code{cor.test} of vectors give \code{statistic}, \code{parameter},
\code{p.value} and \code{estimate}, and \code{t.test} also \code{stderr}. R runs a loop that reads
any other field.
}
\section{Groups and series}{
\code{match}, \code{\%in\%}, \code{unique} and \code{duplicated} take numbers and logicals.
\code{diff} takes vectors and matrices, and \code{head} and \code{tail} vectors. \code{approx} needs \code{xout}, and points that are finite
and in increasing order.

Inside a loop, \code{ave} takes one grouping, and \code{tapply} one factor and a function that gives
one number. Outside loops they take any, and there are also \code{table}, \code{rowsum} of doubles,
\code{cut} with a vector of breaks, \code{dist} (Euclidean, Manhattan or maximum) and \code{filter}
(convolution). Groups may be factors or numbers; R makes a factor of strings first. The groups of
\code{tapply} and \code{ave} are the iterations of a loop, so the function can be your own. A result
with a class, such as a factor or a \code{dist}, is R's to work on afterwards.
}
\section{Many small problems}{
Each iteration of a parallel loop can solve a problem of its own, in double precision:

\tabular{ll}{
\strong{Functions} \tab \strong{Limits} \cr
\code{solve}, \code{chol}, \code{chol2inv}, \code{backsolve}, \code{forwardsolve}, \code{det},
  \code{mahalanobis}, \code{diag<-} \tab No pivoting in \code{chol} \cr
\code{determinant} \tab The modulus can leave the loop in a vector, but not in a total or a list \cr
\code{qr.solve} \tab At least as many rows as columns \cr
\code{eigen} \tab Symmetric matrices \cr
\code{lm.fit}, \code{.lm.fit} \tab One response. Of the result: coefficients, residuals, rank, and
  from \code{lm.fit} fitted values and \code{df.residual} \cr
\code{optimize}, \code{uniroot} \tab No \code{extendInt}
}

A matrix of up to 5 by 5 lives in registers. A singular one raises R's error, with the number of the
iteration. R runs the loop if a matrix holds \code{NA} or an infinity, or if \code{solve} finds its
condition number within a factor of four of the limit.
}
\section{Whole matrices}{
Outside loops, cuSOLVER and cuBLAS take \code{solve}, \code{chol}, \code{chol2inv}, \code{backsolve},
\code{forwardsolve}, \code{det}, \code{determinant}, \code{qr} and \code{qr.solve} of a tall matrix,
symmetric \code{eigen}, \code{svd} with at most the default number of vectors, and \code{prcomp} of a
matrix. They work in double precision. \code{\link{gpu_install}("libraries")} fetches them; without
them, and on the CPU device, R does the step.

R also takes a matrix of under 128 by 128 elements, one that is not finite, and one that is singular or
close to it. Errors and ranks are therefore R's own.
}
\section{Fourier transforms}{
Outside loops, cuFFT takes \code{fft} of a vector or an array of any rank, \code{mvfft}, and
\code{convolve} of plain vectors, in double precision. Each also takes an array, and then gives one.
\code{\link{gpu_install}("libraries")} fetches cuFFT; without it, and on the CPU device, R makes the
transform. So it does for values that are not all finite, and each transform waits to learn that. The
plans for the last 16 shapes are kept.
}
\section{Matrices}{
A product such as \code{X \%*\% b}, with many short sums, fuses with the elementwise work that
follows it. One with a few long sums, such as \code{crossprod(X, r)}, shares each among many
threads, and \code{t(X) \%*\% r} makes no transpose. Products of two wide matrices use a tiled
kernel. From \eqn{2^{27}}{2^27} multiplications on, a real GPU uses cuBLAS instead if that lies
beside NVRTC or on the library path.
}
\section{Sparse matrices}{
Outside loops, the device takes these calls of the package Matrix, where \code{A} is a
\code{dgCMatrix} with 4,096 entries or more. Each result has the class that Matrix gives it.
\tabular{ll}{
Products \tab \code{\%*\%} and \code{crossprod} of \code{A} and a dense vector or matrix, in either
  order; \code{tcrossprod} with a dense matrix \cr
Scaling \tab \code{A \%*\% Diagonal(x = w)}, \code{Diagonal(x = w) \%*\% A}; \code{A * w} and
  \code{A / w} with one number, or one for each row; \code{A^k}, \code{-A} and \code{abs(A)}. Zeros must
  stay zeros, and \code{w} must have no names \cr
Margins \tab \code{rowSums}, \code{colSums}, \code{rowMeans}, \code{colMeans}, \code{sum} and \code{t} \cr
The \code{dgeMatrix} of a product \tab \code{as.vector}, \code{as.numeric}, \code{as.matrix},
  \code{drop}, \code{t}, \code{x[, j]}, margins, \code{sum}, \code{max}, \code{min},
  \code{+ - * / ^}, \code{abs}, \code{exp}, \code{tanh}
}
A call uploads \code{A} once, and sorts its entries by row once if it needs them so. Both are done
again after any function that cudr does not know, which might have changed the matrix. Matrix itself
takes other classes, products of two sparse matrices, and matrices whose dimnames have names.
}
\seealso{
Worked examples are in \code{system.file("examples", package = "cudr")}:
\file{logistic-regression.R}, \file{metropolis.R}, \file{resampling.R}, \file{quakes.R} and
\file{importance-sampling.R}.
}
\examples{
if (gpu_can_compile()) {
  set.seed(1)
  bootstrap <- gpu_function(function(x) replicate(500, median(sample(x, replace = TRUE))))
  print(sd(bootstrap(faithful$waiting)))

  x <- gpu_array(as.matrix(cars))
  print(crossprod(x))
  print(quantile(x \%*\% c(1, -0.25)))
  print(gpu_function(pnorm)(gpu_array(c(-40, 0, 2)), log.p = TRUE))
}
}
