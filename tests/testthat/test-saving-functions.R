test_that("compiled functions saved by version 0.1.0 run, in an R that has not attached cudr", {
  skip_without_nvrtc()
  path <- normalizePath(test_path("fixtures", "function-v1.rds"))
  output <- run_new_r(c(
    sprintf("saved <- readRDS(%s)", deparse(path)),
    "stopifnot(identical(saved$loop(c(1, 2, 3)), 2 * c(1, 2, 3) + 10 + 1))",
    "stopifnot(all.equal(saved$standard(c(-1, 2)), plogis(c(-1, 2))))"
  ))
  expect_identical(output, structure(character(), status = 0L))
})

test_that("copies of markers and of R's functions keep their meaning", {
  skip_without_nvrtc()
  copy <- function(f) unserialize(serialize(f, NULL))
  promise <- copy(gpu_independent)
  density <- copy(dnorm)
  scatter <- function(x, p) {
    out <- numeric(length(x))
    for (i in promise(seq_along(x))) out[p[i]] <- density(x[i])
    out
  }
  expect_equal(gpu_function(scatter)(c(0, 1, 2), 3:1), dnorm(c(2, 1, 0)))
})
