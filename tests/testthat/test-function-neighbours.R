# Work that neighbouring iterations do together.

test_that("increments of either sign that meet an NA give NA", {
  skip_without_nvrtc()
  withr::local_seed(1)
  up_and_down <- function(h, up, down) {
    for (i in seq_along(up)) {
      h[up[i]] <- h[up[i]] + 1L
      h[down[i]] <- h[down[i]] - 1L
    }
    h
  }
  by_amounts <- function(h, k, v) {
    for (i in seq_along(k)) h[k[i]] <- h[k[i]] - v[i]
    h
  }
  reset_first <- function(k, v) {
    out <- integer(4)
    for (b in gpu_blocks(4)) {
      h <- integer(3)
      for (t in gpu_threads(length(k))) h[k[t]] <- h[k[t]] - v[t]
      for (t in gpu_threads(1)) out[b] <- h[b %% 3L + 1L]
    }
    out
  }
  for (n in c(600, 40000)) {
    k <- sample.int(3, n, TRUE)
    v <- sample(-9:9, n, TRUE)
    gaps <- replace(v, sample(which(k == 1), n / 20), NA)
    for (h in list(c(5L, NA, 0L), c(5L, NA, integer(2000)))) {
      expect_as_in_r(up_and_down, h, k, rev(k))
      expect_as_in_r(by_amounts, h, k, v)
      expect_as_in_r(by_amounts, h, k, gaps)
      h[3] <- -2147483600L
      expect_refusal(by_amounts, h, k, abs(gaps), message = "the integers overflow")
    }
    expect_as_in_r(reset_first, k, gaps)
  }
})

test_that("runs of increments to one element add up, whatever their lengths", {
  skip_without_nvrtc()
  withr::local_seed(1)
  totals <- function(x, g) {
    sums <- numeric(2000)
    for (i in seq_along(x)) if (x[i] != 0) sums[g[i]] <- sums[g[i]] + x[i]
    sums
  }
  g <- rep(sample.int(5, 300, TRUE) + 5L * (1:300 %/% 10L), sample(c(1:5, 31:33, 70), 300, TRUE))
  x <- as.double(sample.int(1e6, length(g)))
  expect_identical(gpu_function(totals)(x, g), totals(x, g))
  x[sample.int(length(x), 50)] <- 0
  expect_identical(gpu_function(totals)(x, g), totals(x, g))
})

test_that("a nest covers whole and partial tiles once", {
  skip_without_nvrtc()
  shifted <- function(u) {
    for (j in seq_len(ncol(u))) for (i in seq_len(nrow(u))) u[i, j] <- 2 * u[i, j] + i - j
    u
  }
  for (columns in c(2:5, 8, 39)) expect_as_in_r(shifted, matrix(0.5 + 1:(131 * columns), 131))
  expect_match(gpu_source(shifted, matrix(0.5, 131, 39)), "tile", fixed = TRUE)
})
