# The slope in each row of the table. `?3` is an operand that the derivative is taken in, at 3.

expect_slopes <- function(calls, second = TRUE, tolerance = 1e-6) {
  case <- function_of_holes(calls)
  (if (second) expect_hessian else expect_gradient)(case$f, case$at, tolerance = tolerance)
}

test_that("arithmetic and maths have their first and second derivatives", {
  skip_without_gradients()
  of_one <- c(
    "exp", "expm1", "log", "log2", "log10", "log1p", "sqrt", "sin", "cos", "tan", "asin", "acos",
    "atan", "sinh", "cosh", "tanh", "asinh", "atanh", "sinpi", "cospi", "tanpi", "gamma", "lgamma",
    "factorial", "lfactorial", "digamma", "trigamma", "abs", "-", "floor", "ceiling", "trunc",
    "round", "sign", "signif", "as.integer", "as.double"
  )
  of_two <- c(
    "+", "-", "*", "/", "^", "%%", "%/%", "log", "atan2", "beta", "lbeta", "pmin", "pmax", "min",
    "max"
  )
  of_one <- lapply(setdiff(of_one, "signif"), function(name) call(name, quote(?0.37)))
  expect_slopes(c(of_one, lapply(of_two, function(name) call(name, quote(?2.3), quote(?0.7)))))
  expect_slopes(alist(
    acosh(?1.7), abs(?-2), (?1.3)^2, (?-1.3)^5, (?1.3)^-1, 2^(?0.4), tanh(?3), trigamma(?-1.4),
    choose(?7.5, 3), lchoose(?7.5, 3), round(?0.372, 2), signif(?0.372, 1),
      ifelse((?1) > 0, ?2, ?3),
    besselI(?1.5, ?0.8), besselK(?1.5, ?0.8), besselI(?2, ?1.5, TRUE), besselK(?2, ?2.5, TRUE)
  ))
})

laws <- list(
  norm = alist(?0.4, ?1.3), lnorm = alist(?0.1, ?0.8), unif = alist(?-0.2, ?1.9), exp = alist(?1.4),
  weibull = alist(?1.7, ?0.9), logis = alist(?0.2, ?0.7), cauchy = alist(?0.2, ?0.7),
  gamma = alist(?2.2, ?1.6), chisq = alist(?2.7), beta = alist(?2.2, ?1.4), t = alist(?4.5),
  f = alist(?3.5, ?6.5), pois = alist(?2.4), binom = alist(9, ?0.3), nbinom = alist(?2.5, ?0.4),
  nbinom = alist(?2.5, mu = ?3.1), geom = alist(?0.3), gamma = alist(?0.6, scale = ?1.6)
)
is_count <- names(laws) %in% c("pois", "binom", "nbinom", "geom")

calls_of_laws <- function(prefix, at, flags, kept = TRUE) {
  lapply(seq_along(laws)[kept], function(k) {
    as.call(
      c(as.name(paste0(prefix, names(laws)[k])), if (is_count[k]) 3 else at, laws[[k]], flags)
    )
  })
}

test_that("densities have theirs, in each parameter", {
  skip_without_gradients()
  expect_slopes(calls_of_laws("d", quote(?0.6), list(log = TRUE)))
  expect_slopes(calls_of_laws("d", quote(?0.6), list()), second = FALSE)
})

test_that("so have distribution functions, in their shapes too", {
  skip_without_gradients()
  expect_slopes(c(calls_of_laws("p", quote(?0.6), list()), quote(plogis(?0.3))), second = FALSE)
  far <- list(lower.tail = FALSE, log.p = TRUE)
  expect_slopes(
    c(calls_of_laws("p", quote(?0.6), far), quote(plogis(?0.3, 0, 1, FALSE, TRUE))), second = FALSE
  )
  expect_slopes(
    alist(pnorm(?-40, log.p = TRUE), pgamma(?900, ?1000, log.p = TRUE), pt(?1.2, ?5), plogis(?2))
  )
})

test_that("so have quantile functions", {
  skip_without_gradients()
  expect_slopes(calls_of_laws("q", quote(?0.3), list(), !is_count), second = FALSE)
  skip_unless_long()
  far <- list(lower.tail = FALSE, log.p = TRUE)
  expect_slopes(calls_of_laws("q", quote(?-2), far, !is_count), second = FALSE)
})

