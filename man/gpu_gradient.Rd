\name{gpu_gradient}
\alias{gpu_gradient}
\alias{gpu_hessian}
\alias{gpu_objective}
\alias{print.gpu_derivative}
\title{Derivatives of an R Function}
\description{
Makes the gradient or the Hessian of a plain R function that gives one number. They are computed on
the device, through loops, branches and assignments, with nothing to rewrite. A step that has no
derivative is an error that names it.
}
\usage{
gpu_gradient(f, wrt = 1)
gpu_hessian(f, wrt = 1)
gpu_objective(f, wrt = 1)
\method{print}{gpu_derivative}(x, ...)
}
\arguments{
  \item{f}{A function written in R, which gives one number.}
  \item{wrt}{The arguments to differentiate in, by position or by name. Each may be a numeric vector,
    matrix or array, or a list of those. \code{gpu_objective} takes only one.}
  \item{x}{A result of \code{gpu_gradient} or \code{gpu_hessian}.}
  \item{...}{Passed to \code{print}.}
}
\details{
A call is one kernel, whose long loops and vectors the whole device shares. The gradient costs two or
three times the value, however many numbers \code{wrt} has. The Hessian costs about two gradients for
each of them.

R vectors are uploaded in every call. Wrap large data in \code{\link{gpu_array}} to upload them once.

Within a parallel loop of a \code{\link{gpu_function}}, a gradient or a Hessian is a helper like any
other. So thousands of chains of Hamiltonian Monte Carlo are one kernel.

Derivatives need NVRTC. They are added up in doubles, in an order that may change the last digits from
call to call. Factorizations do not use cuSOLVER here, and suit up to some hundreds of rows.
}
\section{What can be differentiated}{
All that depends on \code{wrt} must be code that an iteration of a parallel loop can run: see
\link{gpu-subset} and \link{gpu-statistics}. That includes \code{for}, \code{while}, \code{break},
\code{sapply}, helpers, assignment to elements, and these:
\itemize{
  \item Arithmetic, maths functions, and the \code{d}, \code{p} and \code{q} functions of the
    distributions, in their shape parameters too.
  \item Summaries, running totals, \code{sort}, \code{median}, \code{quantile} and groups.
  \item Matrix products, \code{solve}, \code{chol}, \code{chol2inv}, \code{backsolve},
    \code{forwardsolve} and determinants. Symmetric \code{eigen} has a gradient but no Hessian.
}
Other code may be any R, such as \code{model.matrix(~ age, data)}. R runs it first, provided that it
is a statement of \code{f} itself or a part of one, and not within a branch, a loop or a helper that
depends on \code{wrt}. It is an error if such code reads a value that depends on \code{wrt} by
\code{get} or \code{eval}, or changes by \code{<<-} a variable that an earlier step has read. Such an
assignment runs even if it follows a \code{return} that is taken.

These are refused where they depend on \code{wrt}: complex numbers; \code{lm.fit} and \code{qr};
the searches \code{uniroot}, \code{optimize}, \code{optim} and \code{glm.fit}; the count of a
discrete density; and any function that only R can run, \code{print} and \code{cat} included.
}
\section{Ties, kinks and steps}{
The derivative is that of the steps that ran.
\itemize{
  \item A branch that is not taken adds nothing, even if its own derivative is \code{NaN}. That holds
    for \code{ifelse}, for elements that a subscript leaves out and for \code{na.rm}. It follows from
    one rule: a derivative of exactly 0 times anything is 0. So \code{sqrt(x^2)} has the gradient 0
    at 0.
  \item \code{abs} has the slope 0 at 0. Two equal operands of \code{max}, \code{min}, \code{pmax} or
    \code{pmin} share the slope evenly. Of equal elements in one vector, the first is the extreme, and
    \code{sort} keeps their order.
  \item Comparisons, \code{floor}, \code{round}, \code{sign}, \code{rank}, \code{as.integer} and
    discrete quantiles have the slope 0. So has a search by halving that you write yourself, a loop
    that starts at its answer, and the place of a jump in a function given to \code{integrate}.
  \item A density has its one-sided slope at the end of its support.
  \item Where the value is \code{NA} or \code{NaN}, so is the whole result, outside a parallel loop.
  \item \code{chol} reads only the upper triangle, and \code{eigen(symmetric = TRUE)} only the lower.
    The other triangle of a matrix that is itself \code{wrt} gets 0.
}
A few slopes have no closed form: those of distribution and quantile functions in a shape or in
degrees of freedom, of Bessel functions in their order, and of \code{trigamma}. They are found by
differences of the sixth order, to about nine digits.
}
\section{Random draws}{
The gradient is that of one simulation, with its random numbers held fixed. So \code{rnorm(n, mu, s)}
moves as \code{mu + s * rnorm(n)} does. The same holds for the uniform, exponential, log-normal,
logistic, Cauchy and Weibull distributions, and the scale of a gamma. Any other parameter of a draw,
and the \code{prob} of \code{sample}, is refused if it depends on \code{wrt}. A comparison such as
\code{runif(1) < p} has the slope 0.

The device's random streams are not R's. If \code{f} calls \code{set.seed}, every call makes the same
simulation, but a plain call of \code{f} may make another. So give an optimiser the \code{fn} of
\code{gpu_objective}, or make the draws once and pass them to \code{f}.
}
\section{Memory}{
To go back through a loop, the device keeps the variables that each turn overwrites. If those of
\eqn{T} turns would take over 256 MB in all threads together, it keeps about \eqn{\sqrt{2T}}{sqrt(2 T)} sets of them, and
runs the turns between again. A \code{while} loop keeps at most 256 sets. Each turn of one then copies
the vectors that it changes, so prefer \code{for} where a turn changes little of a long vector.
}
\value{
\code{gpu_gradient} and \code{gpu_hessian} give a function with the formals of \code{f}.

The gradient has the shape and names of the argument \code{wrt}; several arguments give a list. The
Hessian is a matrix, in the order of \code{unlist}. Each is an R value, unless \code{wrt} was an array
on the device.

\code{gpu_objective} gives a list of three such functions, for \code{\link{optim}} and
\code{\link{nlminb}}: \code{fn}, \code{gr} and \code{he}. When one of those asks for the gradient
where it has just asked for the value, nothing is computed again.
}
\seealso{\code{vignette("fitting", package = "cudr")}}
\examples{
if (gpu_can_compile()) {
  deviance <- function(beta, x, y) -sum(dbinom(y, 1, plogis(x \%*\% beta), log = TRUE))
  x <- model.matrix(~ wt, mtcars)
  print(gpu_gradient(deviance)(c(intercept = 0, wt = 0), x, mtcars$am))

  model <- gpu_objective(deviance)
  fit <- nlminb(c(0, 0), model$fn, model$gr, model$he, x = x, y = mtcars$am)
  cbind(estimate = fit$par, error = sqrt(diag(solve(model$he(fit$par, x, mtcars$am)))))
}
}
