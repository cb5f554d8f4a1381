# Applies `f` to arrays of the arguments and downloads the result.
on_arrays <- function(f, ...) on_host(do.call(f, lapply(list(...), gpu_array)))

expect_same_on_arrays <- function(f, ..., tolerance = NULL) {
  got <- on_arrays(f, ...)
  if (is.null(tolerance)) expect_identical(got, f(...)) else expect_equal(got, f(...), tolerance = tolerance)
}

# Values with ties, both zeros, infinities and missing values.
awkward_doubles <- function(n) {
  odd <- c(NA, NaN, Inf, -Inf, 0, -0, 5e-324, .Machine$double.xmax)
  sample(c(round(rnorm(n), 1), rnorm(n) * 10^runif(n, -30, 30), odd), n, replace = TRUE)
}

awkward_integers <- function(n) {
  top <- .Machine$integer.max
  sample(c(-5:5, NA, top, -top, as.integer(runif(n, -top, top))), n, replace = TRUE)
}
