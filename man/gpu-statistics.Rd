\name{gpu-statistics}
\alias{gpu-statistics}
\alias{sort.gpu_array}
\alias{median.gpu_array}
\alias{quantile.gpu_array}
\alias{t.gpu_array}
\alias{diff.gpu_array}
\alias{solve.gpu_array}
\alias{chol.gpu_array}
\alias{scale.gpu_array}
\alias{determinant.gpu_array}
\alias{qr.gpu_array}
\alias{prcomp.gpu_array}
\alias{unique.gpu_array}
\alias{duplicated.gpu_array}
\alias{rowsum.gpu_array}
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
Much of R's statistics runs on the device inside a \code{\link{gpu_function}}. \link{gpu-subset}
lists the functions, and this page gives their limits. \dQuote{Inside a loop} means in the body of a
parallel loop, where each iteration has a small problem of its own, as in a bootstrap.
\dQuote{Outside loops} means one large problem.

R runs any call that is beyond these limits, so you get the answer either way. Inside a loop, R then
runs the whole loop. \code{\link{gpu_explain}} shows what ran where.

\code{sort()}, \code{median()}, \code{quantile()}, \code{cumsum()} and the other running totals,
\code{t()}, \code{diff()}, \code{solve()}, \code{chol()}, \code{\%*\%}, \code{crossprod()} and
\code{tcrossprod()} also work directly on a \code{\link{gpu_array}}. So do \code{unique()},
\code{duplicated()}, \code{rowsum()}, \code{scale()}, \code{determinant()}, \code{qr()} and
\code{prcomp()}, which give R values. For a function that is not generic, write
\code{gpu_function(plogis)(x)}.
}
\section{Distributions}{
The families that \link{gpu-subset} lists take R's arguments, except \code{ncp}, and give R's results
for missing values and invalid parameters. In double precision they are good to 12 digits, even in far
tails and with \code{log.p = TRUE}, and their time is bounded whatever the parameters. They differ
from R 4.2 in these ways:

\itemize{
  \item They keep their digits where R loses some: with parameters beyond the thousands, in far
    tails of \code{pbeta}, \code{qbeta} and \code{qt}, and in small values of \code{qf}.
    \code{besselI} and \code{besselK} cover the whole range of doubles.
  \item Some limits for which R has \code{NaN} are numbers, as in \code{dbinom(1, Inf, 0.5)} and
    \code{df(Inf, 1, 1)}. \code{pbeta} is 1 from 1 on, whatever the shapes.
  \item \code{qpois}, \code{qbinom} and the other discrete quantiles may differ from R's if \code{p}
    is within about \code{1e-14} of a jump of the distribution function, or of 1.
  \item A result of \code{NaN} gives only the warning \dQuote{NaNs produced}.
}
}
\section{Random numbers}{
\code{rnorm} and the other samplers, \code{sample} and \code{sample.int} follow R's distributions,
but do not draw the numbers that R would. They use the generator Philox4x32-10, seeded from R's own
generator at each call. So \code{set.seed()} repeats a run, however the work is split among threads.
Drawing inside \code{\link{gpu_graph}()} is an error, since every replay would give the same numbers.

Outside loops, R itself draws single numbers, and small samples that are weighted or without
replacement.

Counts are integers, and one that is too large for an integer is an error. They are doubles instead
if the mean is one number that is too large, as in \code{rpois(n, 1e10)}, and from
\code{rnbinom(n, size, mu = m)}.
}
\section{Summaries}{
\itemize{
  \item \code{cor} takes every method, but Kendall's only for two vectors.
  \item \code{rank} takes every \code{ties.method}, with \code{na.last = TRUE} or \code{"keep"}.
  \item \code{mean} takes \code{trim}. \code{hist} needs \code{plot = FALSE}.
  \item \code{rowSums} and the like take arrays of three or more dimensions only outside loops.
  \item Sorting keeps ties in their order. A vector to sort or tabulate can have at most
    \code{.Machine$integer.max} elements.
  \item \code{cumsum} corrects for its rounding errors, and gives the same digits in every run.
}

Inside a loop:
\itemize{
  \item \code{quantile} takes every type but 2 and 3. If \code{probs} differs between iterations, give
    \code{names = FALSE}.
  \item \code{summary} takes only a fitted model. Outside loops it takes a vector.
  \item \code{hist} needs a vector of \code{breaks}, and gives \code{counts}, \code{density} and
    \code{mids}.
  \item \code{findInterval} is quicker if \code{vec} is made before the loop, since it then checks
    only once that \code{vec} is sorted.
  \item The median of integers is a double, unless their number is known to be odd, as in
    \code{median(c(i, j, k))}.
}
}
\section{Tests}{
\code{p.adjust} takes every method but \code{"hommel"}. Write the method's name in full.

Outside loops, \code{wilcox.test} and \code{ks.test} need 100 values or more. \code{cor.test} takes
Pearson's method, or Spearman's with 10 pairs or more.

Inside a loop, return fields of the test, as in \code{t.test(y ~ group)$p.value}, and not the whole
test. The fields are:
\describe{
\item{\code{p.value}}{Every test.}
\item{\code{statistic}}{All but \code{binom.test} and \code{fisher.test}.}
\item{\code{estimate}, \code{conf.int}}{\code{t.test}, \code{cor.test} and \code{binom.test}. Return
  an interval as \code{c(test$conf.int)}.}
}
\code{fisher.test} needs a 2 by 2 table. \code{ks.test} must be two-sided. R takes \code{ks.test}
with ties, and an exact \code{wilcox.test} with ties.
}
\section{Models}{
Inside a loop, \code{lm}, \code{aov} and \code{glm} take a formula, \code{data} and \code{weights}.
Write the formula in the call, as in \code{coef(lm(y ~ x, d[rows, ]))}, and not in a variable. It
may use \code{+}, \code{-}, \code{:}, \code{*}, a dot and \code{I()}, and for \code{glm}
\code{offset()}. Variables may be numbers, logicals, matrices, or factors with treatment contrasts.
The family is \code{binomial} or \code{poisson}, with a link of \code{"logit"}, \code{"probit"} or
\code{"log"}.

An iteration can read these parts of a fit:

\describe{
\item{Any fit}{\code{coef}, \code{vcov}, \code{fitted}, \code{predict}, \code{deviance},
  \code{logLik}, \code{AIC}, \code{BIC}, \code{nobs}, and the coefficients of \code{summary}.}
\item{\code{lm}}{Also \code{residuals}, \code{sigma}, \code{confint}, the columns of \code{anova} by
  name, and from \code{summary} the R-squared and F statistics.}
}

R runs the loop if a variable has \code{NA}, if a level of a factor does not occur, or if the loop
returns a whole fit. To return fitted values, predictions or residuals, wrap them in
\code{unname()}. Outside loops, R fits the model.
}
\section{Groups and series}{
\describe{
\item{\code{match}, \code{\%in\%}, \code{unique}, \code{duplicated}}{Numbers and logicals.}
\item{\code{diff}, \code{head}, \code{tail}}{Vectors and matrices. For the \code{tail} of a matrix
  to leave a loop, the matrix needs row names, or the result needs \code{unname}.}
\item{\code{approx}, \code{approxfun}}{\code{approx} needs \code{xout}. The points must be finite,
  and distinct unless \code{ties} is a function.}
\item{\code{acf}, \code{pacf}}{\code{plot = FALSE}.}
\item{\code{runmed}}{Windows of up to 255.}
\item{\code{filter}}{Outside loops, a recursive filter has one coefficient.}
\item{\code{dist}}{Euclidean, Manhattan or maximum.}
\item{\code{rowsum}}{Doubles.}
\item{\code{tapply}, \code{ave}, \code{table}}{Inside a loop, one grouping, or two for
  \code{table}.}
\item{\code{aggregate}}{Columns of numbers, or formulas such as \code{y ~ a + b},
  \code{cbind(y, z) ~ a} and \code{. ~ a}. Several responses must not mix integers and doubles.}
}

Groups may be factors, numbers or strings. Outside loops, \code{tapply}, \code{ave} and
\code{aggregate} run their groups as a parallel loop, so you can give your own function:
\code{tapply(x, g, function(v) sum(v^2))}.
}
\section{Many small problems}{
Each iteration of a parallel loop can solve a problem of its own, in double precision, with these
limits:

\describe{
\item{\code{solve}, \code{chol}, \code{chol2inv}, \code{backsolve}, \code{forwardsolve}, \code{det},
  \code{mahalanobis}, \code{diag<-}}{No pivoting in \code{chol}.}
\item{\code{determinant}}{To add up the modulus or return it in a list, wrap it in
  \code{as.vector()}.}
\item{\code{qr.solve}}{At least as many rows as columns.}
\item{\code{eigen}}{Symmetric matrices.}
\item{\code{lm.fit}, \code{.lm.fit}}{One response. They give \code{coefficients}, \code{residuals}
  and \code{rank}; \code{lm.fit} also gives \code{fitted.values} and \code{df.residual}.}
\item{\code{lm.wfit}, \code{glm.fit}}{Positive weights.}
\item{\code{qr}}{Only for \code{$rank}, \code{qr.coef}, \code{qr.resid} and \code{qr.fitted}.}
\item{\code{svd}, \code{prcomp}}{No more singular vectors than the default.}
\item{\code{fft}}{Plain vectors.}
\item{\code{optimize}, \code{uniroot}}{No \code{extendInt}.}
\item{\code{optim}}{Nelder-Mead, BFGS and L-BFGS-B, with no \code{message} in the result.
  \code{control} takes \code{maxit}, \code{reltol}, \code{factr} and \code{fnscale}.}
\item{\code{integrate}}{R runs the loop if an integral does not converge cleanly.}
}

The solvers use R's algorithms. Where a minimum is flat, rounding can change where they stop.

Matrices of up to 5 by 5 are fastest. A singular one raises R's error, with the number of the
iteration. R runs the loop if a matrix holds \code{NA} or an infinity, or if it is so nearly
singular that \code{solve} might refuse it (a condition number within a factor of four of the limit).
}
\section{Whole matrices}{
Outside loops, NVIDIA's libraries cuSOLVER and cuBLAS take \code{solve}, \code{chol},
\code{chol2inv}, \code{backsolve}, \code{forwardsolve}, \code{det}, \code{determinant}, \code{qr},
\code{qr.solve} and \code{lm.fit} of a tall matrix, symmetric \code{eigen}, \code{svd} with no more
vectors than the default, and \code{prcomp} of a matrix. \code{cmdscale} uses that \code{eigen}.
They work in double precision. \code{\link{gpu_install}("libraries")} fetches them; without them,
and on the CPU device, R does the step.

R also takes a matrix of under 128 by 128 elements, one that is not finite, and one that is singular or
close to it. Errors and ranks are therefore R's own.
}
\section{Fourier transforms}{
Outside loops, cuFFT takes \code{fft} of a vector or an array of any rank, \code{mvfft}, and
\code{convolve} of plain vectors, in double precision. Each also takes an array, and then gives one.
\code{\link{gpu_install}("libraries")} fetches cuFFT; without it, and on the CPU device, R makes the
transform. R also does so if any value is not finite. A transform is quicker if its
dimensions are among the last 16 that were used.
}
\section{Matrix products}{
\code{X \%*\% b} fuses with the elementwise work that follows it, as in \code{plogis(X \%*\% b)}.
\code{t(X) \%*\% r} is as quick as \code{crossprod(X, r)}, since it makes no transpose. On a GPU, a
product of two matrices that takes \eqn{2^{27}}{2^27} multiplications or more (512 by 512) uses
cuBLAS, if that is installed.
}
\section{Sparse matrices}{
Outside loops, the device takes these calls of the package Matrix, where \code{A} is a
\code{dgCMatrix} that stores 4,096 entries or more. Each result has the class that Matrix gives it.
\describe{
\item{Products}{\code{\%*\%} and \code{crossprod} of \code{A} and a dense vector or matrix, in
  either order; \code{tcrossprod} with a dense matrix.}
\item{Scaling}{\code{A \%*\% Diagonal(x = w)}, \code{Diagonal(x = w) \%*\% A}; \code{A * w} and
  \code{A / w} with one number, or one for each row; \code{A^k}, \code{-A} and \code{abs(A)}. Zeros
  must stay zeros, and \code{w} must have no names.}
\item{Margins}{\code{rowSums}, \code{colSums}, \code{rowMeans}, \code{colMeans}, \code{sum} and
  \code{t}.}
\item{The \code{dgeMatrix} of a product}{\code{as.vector}, \code{as.numeric}, \code{as.matrix},
  \code{drop}, \code{t}, \code{x[, j]}, margins, \code{sum}, \code{max}, \code{min},
  \code{+ - * / ^}, \code{abs}, \code{exp}, \code{tanh}.}
}
Each call of your function uploads \code{A} once. It uploads it again after any function that cudr
does not know, since that might have changed the matrix. Matrix itself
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
