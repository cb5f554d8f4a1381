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
Distributions, random numbers, summaries and matrix products work in \code{\link{gpu_function}()},
on whole vectors and inside one iteration of a parallel loop.

\code{sort()}, \code{median()}, \code{quantile()}, \code{cumsum()} and its kin, \code{t()},
\code{diff()}, \code{solve()}, \code{chol()}, \code{\%*\%}, \code{crossprod()} and
\code{tcrossprod()} also work directly on arrays. So do \code{unique()}, \code{duplicated()},
\code{rowsum()}, \code{scale()}, \code{determinant()}, \code{qr()} and \code{prcomp()}, which give R
values. For a function that is not generic, write \code{gpu_function(plogis)(x)}.

Outside loops, R itself takes any arguments that the device does not, such as
\code{p.adjust(method = "hommel")}, and summarises R vectors of fewer than 4,096 elements.
\code{\link{gpu_explain}()} shows what ran where.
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

Within a loop there are also \code{rmultinom}, \code{rhyper} and \code{arima.sim}, with
\code{dmultinom}, \code{dhyper} and \code{phyper}. Outside loops, R draws single numbers, and small samples that are weighted or without replacement.
Counts are integers, or doubles if their mean is a scalar beyond the integers or is given as
\code{mu}; otherwise a count too large for an integer is an error.
}
\section{Summaries}{
\code{cumsum}, \code{cumprod}, \code{cummax}, \code{cummin}, \code{sort}, \code{order}, \code{rank},
\code{which}, \code{tabulate}, \code{findInterval}, \code{median}, \code{quantile}, \code{IQR},
\code{mad}, \code{fivenum}, \code{var}, \code{sd}, \code{cov}, \code{cor} by any method,
\code{cov2cor}, \code{cov.wt}, \code{ecdf}, \code{bw.nrd0}, trimmed means and \code{weighted.mean}. Outside loops,
also \code{summary} of a vector and \code{density}. Sorting is stable. Running sums carry
their rounding errors along, and are the same in every run. A whole vector to sort or tabulate has
at most \code{.Machine$integer.max} elements. \code{rank} takes any \code{ties.method}, and puts
\code{NA} last or keeps it. \code{hist} needs \code{plot = FALSE}.

Inside a loop:
\itemize{
  \item \code{quantile()} takes every type but 2 and 3.
  \item \code{hist()} needs a vector of \code{breaks}, and gives \code{counts}, \code{density} and
    \code{mids}.
  \item \code{findInterval()} checks that \code{vec} is sorted once, if it is a variable that the
    loop leaves alone, and otherwise at each call.
  \item Quantiles have names only where \code{probs} is the same in all iterations.
  \item The median of integers is a double unless their number is known to be odd.
  \item \code{seq}, \code{unname} and \code{nlevels} work too, as do \code{head} and \code{tail} of
    matrices.
}
}
\section{Tests}{
\code{p.adjust} takes every method but \code{"hommel"}, named in full. Outside loops, the device
takes \code{t.test}, \code{cor.test} (Pearson's, or Spearman's of 10 pairs or more) and \code{Box.test} of vectors, and
\code{wilcox.test} and \code{ks.test} of 100 values or more.

Inside a loop there are also \code{var.test}, \code{shapiro.test}, \code{kruskal.test},
\code{chisq.test}, \code{prop.test}, \code{binom.test}, and \code{fisher.test} of a 2 by 2 table. A
comparison of groups can be written as \code{y ~ group}. Each test gives \code{p.value}, and all but
the last two \code{statistic}. \code{t.test}, \code{cor.test} and \code{binom.test} also give
\code{estimate} and any \code{conf.int}. R runs a loop that reads a field that the device lacks, keeps a
whole test, or asks for an exact \code{wilcox.test} with ties. \code{ks.test} is two-sided, and leaves
ties to R.
}
\section{Models}{
Inside a loop, \code{lm}, \code{aov} and \code{glm} take a formula that is written in the call, with
\code{data} and \code{weights}. It may use \code{+}, \code{-}, \code{:}, \code{*}, a dot and
\code{I()}, and for \code{glm} \code{offset()}. Variables may be numbers, logicals, matrices, or
factors with treatment contrasts. The family is \code{binomial} or \code{poisson}, with a link of
\code{"logit"}, \code{"probit"} or \code{"log"}.

\tabular{ll}{
\strong{Of} \tab \strong{An iteration can read} \cr
Any fit \tab \code{coef}, \code{vcov}, \code{fitted}, \code{predict}, \code{deviance}, \code{logLik},
  \code{AIC}, \code{BIC}, \code{nobs}, and the coefficients of \code{summary} \cr
\code{lm} \tab Also \code{residuals}, \code{sigma}, \code{confint}, the columns of \code{anova} by
  name, and from \code{summary} the R-squared and F statistics
}

R runs the loop if a variable has \code{NA}, if a level does not occur, or if a result is a whole fit.
Fitted values and residuals need \code{unname()} to be results. Outside loops, R fits the model.
}
\section{Groups and series}{
\code{match}, \code{\%in\%}, \code{unique} and \code{duplicated} take numbers and logicals.
\code{diff} takes vectors and matrices, and \code{head} and \code{tail} vectors. \code{approx} needs
\code{xout}, and \code{approxfun} a loop; their points must be finite, and distinct unless
\code{ties} is a function. \code{acf} and
\code{pacf} need \code{plot = FALSE}. Outside loops, \code{runmed} takes windows of up to 255.

\code{factor}, \code{cut}, \code{table}, \code{tapply}, \code{ave}, \code{rowsum} of doubles,
\code{dist} (Euclidean, Manhattan or maximum) and \code{filter} work inside and outside loops.
\code{as.dist} does too. Outside, a recursive filter has one weight. Inside, \code{tapply} and \code{ave} take one grouping,
\code{table} two, and \code{split} works too. There a value with a class needs \code{c()} or
\code{as.vector()} to be a result.

Groups may be factors or numbers; R makes a factor of strings first. Outside loops, the groups of
\code{tapply} and \code{ave} are the iterations of a loop, so the function can be your own. So are
those of \code{aggregate}, for columns of numbers and for formulas such as \code{y ~ a + b},
\code{cbind(y, z) ~ a} and \code{. ~ a}.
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
\code{lm.wfit}, \code{glm.fit} \tab Positive weights \cr
\code{qr} \tab For its rank, \code{qr.coef}, \code{qr.resid} and \code{qr.fitted} \cr
\code{svd}, \code{prcomp} \tab At most the default number of vectors \cr
\code{fft} \tab Plain vectors \cr
\code{optimize}, \code{uniroot} \tab No \code{extendInt} \cr
\code{optim} \tab Nelder-Mead, BFGS, and L-BFGS-B without its \code{message}. Of \code{control}:
  \code{maxit}, \code{reltol}, \code{factr} and \code{fnscale} \cr
\code{integrate} \tab R runs the loop if an integral gives trouble
}

The solvers take R's steps. Where a minimum is flat, rounding can change where they stop.

A matrix of up to 5 by 5 lives in registers. A singular one raises R's error, with the number of the
iteration. R runs the loop if a matrix holds \code{NA} or an infinity, or if \code{solve} finds its
condition number within a factor of four of the limit.
}
\section{Whole matrices}{
Outside loops, cuSOLVER and cuBLAS take \code{solve}, \code{chol}, \code{chol2inv}, \code{backsolve},
\code{forwardsolve}, \code{det}, \code{determinant}, \code{qr}, \code{qr.solve} and \code{lm.fit} of a tall matrix,
symmetric \code{eigen}, \code{svd} with at most the default number of vectors, and \code{prcomp} of a
matrix. \code{cmdscale} uses that \code{eigen}. They work in double precision. \code{\link{gpu_install}("libraries")} fetches them; without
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
