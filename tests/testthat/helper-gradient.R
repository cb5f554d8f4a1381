# Compares derivatives with finite differences of plain R.

numerical_gradient <- function(f, x, ...) {
  numDeriv::grad(function(v) f(replace(x, seq_along(x), v), ...), as.vector(x))
}

# Each element is held to the tolerance by itself.
expect_near <- function(found, wanted, tolerance, label) {
  error <- abs(as.vector(found) - wanted) / (abs(wanted) + 0.01 * max(abs(wanted), 1e-4))
  expect(
    length(found) == length(wanted) && isTRUE(all(error < tolerance)),
    sprintf("%s is off at %s, by %g", label, toString(head(which(!error < tolerance))), max(error))
  )
}

expect_gradient <- function(f, x, ..., tolerance = 1e-6) {
  found <- gpu_gradient(f)(x, ...)
  expect_identical(attributes(found), attributes(x))
  expect_near(found, numerical_gradient(f, x, ...), tolerance, deparse1(body(f)))
}

# The gradient is checked first, and then differenced, since its small steps cross no kink.
expect_hessian <- function(f, x, ..., tolerance = 1e-6) {
  expect_gradient(f, x, ..., tolerance = tolerance)
  gradient <- gpu_gradient(f)
  wanted <- numDeriv::jacobian(function(v) gradient(replace(x, seq_along(x), v), ...), as.vector(x))
  expect_near(gpu_hessian(f)(x, ...), wanted, 10 * tolerance, deparse1(body(f)))
}

skip_without_gradients <- function() {
  skip_without_nvrtc()
  skip_if_not_installed("numDeriv")
}

# The sum of the calls as a function of one vector, of which each `?value` is another element.
function_of_holes <- function(calls) {
  count <- 0L
  fill <- function(code) {
    if (!is.call(code)) return(code)
    if (identical(code[[1L]], quote(`?`))) {
      at[count <<- count + 1L] <<- eval(code[[2L]])
      return(call("[[", quote(x), count))
    }
    as.call(lapply(code, fill))
  }
  at <- numeric()
  body <- Reduce(function(a, b) call("+", a, b), lapply(calls, fill))
  list(f = as.function(c(formals(function(x) NULL), body), globalenv()), at = at)
}
