\name{gpu-subset}
\alias{gpu-subset}
\title{The R That Runs on the GPU}
\description{
A function given to \code{\link{gpu_function}} may contain any R. This page says which parts run on the
device, and where the answer may differ from plain R's. To see what happens to your own function, use
\code{\link{gpu_explain}}.

The device takes two kinds of work: \emph{whole-vector code}, such as \code{sum((x - mu)^2)}, and
\emph{parallel loops}, whose iterations do not depend on each other. R runs everything else.
}
\section{Whole-vector code}{
Elementwise steps are \emph{fused}: they run as one kernel, and the vectors between them are never
stored. So \code{z <- (x - mu) / s; sum(z^2)} reads \code{x} once. Subscripts such as \code{x[-1]},
assignments such as \code{x[x < 0] <- 0}, and \code{t}, \code{outer}, \code{sweep} and \code{aperm}
fuse too. Several summaries of the same data share one pass over it.

cudr looks inside:
\itemize{
\item your own functions, which this manual calls \emph{helpers};
\item \code{tryCatch}, \code{suppressWarnings}, \code{with}, \code{subset} and \code{transform};
\item a function that you give to \code{optim}, \code{nlminb}, \code{nlm}, \code{optimize},
  \code{uniroot}, \code{integrate} or \code{Reduce}. R chooses the points, the device evaluates the
  function, and the data is uploaded once.
}

R takes single numbers, small vectors, objects with a class, and functions that are not listed below.
It downloads only the variables that it reads. R also computes the arguments of such a function, apart
from a few such as \code{cat}, \code{print} and \code{data.frame}. So in \code{lm(y ~ log(x))} R
takes the logarithm. To have the device do it, write \code{z <- log(x)} first.

Some objects with a class do reach the device. \code{colMeans} and the other row and column summaries,
\code{cor} and \code{scale} take a data frame of numbers. \code{sum} and the like take the result of
\code{dist} or \code{filter}.

\code{strict = TRUE} allows R to do steps that only rearrange data. These include picking or joining
rows of data frames, picking or comparing strings, \code{merge}, \code{droplevels}, \code{relevel},
\code{ts} and \code{data.matrix}, and \code{model.matrix} or \code{model.frame} with a plain formula
such as \code{~ a + b}.
}
\section{Parallel loops}{
\code{for}, \code{sapply}, \code{vapply}, \code{replicate}, \code{lapply}, \code{apply},
\code{mapply}, \code{Map} and functions made by \code{Vectorize} can run all their iterations at
once. Up to three nested \code{for} loops run as one, if nothing stands between them.

All but \code{for} can also run over strings, a factor, or a list whose elements are of one kind, as in
\code{sapply(split(x, g), mean)}. Their results may differ in length, or be strings, lists or data
frames. Results that simplify to a vector or matrix of numbers stay on the device, and others are
downloaded.

A loop is parallel if it assigns each variable in one of these ways:

\describe{
\item{Temporary}{\code{d <- x[i] - mu}, assigned in each iteration before it is read.}
\item{Own element}{\code{y[i] <- v}, \code{m[, j] <- v}, \code{y[(j - 1) * n + i] <- v}.}
\item{Total}{\code{s <- s + v}; likewise with \code{-}, \code{*}, \code{min}, \code{max}, \code{&&}
  or \code{||}.}
\item{Totals by group}{\code{y[k[i]] <- y[k[i]] + v}, \code{m[, k] <- m[, k] - v}.}
\item{Total of vectors}{\code{g <- g + m[i, ]}, where \code{g} starts as \code{numeric(ncol(m))} and
  not as 0.}
\item{Extremes by group}{\code{y[k[i]] <- max(y[k[i]], v)}; likewise with \code{min}.}
\item{Best so far}{\code{if (v > best) \{ best <- v; at <- i \}}.}
\item{Append}{\code{found <- c(found, v)}, which keeps R's order.}
\item{Collect}{\code{results[[i]] <- v}, \code{d$y[i] <- v}, \code{rows <- rbind(rows, v)}. These
  are filled in after the loop, so the loop must not read them.}
}

A function given to \code{sapply} or the like may do the same with \code{<<-}, as in
\code{s <<- s + v}, except for \dQuote{best so far}. The variable must belong to the function around it.

After the loop, a temporary that is a single number has its last value, as in R. If you read a temporary
vector after the loop, R runs the loop.

cudr cannot know that \code{y[p[i]] <- v} writes a different element each time. If it does, say so with
\code{\link{gpu_independent}}.
}
\section{Serial loops}{
Any other loop is \emph{serial}: an iteration needs the one before, as in
\code{x[i] <- x[i - 1] + e[i]}. So are \code{while} and \code{repeat}. Inside a parallel loop, each
thread runs its own serial loop. Elsewhere R steps through the loop, and the whole-vector code and
parallel loops in its body go to the device. R also steps through a parallel loop that has only a
few iterations over long vectors.

R queues each step's work and goes on. It has to wait, which is slower, when it needs a value, as in
\code{if (sum(x) > 1)}, or the length of \code{x[x > 0]}. It need not wait for \code{sum(x[x > 0])}
or for \code{x[mask] <- 2 * x[mask]}.

Although R runs ahead, you get the same first error as in plain R, before any later step prints or
assigns outside the function. Handlers get warnings in their order. With no handler, a repeated
warning may be shown only once, and one from a later step may be shown beside an error.

A \code{for} loop of 100 steps or more is quicker still if every step does the same work, as in
\code{for (t in 1:200) x <- 0.9 * x + 1}. cudr records a few steps, and the device replays them
without R. The body must not use \code{t} or a counter, wait, print or draw random numbers, and its
data must be a few megabytes at most. \code{\link{gpu_explain}} says when a loop was replayed.
}
\section{Inside a parallel loop}{
The whole body must be code that the device can run. Otherwise R runs the loop.
\describe{
\item{Values}{Logical, integer, double and complex numbers, vectors, matrices and arrays, and factors. A
  variable may be \code{NULL} in one branch and a value in another.}
\item{Names}{Most names are kept. Those that come out of a branch, an inner loop or certain functions,
  such as \code{fitted}, cannot be part of an iteration's result: wrap the value in \code{unname()}.}
\item{Other attributes}{These cannot be part of a result either. Return \code{c(table(g))},
  \code{as.vector(scale(m))} or \code{rle(x)$lengths}, not the object itself.}
\item{Lists and data frames}{You can read fields, rows and columns. You can assign to them only in a
  list or data frame that the iteration has made. Only the columns that are used are uploaded.}
\item{Strings}{You can pick them, join them with \code{c}, use \code{==} and \code{match}, and use
  them as names or subscripts. A string that differs between iterations, such as
  \code{paste("run", i)}, can be returned but not used. \code{as.character} takes factors and not
  numbers. The arguments of \code{grep}, \code{grepl}, \code{startsWith}, \code{endsWith},
  \code{gl}, \code{combn} and \code{expand.grid} must be the same in all iterations.}
\item{Control}{Branches and inner loops work as in R, but \code{break} and \code{return} cannot
  leave the parallel loop itself. \code{warning} needs a fixed message.}
\item{Handlers}{\code{try(silent = TRUE)} and \code{suppressWarnings} work. So does
  \code{tryCatch(..., error = function(e) NA)}, as long as the handler does not use \code{e}. With a
  \code{warning} handler, R runs the whole loop again if any iteration warns.}
\item{Helpers}{They may have defaults and \code{...}, use \code{missing}, take functions as
  arguments, and return a vector or a list. They cannot be recursive or use \code{<<-}. You cannot
  choose one in a branch, as in \code{f <- if (x[i] > 0) sin else cos}.}
\item{Vectors}{Short ones are fastest: up to 8 elements, or 32 if the length is written in the code,
  as in \code{numeric(20)}. A vector can grow, as by \code{path <- c(path, x)}, to two million
  elements. The kernel starts again each time it runs out of room, so it is quicker to make the
  vector at its full length.}
\item{Subscripts}{They may be positive, logical, empty or names, as in \code{m[i, "age"]}. A
  negative one needs its minus sign inside the brackets: \code{x[-i]}, not \code{k <- -i; x[k]}.
  Reading past the end gives \code{NA}. R runs the loop if it meets a subscript of zero, an
  \code{NA} in a matrix subscript, or a write past the end. Filling an empty vector with
  \code{out[i] <- v} is fine.}
}
}
\section{Functions}{
These functions run on the device. \link{gpu-statistics} gives the limits on their arguments, such as
that distributions take no \code{ncp}. If you redefine one of them, or give it a method for plain
vectors or matrices, cudr uses your version, as R does.

% BEGIN function-list: tools/function-list rewrites the lines up to END.
\describe{
\item{Operators and syntax}{\code{!}, \code{!=}, \code{$}, \code{\%\%}, \code{\%*\%}, \code{\%/\%},
  \code{\%in\%}, \code{\%o\%}, \code{\%x\%}, \code{&}, \code{&&}, \code{(}, \code{*}, \code{+},
  \code{-}, \code{/}, \code{:}, \code{::}, \code{<}, \code{<-}, \code{<=}, \code{=}, \code{==},
  \code{>}, \code{>=}, \code{[}, \code{[[}, \code{^}, \code{break}, \code{for}, \code{if},
  \code{next}, \code{repeat}, \code{while}, \code{\{}, \code{|}, \code{||}.}
\item{The d, p, q and r functions of these distributions}{\code{beta}, \code{binom}, \code{cauchy},
  \code{chisq}, \code{exp}, \code{f}, \code{gamma}, \code{geom}, \code{lnorm}, \code{logis},
  \code{nbinom}, \code{norm}, \code{pois}, \code{t}, \code{unif}, \code{weibull}.}
\item{Inside and outside loops}{\code{.lm.fit}, \code{abs}, \code{acf}, \code{acos}, \code{acosh},
  \code{all}, \code{any}, \code{anyDuplicated}, \code{anyNA}, \code{aperm}, \code{apply},
  \code{approx}, \code{Arg}, \code{array}, \code{as.complex}, \code{as.dist}, \code{as.double},
  \code{as.factor}, \code{as.integer}, \code{as.logical}, \code{as.numeric}, \code{as.vector},
  \code{asin}, \code{asinh}, \code{atan}, \code{atan2}, \code{atanh}, \code{ave}, \code{backsolve},
  \code{besselI}, \code{besselK}, \code{beta}, \code{bitwAnd}, \code{bitwOr}, \code{bitwXor},
  \code{Box.test}, \code{bw.nrd0}, \code{c}, \code{cbind}, \code{ceiling}, \code{chol},
  \code{chol2inv}, \code{choose}, \code{col}, \code{colMeans}, \code{colnames}, \code{colSums},
  \code{complete.cases}, \code{complex}, \code{Conj}, \code{cor}, \code{cor.test}, \code{cos},
  \code{cosh}, \code{cospi}, \code{cov}, \code{cov.wt}, \code{cov2cor}, \code{crossprod},
  \code{cummax}, \code{cummin}, \code{cumprod}, \code{cumsum}, \code{cut}, \code{det},
  \code{determinant}, \code{diag}, \code{diff}, \code{digamma}, \code{dim}, \code{dimnames},
  \code{dist}, \code{double}, \code{drop}, \code{duplicated}, \code{ecdf}, \code{eigen},
  \code{embed}, \code{exp}, \code{expm1}, \code{factor}, \code{factorial}, \code{fft},
  \code{filter}, \code{findInterval}, \code{fivenum}, \code{floor}, \code{forwardsolve},
  \code{gamma}, \code{gpu_blocks}, \code{gpu_constant}, \code{gpu_independent}, \code{gpu_shared},
  \code{gpu_threads}, \code{head}, \code{hist}, \code{identity}, \code{ifelse}, \code{Im},
  \code{integer}, \code{intersect}, \code{invisible}, \code{IQR}, \code{is.complex},
  \code{is.double}, \code{is.element}, \code{is.factor}, \code{is.finite}, \code{is.function},
  \code{is.infinite}, \code{is.integer}, \code{is.logical}, \code{is.matrix}, \code{is.na},
  \code{is.nan}, \code{is.null}, \code{is.numeric}, \code{is.unsorted}, \code{kronecker},
  \code{ks.test}, \code{lapply}, \code{lbeta}, \code{lchoose}, \code{length}, \code{lfactorial},
  \code{lgamma}, \code{list}, \code{lm.fit}, \code{log}, \code{log10}, \code{log1p}, \code{log2},
  \code{logical}, \code{lower.tri}, \code{mad}, \code{mahalanobis}, \code{Map}, \code{mapply},
  \code{match}, \code{matrix}, \code{max}, \code{max.col}, \code{mean}, \code{median}, \code{min},
  \code{missing}, \code{Mod}, \code{na.omit}, \code{names}, \code{NCOL}, \code{ncol},
  \code{nlevels}, \code{norm}, \code{NROW}, \code{nrow}, \code{numeric}, \code{order},
  \code{outer}, \code{p.adjust}, \code{pacf}, \code{pmax}, \code{pmin}, \code{prcomp}, \code{prod},
  \code{prop.table}, \code{proportions}, \code{qr}, \code{qr.solve}, \code{quantile}, \code{range},
  \code{rank}, \code{rbind}, \code{Re}, \code{rep}, \code{rep_len}, \code{replicate},
  \code{return}, \code{rev}, \code{rle}, \code{round}, \code{row}, \code{rowMeans},
  \code{rownames}, \code{rowsum}, \code{rowSums}, \code{sample}, \code{sample.int}, \code{sapply},
  \code{scale}, \code{sd}, \code{seq}, \code{seq_along}, \code{seq_len}, \code{setdiff},
  \code{sign}, \code{signif}, \code{sin}, \code{sinh}, \code{sinpi}, \code{solve}, \code{sort},
  \code{sqrt}, \code{stop}, \code{stopifnot}, \code{sum}, \code{summary}, \code{svd}, \code{sweep},
  \code{switch}, \code{t}, \code{t.test}, \code{table}, \code{tabulate}, \code{tail}, \code{tan},
  \code{tanh}, \code{tanpi}, \code{tapply}, \code{tcrossprod}, \code{toeplitz}, \code{trigamma},
  \code{trunc}, \code{union}, \code{unique}, \code{upper.tri}, \code{vapply}, \code{var},
  \code{warning}, \code{weighted.mean}, \code{which}, \code{which.max}, \code{which.min},
  \code{wilcox.test}, \code{xor}.}
\item{Only inside a parallel loop}{\code{AIC}, \code{anova}, \code{aov}, \code{append},
  \code{approxfun}, \code{arima.sim}, \code{arrayInd}, \code{as.character}, \code{as.list},
  \code{as.matrix}, \code{BIC}, \code{binom.test}, \code{binomial}, \code{chisq.test}, \code{coef},
  \code{coefficients}, \code{colnames<-}, \code{combn}, \code{confint}, \code{data.frame},
  \code{deviance}, \code{df.residual}, \code{dhyper}, \code{diag<-}, \code{dim<-},
  \code{dimnames<-}, \code{dmultinom}, \code{do.call}, \code{endsWith}, \code{expand.grid},
  \code{Filter}, \code{fisher.test}, \code{fitted}, \code{fitted.values}, \code{force}, \code{gl},
  \code{glm}, \code{glm.fit}, \code{gpu_gradient}, \code{gpu_hessian}, \code{grep}, \code{grepl},
  \code{identical}, \code{inherits}, \code{integrate}, \code{is.character}, \code{is.data.frame},
  \code{is.list}, \code{isFALSE}, \code{isTRUE}, \code{kruskal.test}, \code{lengths},
  \code{levels}, \code{lm}, \code{lm.wfit}, \code{local}, \code{logLik}, \code{match.arg},
  \code{names<-}, \code{nobs}, \code{optim}, \code{optimise}, \code{optimize}, \code{paste},
  \code{paste0}, \code{phyper}, \code{pmax.int}, \code{pmin.int}, \code{poisson}, \code{Position},
  \code{ppoints}, \code{predict}, \code{prop.test}, \code{qr.coef}, \code{qr.fitted},
  \code{qr.resid}, \code{Reduce}, \code{rep.int}, \code{replace}, \code{resid}, \code{residuals},
  \code{rhyper}, \code{rmultinom}, \code{rownames<-}, \code{seq.int}, \code{set.seed},
  \code{setNames}, \code{shapiro.test}, \code{sigma}, \code{split}, \code{sprintf},
  \code{startsWith}, \code{subset}, \code{suppressMessages}, \code{suppressWarnings}, \code{try},
  \code{tryCatch}, \code{uniroot}, \code{unlist}, \code{unname}, \code{var.test}, \code{vcov},
  \code{vector}, \code{with}.}
\item{Only outside loops}{\code{aggregate}, \code{cmdscale}, \code{convolve}, \code{density},
  \code{mvfft}, \code{runmed}.}
\item{Of all the above, these take complex numbers}{\code{!=}, \code{\%*\%}, \code{\%o\%},
  \code{*}, \code{+}, \code{-}, \code{/}, \code{==}, \code{[}, \code{[[}, \code{^}, \code{abs},
  \code{anyNA}, \code{aperm}, \code{apply}, \code{Arg}, \code{array}, \code{as.complex},
  \code{as.vector}, \code{c}, \code{cbind}, \code{col}, \code{colMeans}, \code{colSums},
  \code{Conj}, \code{convolve}, \code{cos}, \code{cosh}, \code{crossprod}, \code{cumsum},
  \code{diff}, \code{dim}, \code{drop}, \code{exp}, \code{fft}, \code{gpu_constant},
  \code{gpu_independent}, \code{gpu_shared}, \code{head}, \code{identity}, \code{ifelse},
  \code{Im}, \code{invisible}, \code{is.complex}, \code{is.double}, \code{is.factor},
  \code{is.finite}, \code{is.function}, \code{is.infinite}, \code{is.integer}, \code{is.logical},
  \code{is.matrix}, \code{is.na}, \code{is.nan}, \code{is.null}, \code{is.numeric}, \code{isFALSE},
  \code{isTRUE}, \code{length}, \code{log}, \code{log10}, \code{log2}, \code{lower.tri},
  \code{matrix}, \code{mean}, \code{Mod}, \code{mvfft}, \code{NCOL}, \code{ncol}, \code{NROW},
  \code{nrow}, \code{outer}, \code{prod}, \code{rbind}, \code{Re}, \code{Reduce}, \code{rep},
  \code{rep_len}, \code{rev}, \code{row}, \code{rowMeans}, \code{rowSums}, \code{seq_along},
  \code{sin}, \code{sinh}, \code{sqrt}, \code{sum}, \code{sweep}, \code{t}, \code{tail},
  \code{tan}, \code{tanh}, \code{tcrossprod}, \code{unname}, \code{upper.tri}.}
}
% END function-list

Outside loops, R runs the functions under \dQuote{Only inside a parallel loop}. Those that just
rearrange data, such as \code{append} or \code{unlist}, still pass \code{strict = TRUE}.
}
\section{Complex numbers}{
The functions that take complex numbers are listed above. R runs any other.

A parallel loop can add to a complex total, as in \code{s <- s + z[i]}. R runs a loop that
multiplies such a total or appends to a complex vector, or whose complex temporary is read after the
loop.

Start a complex variable as \code{0i}, not \code{0}. A variable that starts real and turns complex
needs extra checks, since \code{sqrt(-1)} and \code{sqrt(-1 + 0i)} differ. R runs the loop if it
meets such a case.
}
\section{Differences from R}{
Integers, logic and \code{+ - * / sqrt} are exact, with R's \code{NA}, overflow and warnings, and
\code{\%\%} and \code{\%/\%} round as R does on x86. A power or a logarithm is exact if its true
result is a double, as in \code{2^k}, \code{9^0.5} or \code{log2(8)}. \code{a * b + c} is rounded
twice, as in R, except within matrix products. The answer may differ only in these ways:

\itemize{
\item The last digits of other maths functions, and of sums, which are added in another order. That
  order is fixed, so a run repeats exactly on one device. The exception is a loop's totals by group
  or of vectors. A sum or product that overflows part of the way, as
  \code{sum(c(1e308, 1e308, -1e308))} can, may be infinite in one order only.
\item Random draws follow R's distributions, but are not the numbers that R would draw.
  \code{set.seed} inside a parallel loop affects only the rest of that iteration.
\item The signs of eigenvectors and singular vectors, and so of the axes of \code{cmdscale}.
\item The error for a singular matrix ends with the number of the iteration.
\item Which of \code{NA} and \code{NaN} survives arithmetic. \code{is.na} agrees with R.
  Where one part of a complex number is \code{NA}, the other may be too.
\item You may choose less precision, with \code{precision = "single"} or an array's type. Arithmetic on
  \code{float32} stays in single precision, even in \code{x * 0.1}. Other types are converted first:
  \code{float16} and \code{bfloat16} to \code{float32}, \code{bool} to logical, 8- and 16-bit
  integers to integer, \code{uint32} to double, and \code{complex64} to \code{complex128}. 64-bit
  integers are left to R.
\item Within a loop, a value whose type depends on the data, as in \code{if (a) 1L else 0.5}, always has
  the wider type, here double. So has \code{ifelse} when its test is all \code{NA}, and an \code{NA}
  that a handler gives in place of a number.
\item Within a loop, \code{ifelse} of vectors may warn about a branch that no element picks.
\item A kernel gives each warning once, however many iterations meet it. Different warnings may come in
  another order than R's. If several iterations of large nested loops fail, you may get a later one's
  error.
\item The call that a warning or an error shows may have an argument in backticks, as in
  \code{cor(x, `x * 0`)}.
\item Inside \code{\link{gpu_graph}}, a loop's results have no names, and \code{ifelse} always has the
  wider of its two types.
}
}
\section{Long loops}{
Each iteration usually has one thread. If there are too few iterations to fill the device, each gets 32
threads, 256, or all of them, which share its work on long vectors.

A long loop runs in slices of about a tenth of a second. So Ctrl-C can stop it, and a desktop system
does not end it for freezing the display. The slices do not change results or random draws. An
interactive session shows a progress bar after \code{getOption("cudr.progress", 2)} seconds. Two
things cannot be sliced: a \code{\link{gpu_blocks}} loop, and one operation on a vector that several
threads share.
}
\section{When a kernel is compiled}{
The first call compiles. Later calls reuse the kernel, even with other values and other lengths. It is
compiled again if any of these changes:
\itemize{
\item an argument's type or number of dimensions, or a helper;
\item whether a vector has length one, or whether vectors recycle;
\item a flag such as \code{na.rm}, or the strings that a loop reads;
\item whether a vector inside an iteration is short (see above);
\item whether arithmetic on subscripts, such as \code{(j - 1) * n + i}, could overflow.
}
}
\seealso{\code{\link{gpu_explain}}, \code{\link{gpu_blocks}}, \link{gpu_array-arithmetic}}
\examples{
# One loop with a total, a best value so far and an append.
survey <- function(x) {
  total <- 0
  best <- -Inf
  at <- 0L
  large <- integer()
  for (i in seq_along(x)) {
    total <- total + x[i]
    if (x[i] > best) {
      best <- x[i]
      at <- i
    }
    if (x[i] > 2) large <- c(large, i)
  }
  list(total = total, at = at, large = large)
}
gpu_explain(survey, rnorm(200))

# The rows of a matrix are the iterations.
nearest <- gpu_function(function(d) apply(d, 1, which.min))
nearest(rbind(c(3, 1, 2), c(0, 5, 4)))
}
