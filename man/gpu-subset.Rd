\name{gpu-subset}
\alias{gpu-subset}
\title{The R That Runs on the GPU}
\description{
A function from \code{\link{gpu_function}} may contain any R. This page says what runs on the
device, and where the answer may differ from plain R's.
}
\section{Outside loops}{
A chain of elementwise functions becomes one kernel, even across statements, and makes no temporary;
so does a chain that ends in a summary. Slices such as \code{x[-1]} and \code{A[i - 1, i]}, assignments
to a slice, a mask or \code{diag}, and \code{t}, \code{outer}, \code{sweep} and \code{aperm} join such a
chain. Several summaries share one pass over their data, and their results stay on the device until R
needs one.

Your own helpers are followed, and so is the code inside
\code{tryCatch}, \code{suppressWarnings}, \code{with}, \code{subset} and \code{transform}.

R does the rest: arithmetic on single numbers and small vectors, anything with a class, and functions
that are not listed below. It downloads only the variables that it reads. R also evaluates the
arguments of such a function, as in \code{lm(y ~ log(x))}, except for a few that only want values,
such as \code{cat}, \code{print} and \code{data.frame}. To keep an argument's work on the
device, assign it to a variable first.

Margins, \code{cor} and \code{scale} take a data frame of numbers, and summaries take the result of
\code{dist} or \code{filter}. R picks and joins the rows of data frames, picks and compares
strings, and calls \code{merge}, \code{droplevels}, \code{relevel}, \code{ts}, \code{data.matrix}, and
\code{model.matrix} or \code{model.frame} of a sum of variables. Those steps do no arithmetic, so \code{strict} allows them.

A function that you hand to \code{optim}, \code{nlminb}, \code{nlm}, \code{optimize},
\code{uniroot}, \code{integrate} or \code{Reduce} is followed too. R takes the steps, the device
does the function's work, and its data is uploaded once.
}
\section{Serial loops}{
A loop whose steps work on whole vectors queues their kernels, and does not wait for them. It waits
at a step that gives R a value, as \code{if (sum(x) > 1)} does, or that needs the length of
\code{x[mask]}. Summaries of \code{x[mask]} do not need that, and nor does
\code{x[mask] <- f(x[mask])}.

The first error is still R's, and comes before anything that a later step prints or assigns outside the
function. Handlers get each step's warnings in order. With no handler, a warning that many steps give
may be shown only once, and a later step's may be shown beside the error.

Most of a \code{for} loop of 100 steps or more is replayed as a CUDA graph, which spares R's time on
each step. That needs steps that are all alike: they do not use the loop's variable or a counter, wait,
print or draw, and they work on a few megabytes at most. \code{\link{gpu_explain}} says when it happened.
}
\section{Parallel loops}{
\code{for}, \code{sapply}, \code{vapply}, \code{replicate}, \code{lapply}, \code{apply},
\code{mapply}, \code{Map} and functions from \code{Vectorize} are parallel loops. All but \code{for}
can also run over strings, a factor, or a list whose elements are alike, such as the result of
\code{split}. Their results may differ in length, or be strings, lists or data frames. Results that are alike and are
simplified stay on the device; the rest are downloaded.

A nest of up to three \code{for} loops with nothing between them becomes one grid. Each variable
that a loop assigns must be one of these:

\tabular{ll}{
\strong{Kind} \tab \strong{Written as} \cr
Private \tab Assigned in each iteration before it is read. A number keeps its last value \cr
Disjoint write \tab \code{y[i] <-}, \code{m[, j] <-}, \code{y[(j - 1) * n + i] <-} \cr
Increment \tab \code{y[k[i]] <- y[k[i]] + v}, \code{m[, k] <- m[, k] - v}, \code{g <- g + v} \cr
Extreme \tab \code{y[k[i]] <- max(y[k[i]], v)}, and \code{min} \cr
Reduction \tab \code{s <- s + v}, and \code{-}, \code{*}, \code{min}, \code{max}, \code{&&}, \code{||} \cr
Best value \tab \code{if (v > best) \{ best <- v; at <- i \}} \cr
Append \tab \code{found <- c(found, v)}, which keeps R's order \cr
Collected \tab \code{results[[i]] <- v}, \code{d$y[i] <- v}, \code{rows <- rbind(rows, v)}; R assigns
  these after the loop, so no iteration can read them
}

The function that \code{sapply} or its kin call may do the same by \code{<<-}, to a variable of the
function around it, apart from keeping a best value.

Anything else carries a value from one iteration to the next. Inside a parallel loop, such a loop runs
within a thread. Otherwise R runs it, as it does \code{while} and \code{repeat}, and the vectors and
loops in its body still go to the device. R also runs a loop whose private vector is read afterwards.

Where writes are disjoint but that cannot be proved, as in \code{y[p[i]] <- v}, promise it with
\code{\link{gpu_independent}}.
}
\section{Within an iteration}{
\describe{
\item{Values}{Logical, integer and double numbers, vectors, matrices and arrays, with their names.
  Factors. \code{NULL} on some paths.}
\item{Lists and data frames}{Fields, rows and columns can be read, and those of the iteration's own
  list or data frame assigned. Only the columns that are used are uploaded. Also \code{list},
  \code{data.frame}, \code{unlist}, \code{as.list}, \code{as.matrix}, \code{lengths},
  \code{do.call}, \code{with}, \code{subset} and \code{local}.}
\item{Strings}{They can be picked, joined by \code{c}, compared for equality, matched, and used as
  names or subscripts. R makes those of \code{paste}, \code{paste0} and \code{sprintf}: one that
  differs between iterations can only be a result. The arguments of \code{gl}, \code{combn} and
  \code{expand.grid} must be the same in all iterations.}
\item{Control}{\code{if}, \code{for}, \code{while}, \code{repeat}, \code{break}, \code{next},
  \code{return}, \code{switch}, \code{match.arg}, \code{stop}, \code{stopifnot}, and \code{warning}
  with a fixed message. Also \code{sapply} and its kin, \code{Reduce}, \code{Filter} and
  \code{Position}. \code{break} and \code{return} cannot leave the parallel loop itself.}
\item{Handlers}{\code{tryCatch} with an \code{error} handler that does not read the error,
  \code{try(silent = TRUE)} and \code{suppressWarnings}. With a \code{warning} handler, R runs the
  loop again if an iteration warns.}
\item{Helpers}{With defaults, \code{missing}, \code{...}, functions as arguments, and a vector or
  \code{list} as the result. They cannot be recursive or use \code{<<-}, and which one a name
  stands for cannot depend on a branch.}
\item{Vectors}{Those of up to 8 elements (32 if the length is written in the code) live in
  registers, and the rest in scratch memory. One can grow, as by \code{path <- c(path, x)}, to two
  million elements. The kernel starts again with more room when it runs out, so a vector that is made
  at its full length is quicker.}
\item{Subscripts}{Positive, logical, empty, negative when written as \code{x[-k]}, or names, as
  in \code{m[i, "age"]}. Reading past the end gives \code{NA}.
  A kernel cannot follow a subscript of zero, an \code{NA} in a matrix subscript or a write past
  the end; R then runs the loop. A vector that each iteration extends with \code{out[i] <-} is grown
  first.}
}
}
\section{Functions}{
These functions run on the device. \link{gpu-statistics} gives the limits on their arguments, such as
that distributions take no \code{ncp}. If you redefine one of them, or give it a method for plain vectors or
matrices, cudr uses your version, as R does.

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
  \code{dimnames<-}, \code{dmultinom}, \code{do.call}, \code{expand.grid}, \code{Filter},
  \code{fisher.test}, \code{fitted}, \code{fitted.values}, \code{force}, \code{gl}, \code{glm},
  \code{glm.fit}, \code{gpu_gradient}, \code{gpu_hessian}, \code{identical}, \code{inherits},
  \code{integrate}, \code{is.character}, \code{is.data.frame}, \code{is.list}, \code{isFALSE},
  \code{isTRUE}, \code{kruskal.test}, \code{lengths}, \code{levels}, \code{lm}, \code{lm.wfit},
  \code{local}, \code{logLik}, \code{match.arg}, \code{names<-}, \code{nobs}, \code{optim},
  \code{optimise}, \code{optimize}, \code{paste}, \code{paste0}, \code{phyper}, \code{pmax.int},
  \code{pmin.int}, \code{poisson}, \code{Position}, \code{ppoints}, \code{predict},
  \code{prop.test}, \code{qr.coef}, \code{qr.fitted}, \code{qr.resid}, \code{Reduce},
  \code{rep.int}, \code{replace}, \code{resid}, \code{residuals}, \code{rhyper}, \code{rmultinom},
  \code{rownames<-}, \code{seq.int}, \code{set.seed}, \code{setNames}, \code{shapiro.test},
  \code{sigma}, \code{split}, \code{sprintf}, \code{subset}, \code{suppressMessages},
  \code{suppressWarnings}, \code{try}, \code{tryCatch}, \code{uniroot}, \code{unlist},
  \code{unname}, \code{var.test}, \code{vcov}, \code{vector}, \code{with}.}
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
}
\section{Complex numbers}{
A parallel loop can add to a complex total, but cannot multiply or append to one, or leave a complex
variable of its own to be read afterwards. A variable may start as \code{0} and turn complex. R takes
the loop if real arithmetic would then have given something else, as in \code{sqrt(-1)}. Starting from
\code{0i} saves those checks.
}
\section{Differences from R}{
Integers, logic and \code{+ - * / sqrt} are exact, with R's \code{NA}, overflow and warnings, and
\code{\%\%} and \code{\%/\%} round as R does on x86. A power or a logarithm is exact if its true result is a double, as in \code{2^k},
\code{9^0.5} or \code{log2(8)}. Nothing is fused into a multiply-add except within matrix products.
The answer may differ only in these ways:

\itemize{
\item The last digits of other maths functions, and of sums, which are added in another order. That
  order is fixed, so a run repeats on one device, except for increments that iterations share.
  A sum or a product that passes the range of doubles on the way may do so in one order only.
\item Random draws follow R's distributions, but are not the numbers that R would draw.
  \code{set.seed} within an iteration governs only the rest of that iteration.
\item The signs of eigenvectors and singular vectors, and so of the axes of \code{cmdscale}.
\item The error for a singular matrix ends with the number of the iteration.
\item Which of \code{NA} and \code{NaN} survives arithmetic. \code{is.na} agrees with R.
  Where one part of a complex number is \code{NA}, the other may be too.
\item The precision that you chose, in \code{\link{gpu_function}} or by a narrow type.
  \code{float32} data is computed in single
  precision, also when combined with scalars. \code{float16} and \code{bfloat16} become
  \code{float32}; \code{bool} becomes logical; 8- and 16-bit integers become integers, and
  \code{uint32} doubles; \code{complex64} becomes \code{complex128}. 64-bit integers are left to R.
\item Within a loop, a value whose type depends on the data, as in \code{if (a) 1L else 0.5}, has
  the wider type. So has \code{ifelse} of a test that is all \code{NA}.
\item Within a loop, \code{ifelse} of vectors may warn about a branch that no element picks.
\item A kernel gives each warning once, however many iterations meet it, and different ones in a fixed
  order. Of the errors in a long nest of loops, it may raise a later one than R would.
\item The call that a warning or an error shows may have an argument in backticks, as in
  \code{cor(x, `x * 0`)}.
\item \code{\link{gpu_graph}} cannot wait for the device. Inside it, a loop drops names, and
  \code{ifelse} has the wider of its two types.
}
}
\section{Few iterations, and long ones}{
An iteration usually has one thread. If there are too few iterations to fill the device, each gets 32
threads, 256, or all of them, and they share its work on long vectors.

A loop that may run long is launched in slices of about a tenth of a second. So it does not trip a
desktop's watchdog, Ctrl-C stops it, and its results and draws do not depend on the slices. An interactive
session shows a progress bar after \code{getOption("cudr.progress", 2)} seconds. A
\code{\link{gpu_blocks}} loop is not sliced, and nor is one pass of several threads over a vector.
}
\section{When a kernel is compiled}{
Once for each combination of types, ranks and helpers. Another scalar or another length uses the same
kernel, unless it changes a case that the kernel was specialised on: a length of one, vectors that
start to recycle, a flag such as \code{na.rm}, a short vector that outgrows its registers, the
strings that a loop reads, or
arithmetic on subscripts that could now leave its range.
}
\seealso{\code{\link{gpu_explain}}, \code{\link{gpu_blocks}}, \link{gpu_array-arithmetic}}
\examples{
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
}
