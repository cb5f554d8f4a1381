# Applies `f` to arrays of the arguments and downloads the result.
on_arrays <- function(f, ...) on_host(do.call(f, lapply(list(...), gpu_array)))

expect_same_on_arrays <- function(f, ..., tolerance = NULL) {
  got <- on_arrays(f, ...)
  if (is.null(tolerance)) {
    return(expect_identical(got, f(...)))
  }
  expect_equal(got, f(...), tolerance = tolerance)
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

# Runs `f` on each column of `m`, in a thread of its own.
expect_same_in_loop <- function(f, m) {
  each <- function(m) sapply(seq_len(ncol(m)), function(j) f(m[, j]))
  expect_close_to_r(each, m)
  expect_identical(gpu_explain(each, m)$steps$where, "device", label = deparse1(f))
}

# The names of the kernels that `code` launches.
kernels_of <- function(code) with(gpu_profile(code), name[kind == "kernel"])

# The p-value of a chi-squared test against a distribution's own p and q functions.
goodness_of_fit <- function(draws, family, ...) {
  quantiles <- match.fun(paste0("q", family))(c(0.001, 1:24 / 25, 0.999), ...)
  breaks <- unique(quantiles)
  expected <- diff(c(0, match.fun(paste0("p", family))(breaks, ...), 1))
  counts <- tabulate(findInterval(draws, breaks, left.open = TRUE) + 1L, length(expected))
  stopifnot(counts[expected == 0] == 0)
  chisq.test(counts[expected > 0], p = expected[expected > 0])$p.value
}
