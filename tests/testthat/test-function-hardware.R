# What the CPU device cannot show: other architectures, and sizes that only a GPU has time for.

skip_without_large_gpu <- function() {
  skip_if_not(gpu_available(), "needs a GPU")
  skip_without_nvrtc()
  skip_if(gpu_devices()$memory[1] < 70e9, "needs a larger GPU")
}

test_that("kernels compile for the oldest GPU that NVRTC knows", {
  skip_without_nvrtc()
  sources <- gpu_explain(edge_flux, runif(300), 1:300, 300:1, c(1, 2), 0.5)$kernels$source
  program <- nvrtcCreateProgram(grep("increment_real", sources, value = TRUE), "loop.cu")
  nvrtcCompileProgram(program, c(
    paste0("-arch=sm_", min(nvrtcGetSupportedArchs())),
    paste0("-I", system.file("cuda", package = "cudr"))
  ))
  expect_identical(nvrtcGetCUBIN(program)[2:4], charToRaw("ELF"))
})

test_that("arithmetic, summaries and scans pass 2^31 elements", {
  skip_without_large_gpu()
  n <- 2^31 + 1001
  x <- gpu_zeros(n, "int32")
  gpu_write(x, c(2L, 3L, 7L), at = c(5, 2^31 + 1, n))
  y <- x + 1L
  expect_identical(c(sum(y), max(y), y[n]), c(n + 12, 8, 8))
  expect_identical(gpu_function(function(v) which.max(v))(y), n)
  gpu_free(y)
  y <- cumsum(x)
  expect_identical(y[c(4, 2^31, 2^31 + 1, n)], c(0L, 2L, 5L, 12L))
  gpu_free(y)
  y <- x > 2L
  expect_identical(gpu_read(gpu_function(function(v) which(v))(y)), c(2^31 + 1, n))
  gpu_free(y)
  gpu_free(x)
})

test_that("scans and sorts agree with R when thousands of blocks run at once", {
  skip_without_large_gpu()
  withr::local_seed(1)
  x <- sample(-99:99, 2e7, replace = TRUE)
  expect_true(identical(gpu_read(cumsum(gpu_array(x))), cumsum(x)))
  expect_true(identical(gpu_read(sort(gpu_array(x))), sort(x)))
  y <- gpu_array(rnorm(2e7))
  first <- cumsum(y)
  for (run in 1:20) expect_true(all(cumsum(y) == first))
})

test_that("a warning from every thread of a full GPU is given once", {
  skip_without_large_gpu()
  x <- gpu_zeros(1e8, "float64") - 1
  roots <- function() sum(is.nan(sqrt(x)))
  expect_identical(capture_warnings(count <- roots()), "NaNs produced")
  expect_equal(count, 1e8)
})
