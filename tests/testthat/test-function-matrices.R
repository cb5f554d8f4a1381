# Matrices and arrays, and functions that are passed to their functions.

test_that("a function named by a string is the one that the call itself would find", {
  u <- runif(125)
  gaps <- function(u) outer(u, u, "-")
  larger <- function(u) exp(-abs(outer(u, u, "pmax")))
  own <- function(u, shift) {
    join <- function(a, b) a + shift * b
    first <- outer(u, u, "join")
    shift <- 0
    first
  }
  masked <- function(u) {
    `+` <- function(a, b) a * b
    outer(u, u, "+")
  }
  expect_on_device(gaps(u), larger(u), own(u, 3) * 2, masked(u) + 1)
  expect_identical(gpu_explain(function(u) sum(gaps(u)^2), u)$kernels$times, 1)
})

test_that("the margins of an array of three or more dimensions are R's", {
  a <- array(replace(rnorm(6000), c(7, 4000), NA), c(5, 6, 10, 20))
  named <- a
  dimnames(named) <- list(p = letters[1:5], q = NULL, r = NULL, s = LETTERS[1:20])
  for (x in list(a, named, a > 0)) {
    expect_on_device(
      rowSums(x), rowMeans(x, na.rm = TRUE, dims = 2), colSums(x), colMeans(x, dims = 3),
      rowSums(x, dims = 3), colSums(x, TRUE, 2)
    )
  }
  expect_rs_answer(rowSums(a, dims = 4), colSums(a, dims = 0))
})

test_that("tail() numbers the rows of a matrix as R does", {
  m <- matrix(rnorm(10010), 1001, dimnames = list(NULL, letters[1:10]))
  expect_on_device(tail(m * 2), tail(unname(m) * 2, 3), tail(m * 2, -995), tail(m * 2, 2000))
  small <- m[1:4, 1:2]
  expect_rs_answer(tail(m * 2, 0), lapply(1:2, function(i) tail(small * i, 2)))
  expect_on_device(
    lapply(1:2, function(i) unname(tail(small * i, 2))),
    sapply(1:2, function(i) sum(tail(small * i, 2)))
  )
})

test_that("the result of Vectorize() can be called at once", {
  x <- rnorm(5000)
  expect_on_device(Vectorize(function(a, b) max(a, b))(x, rev(x)))
})
