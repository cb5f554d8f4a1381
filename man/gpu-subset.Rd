\name{gpu-subset}
\alias{gpu-subset}
\title{The R That Runs on the GPU}
\description{
A function from \code{\link{gpu_function}} gives what plain R gives, or an error. This page says what
runs on the device, what is refused, and where the two may differ.
}
\section{Outside loops}{
Any R may be written. A chain of elementwise functions becomes one kernel, even across statements,
and makes no temporary; so does a chain that ends in a summary. Your own helpers are followed.
Arithmetic on single numbers, and calls that are not listed below (\code{solve}, \code{cat},
\code{lapply}, \code{tryCatch}), are evaluated by R, which downloads only the variables that it
reads. \code{while} and \code{repeat} run on the host.
}
\section{Parallel loops}{
\code{for}, \code{sapply}, \code{vapply} and \code{replicate} are parallel loops. A nest of up to
three \code{for} loops with nothing between them becomes one grid. Each variable that a loop assigns
must be one of these:

\tabular{ll}{
\strong{Kind} \tab \strong{Written as} \cr
Private \tab Assigned in each iteration before it is read. A number keeps its last value \cr
Disjoint write \tab \code{y[i] <-}, \code{m[, j] <-}, \code{y[(j - 1) * n + i] <-} \cr
Increment \tab \code{y[k[i]] <- y[k[i]] + v}, \code{m[, k] <- m[, k] - v}, \code{g <- g + v} \cr
Extreme \tab \code{y[k[i]] <- max(y[k[i]], v)}, and \code{min} \cr
Reduction \tab \code{s <- s + v}, and \code{-}, \code{*}, \code{min}, \code{max}, \code{&&}, \code{||} \cr
Best value \tab \code{if (v > best) \{ best <- v; at <- i \}} \cr
Append \tab \code{found <- c(found, v)}, which keeps R's order
}

Anything else carries a value from one iteration to the next. A carried outer loop runs on the host,
with its data on the device, and a carried inner loop runs within a thread. A nest with nothing
parallel is refused, and the error names both accesses. Where writes are disjoint but that cannot be
proved, as in \code{y[p[i]] <- v}, promise it with \code{\link{gpu_independent}}.
}
\section{Within an iteration}{
\describe{
\item{Values}{Logical, integer and double numbers, vectors, matrices and arrays. Factors as
  subscripts, or compared with a string. Fields, as \code{d$x}, \code{p[["mu"]]} or \code{d[i, "x"]};
  only those used are uploaded. Strings as options.}
\item{Control}{\code{if}, \code{for}, \code{while}, \code{repeat}, \code{break}, \code{next},
  \code{return}, \code{switch} on a string, \code{stop}, \code{stopifnot}, and \code{warning} with a
  fixed message. \code{break} and \code{return} cannot leave the parallel loop itself.}
\item{Helpers}{With defaults, \code{missing}, \code{...}, functions as arguments, and a vector or
  \code{list} as the result. They cannot be recursive or use \code{<<-}, and which one a name
  stands for cannot depend on a branch.}
\item{Vectors}{Of any length that has a bound at the launch. Those of up to 8 elements (32 if the
  length is written in the code) live in registers, and the rest in scratch memory. A vector cannot
  grow in an inner loop.}
\item{Subscripts}{Positive, logical, empty, negative when written as \code{x[-k]}, or a name to read
  by, as in \code{m[i, "age"]}. Reading past the end gives \code{NA}.
  A subscript of zero, an \code{NA} in a matrix subscript and a write past the end
  are refused when they happen. A vector that each iteration extends with \code{out[i] <-} is grown
  first.}
}
}
\section{Functions}{
A name counts only if it still stands for R's own function.

\describe{
\item{Operators}{\code{+ - * / ^ \%\% \%/\% == != < > <= >= ! & | && || :}, \code{xor},
  \code{bitwAnd}, \code{bitwOr}, \code{bitwXor}.}
\item{Maths}{\code{abs}, \code{sign}, \code{sqrt}, \code{floor}, \code{ceiling}, \code{trunc},
  \code{round}, \code{signif}, \code{exp}, \code{expm1}, \code{log}, \code{log2}, \code{log10},
  \code{log1p}, the trigonometric and hyperbolic functions, \code{gamma}, \code{lgamma},
  \code{digamma}, \code{trigamma}, \code{factorial}, \code{lfactorial}, \code{choose},
  \code{lchoose}.}
\item{Choices and tests}{\code{ifelse}, \code{pmin}, \code{pmax}, \code{is.na}, \code{is.nan},
  \code{is.finite}, \code{is.infinite}, \code{anyNA}, \code{isTRUE}, \code{isFALSE},
  \code{as.numeric}, \code{as.integer}, \code{as.logical}, \code{as.vector}.}
\item{Summaries}{\code{sum}, \code{prod}, \code{mean}, \code{min}, \code{max}, \code{range},
  \code{any}, \code{all}, \code{which.min}, \code{which.max}.}
\item{Vectors}{\code{c}, \code{rep}, \code{rep_len}, \code{rev}, \code{seq_len}, \code{seq_along},
  \code{numeric}, \code{integer}, \code{logical}, \code{matrix}, \code{array}, \code{length},
  \code{dim}, \code{nrow}, \code{ncol}, \code{NROW}, \code{NCOL}, \code{is.null}, \code{is.matrix},
  \code{is.numeric} and their kin.}
\item{Matrices}{\code{\%*\%}, \code{crossprod}, \code{tcrossprod}, \code{t}, \code{drop},
  \code{outer}, \code{rowSums}, \code{colSums}, \code{rowMeans}, \code{colMeans}, and \code{apply} of
  a summary other than \code{range} to the rows or the columns.}
\item{Statistics}{Densities, random numbers, sorting, ranks, running totals, quantiles, variances,
  \code{findInterval}, \code{seq} and \code{cbind}: see \link{gpu-statistics}.
  Draws follow R's distributions, but not its streams.}
}
}
\section{Accuracy and other differences}{
Integers, logic and \code{+ - * / sqrt} are exact, with R's \code{NA}, overflow and warnings. Nothing
is fused into a multiply-add except within matrix products. Of the errors in a loop, that of the
earliest iteration is raised; in a nest it may be a later one.

\itemize{
\item Maths functions are those of CUDA, within a few units in the last place of R's. \code{\%\%} on
  doubles is exact, where R rounds once the quotient passes about 2000.
\item Sums in a loop are reordered, in a fixed way, so a run repeats on one device. \code{sum} and
  \code{mean} are compensated. Increments that iterations share may vary in their last bits.
\item \code{is.na} agrees with R, but which of \code{NA} and \code{NaN} survives arithmetic may not.
\item Where R's type depends on the data, as in \code{if (a) 1L else 0.5} or \code{ifelse}, the result
  has the widest of the types. A vector that a loop promotes is read as promoted from the start.
\item On whole vectors, \code{ifelse} computes both branches, and so gives the warnings of both.
  Within a loop, a helper's arguments are evaluated when it is called.
\item A reduction by \code{&&} or \code{||} evaluates its operand in every iteration, so an error
  that R would never have reached is raised.
\item Within a loop, names follow subscripts, arithmetic, \code{c} and the matrix functions. They are
  lost by \code{sort}, \code{cbind} and \code{rbind}, by a value that an inner loop carries or a
  vector that a branch picks, and inside \code{\link{gpu_graph}}. A total of vectors takes on only
  the names of a whole vector, row or column.
\item \code{float32} data is computed in single precision, also when combined with scalars.
  \code{float16} and \code{bfloat16} become \code{float32}; \code{bool} becomes logical; 8- and 16-bit
  integers become integers, and \code{uint32} doubles. 64-bit integers and complex numbers are left
  to R.
}
}
\section{When a kernel is compiled}{
Once for each combination of types, ranks and helpers. Another scalar or another length uses the same
kernel, unless it changes a case that the kernel was specialised on: a length of one, vectors that
start to recycle, a flag such as \code{na.rm}, a short vector that outgrows its registers, or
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
