# gpu_function(precision = "single").

single <- function(f) gpu_function(f, strict = TRUE, precision = "single")
precisions <- function(f, ...) unique(gpu_explain(f, ...)$kernels$precision)
x <- sin(1:300)

# The answer is R's to the digits of a float, and to no more.
expect_in_single <- function(f, ...) {
  explained <- gpu_explain(single(f), ...)
  want <- f(...)
  expect_equal(explained$value, want, tolerance = 1e-5)
  expect_false(isTRUE(all.equal(explained$value, want, tolerance = 1e-12)))
  expect_identical(setdiff(explained$kernels$precision, "none"), "single")
}

test_that("whole vectors are computed in floats", {
  design <- matrix(x, 100, dimnames = list(paste0("r", 1:100), NULL))
  expect_in_single(function(x) ifelse(x > 0, exp(x) / 3, NA), c(a = NA, x))
  expect_in_single(function(n) sqrt(seq_len(n)), 50)
  expect_in_single(function(m, b) plogis(drop(m %*% b)), design, c(0.1, 0.2, 0.3))
  expect_in_single(function(m) crossprod(m) + 1, design)
  expect_identical(precisions(function(x) x / 3, x), "double")
  expect_identical(precisions(function(k) k + 1L, 1:9), "none")
  expect_identical(precisions(single(function(x) digamma(x + 2)), x), "mixed")
  expect_output(print(gpu_explain(single(function(x) x / 3), x)), "single precision")
})

test_that("R's coefficients do not widen a float32 product, and R's data is uploaded as floats", {
  design <- gpu_array(matrix(x, 100), type = "float32")
  product <- function(m, b) m %*% b
  expect_identical(gpu_type(gpu_function(product)(design, 1:3 / 7)), "float64")
  expect_identical(gpu_type(single(product)(design, 1:3 / 7)), "float32")
  expect_identical(bytes_moved(gpu_explain(single(function(x) sum(x * x)), x), "upload"), 1200)
})

test_that("loops are computed in floats", {
  expect_in_single(function(rates) {
    sapply(rates, function(rate) {
      state <- c(1, 0)
      for (step in 1:20) state <- state + 0.05 * c(state[2], -rate * sin(state[1]))
      state
    })
  }, x)
  expect_in_single(filling(out[i] <- x[i] * i / 7), x)
})

test_that("sums are made in doubles", {
  spiked <- c(2^24, rep(1, 999))
  expect_identical(single(function(x) sum(x * 1))(spiked), sum(spiked))
  total <- single(function(x) {
    s <- 0
    for (i in seq_along(x)) s <- s + x[i] * 1
    s
  })
  expect_identical(total(spiked), sum(spiked))
})

test_that("arithmetic on counters stays exact", {
  expect_identical(single(function(n) seq_len(n) * 2 + 2^30)(9), seq_len(9) * 2 + 2^30)
  cells <- function(n) sapply(1:3, function(j) (j - 1) * n + 1:2 + 1)
  expect_identical(single(cells)(2^30), cells(2^30))
  far <- function(v, places) sapply(1:2, function(k) v[places[k] + 1])
  expect_error(single(far)(x, c(1, 2^25)), "too large for single precision")
})

test_that("draws are those of double precision, rounded", {
  draws <- function(n) list(runif(n, 1, 3), rnorm(n, 2), rexp(n, 2), replicate(n, rnorm(1)))
  explained <- withr::with_seed(1, gpu_explain(single(draws), 200))
  expect_equal(explained$value, withr::with_seed(1, gpu_function(draws)(200)), tolerance = 1e-5)
  expect_identical(unique(explained$kernels$precision), "single")
})

test_that("the precision belongs to the function, and survives saving", {
  third <- function(x) x / 3
  rounded <- single(third)
  floats <- gpu_read(gpu_array(x, type = "float32") / 3)
  expect_identical(unserialize(serialize(rounded, NULL))(x), floats)
  expect_identical(gpu_function(rounded, strict = FALSE)(x), floats)
  expect_identical(gpu_function(function(x) rounded(x))(x), floats)
  expect_identical(gpu_function(rounded, precision = "double")(x), x / 3)
  expect_identical(precisions(unserialize(serialize(single(exp), NULL)), x), "single")
  expect_output(print(rounded), "in single precision")
  expect_error(gpu_function(third, precision = "half"), "must be \"double\" or \"single\"")
})