test_that("a draw moves with its parameters, while its random numbers stay", {
  skip_without_gradients()
  case <- function_of_holes(alist(
    rnorm(1, ?1, ?2), rlnorm(1, ?0.1, ?0.5), runif(1, ?-1, ?2), rexp(1, ?2), rlogis(1, ?1, ?2),
    rcauchy(1, ?1, ?2), rweibull(1, ?1.5, ?2), rgamma(1, 3, ?2), sum(rnorm(50, ?1)^2),
    Reduce(function(level, k) sin(level) + rnorm(1, 0, level^2), 1:20, ?0.4)
  ))
  model <- gpu_objective(case$f)
  value <- function(x) withr::with_seed(1, model$fn(x))
  expect_near(withr::with_seed(1, model$gr(case$at)), numDeriv::grad(value, case$at), 1e-6, "draws")
})

test_that("summaries, scans and sorts have their derivatives", {
  skip_without_gradients()
  x <- c(0.9, -0.4, 1.7, 0.3, 1.2, -1.1, 0.6, 2.1, -0.8, 1.4)
  expect_hessian(function(x) {
    w <- seq_along(x)
    sum(x^2) * mean(x) + prod(x) + max(x)^2 * min(x) + var(x) + sd(x) + cov(x, rev(x)) +
      cor(x, x^2) +
      weighted.mean(x, exp(x)) + diff(range(x))^2 +
        sum(w * (cumsum(x)^2 + cumprod(x) + cummax(x) * cummin(x)))
  }, x)
  expect_gradient(function(x) {
    w <- seq_along(x)
    sum(w * sort(x)) + sum(w * sort(x, TRUE)^2) + median(x)^2 + sum(quantile(x, c(0.1, 0.65))^3) +
      IQR(x) +
      sum(x[order(-x)] * w) + sum(diff(x)^2) + mean(x, trim = 0.2) + sum(rank(x) * x)
  }, x)
  y <- c(1, NA, 2, 3.3, NA, 4, 5, 6, 7, 8)
  expect_gradient(function(x) {
    z <- x * y
    sum(z^2, na.rm = TRUE) + mean(z, na.rm = TRUE) + max(z, na.rm = TRUE) + sd(z, na.rm = TRUE) +
      median(z, na.rm = TRUE) + sum(sort(z)^3)
  }, x)
})

test_that("gathers, scatters and groups have theirs", {
  skip_without_gradients()
  g <- c(2L, 1L, 2L, 3L, 3L, 3L, 1L, 2L, 3L, 1L)
  expect_gradient(function(x) {
    out <- numeric(3)
    out[g] <- x^2
    totals <- numeric(3)
    for (i in seq_along(g)) totals[g[i]] <- totals[g[i]] + sin(x[i])
    sum(x[g]^3) + sum(out * 1:3) + sum(totals^2) + sum(tapply(x, g, mean)^2) + sum(rowsum(x, g)^3) +
      sum(ave(x, g) * x) + sum(x[x > 0]^2) + sum(rep(x[1:2], 3) * x[-(1:4)])
  }, c(0.9, -0.4, 1.7, 0.3, 1.2, -1.1, 0.6, 2.1, -0.8, 1.4))
})

test_that("products, systems, factors and determinants have theirs", {
  skip_without_gradients()
  withr::local_seed(3)
  for (n in c(7, if (nzchar(Sys.getenv("CUDR_TEST_LONG"))) 3)) {
    a <- matrix(rnorm(n * n), n)
    w <- matrix(rnorm(n * n), n)
    expect_gradient(function(a) {
      sum(w * solve(a)) + sum(solve(a, a[, 1]^2)) + det(a) + c(determinant(a)$modulus) +
        sum(w * (a %*% t(a))) + sum(rowMeans(a)^2 * colSums(a)) + sum(outer(a[1, ], a[2, ]) * w)
    }, a)
    expect_gradient(function(a) {
      s <- crossprod(a) + diag(n)
      r <- chol(s)
      spectrum <- eigen(s, symmetric = TRUE)
      sum(w * r) + sum(backsolve(r, a) * w) + sum(forwardsolve(t(r), a[, 1])^2) +
        sum(w * chol2inv(r)) +
        sum(backsolve(r, a[, 2], transpose = TRUE)) + sum(log(spectrum$values) * seq_len(n)) +
        sum(spectrum$vectors^2 * w) + mahalanobis(a[1, ], a[2, ], s)
    }, a)
  }
  expect_hessian(function(p) {
    k <- p[1] * exp(-outer(1:6, 1:6, "-")^2 / p[2]) + diag(p[3], 6)
    sum(log(diag(chol(k)))) + sum(solve(k, 1:6))
  }, c(1.2, 3, 0.4))
  expect_equal(
    gpu_gradient(function(a) det(a))(matrix(c(1, 2, 2, 4), 2)), matrix(c(4, -2, -2, 1), 2)
  )
})
