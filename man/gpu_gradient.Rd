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
The derivatives are found by automatic differentiation, so there is no step size to choose. The gradient
takes two or three times the work of \code{f}, however many parameters there are. The Hessian takes
about two gradients for each parameter. A call is one kernel, and its long loops and vectors are
spread over the whole device.

R vectors are uploaded in every call. Wrap large data in \code{\link{gpu_array}} to upload them once.

You can call a gradient or a Hessian inside a parallel loop of a \code{\link{gpu_function}}, for
instance to run thousands of chains of Hamiltonian Monte Carlo at once.

Derivatives need NVRTC. The first call compiles them, which usually takes about a second, but can take
a minute for a Hessian through \code{integrate}; later sessions use the cache. They are added up in doubles, in an order that may change the last digits from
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
    If eigenvalues may be equal, as for an identity matrix, give \code{only.values = TRUE}.
}
Code that does not depend on \code{wrt} may be any R, such as \code{x <- model.matrix(~ age, data)}.
R runs it before the kernel starts. Write it at the top level of \code{f}, not inside a branch, a
loop or a helper that depends on \code{wrt}. Two things are errors in such code: reading a value
that depends on \code{wrt} through \code{get} or \code{eval}, and using \code{<<-} on a variable
that an earlier step has read. An assignment by \code{<<-} runs even if \code{f} returns before
reaching it.

These are refused where they depend on \code{wrt}: complex numbers; \code{lm.fit} and \code{qr};
the searches \code{uniroot}, \code{optimize}, \code{optim} and \code{glm.fit}; the \code{x} of a
discrete density such as \code{dpois}; and any function that only R can run, \code{print} and
\code{cat} included.
}
\section{Ties, kinks and steps}{
cudr differentiates the steps that \code{f} actually takes at the given point.
\itemize{
  \item A branch that is not taken adds nothing, even if its own derivative is \code{NaN}. That holds
    for \code{ifelse}, for elements that a subscript leaves out and for \code{na.rm}. It follows from
    one rule: a derivative of exactly 0 times anything is 0. So \code{sqrt(x^2)} has the gradient 0
    at 0.
  \item \code{abs} has the slope 0 at 0. \code{max(a, b)} with \code{a == b} has the slope 0.5 in
    each, and so have \code{min}, \code{pmax} and \code{pmin}. Within one vector the first of the
    tied elements gets it all, so \code{max(x)} at \code{c(2, 2)} has the gradient \code{c(1, 0)}.
    \code{sort} keeps ties in their order.
  \item Comparisons, \code{floor}, \code{round}, \code{sign}, \code{rank}, \code{as.integer} and
    discrete quantiles have the slope 0.
  \item \strong{Exactly where two pieces meet, the derivative is that of the piece that runs}, even if
    together they make a smooth function. At \code{e = 0},
    \code{ifelse(e > 0, e, 0) + log1p(exp(-abs(e)))} gets the slope 0, where the true one is 0.5; write
    \code{-plogis(-e, log.p = TRUE)}. So does a special case such as
    \code{if (p == 0) log(x) else (x^p - 1) / p}. Second derivatives through \code{abs} and \code{pmax}
    are affected too. An optimiser that starts at such a point may stay there, so start beside it.
  \item These also get a slope of 0 although the true one is not 0: a bisection that you write
    yourself, since it only compares; an iteration that starts at its answer, and so takes no step; and
    the position of a jump in a function given to \code{integrate}.
  \item A density has its one-sided slope at the end of its support.
  \item If \code{f} gives \code{NA} or \code{NaN}, so does every element of the derivative. Inside a
    parallel loop, some elements may still be numbers.
  \item \code{chol} reads only the upper triangle, and \code{eigen(symmetric = TRUE)} only the lower.
    If you differentiate in the matrix itself, its other triangle gets the slope 0.
}
A few slopes have no closed form: those of distribution and quantile functions in a shape or in
degrees of freedom, of Bessel functions in their order, and of \code{trigamma}. They are found by
finite differences of the sixth order, to about nine digits.
}
\section{Random draws}{
The gradient is that of one simulation, with its random numbers held fixed. So \code{rnorm(n, mu, s)}
moves as \code{mu + s * rnorm(n)} does. The same holds for the uniform, exponential, log-normal,
logistic, Cauchy and Weibull distributions, and the scale of a gamma. Any other parameter of a draw,
and the \code{prob} of \code{sample}, is refused if it depends on \code{wrt}. A comparison such as
\code{runif(1) < p} has the slope 0.

The device draws other numbers than R does from the same seed. If \code{f} calls \code{set.seed},
each call of the gradient repeats one simulation, but it may not be the simulation that \code{f}
makes in plain R. So give an optimiser the \code{fn} of \code{gpu_objective}, or make the draws once
and pass them to \code{f}.
}
\section{Memory}{
The gradient runs each loop backwards, so it must save the values that each iteration overwrites. If
\eqn{T} iterations would need over 256 MB, it saves only about \eqn{\sqrt{2T}}{sqrt(2 T)}
checkpoints and recomputes the iterations between them. A \code{while} loop has at most 256
checkpoints, and copies each vector that it changes in every iteration. So prefer \code{for} if an
iteration changes only a little of a long vector.
}
\value{
\code{gpu_gradient} and \code{gpu_hessian} give a function with the same arguments as \code{f}.

The gradient has the shape and names of the argument \code{wrt}; several arguments give a list. The
Hessian is a matrix, in the order of \code{unlist}. Each is an R value, unless \code{wrt} was an array
on the device.

\code{gpu_objective} gives a list of three such functions, for \code{\link{optim}} and
\code{\link{nlminb}}: \code{fn}, \code{gr} and \code{he}. They are the value, the gradient and the
Hessian. If the optimiser asks for the value and then the gradient at the same point, the work is
done once.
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
