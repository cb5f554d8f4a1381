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
