# For a package that was generated from another release's cuda.h.
source("../../testthat/helper-bindings.R", local = TRUE)
library(driver)

test_that("the package launches a kernel and runs a callback", {
  x <- device_copy_of(float_bytes(1:4))
  y <- device_copy_of(float_bytes(rep(1, 4)))
  ran <- FALSE
  cuLaunchKernel(bare_saxpy(), 1, 1, 1, 4, 1, 1, 0, NULL, list(4L, float_bytes(2), x, y))
  cuLaunchHostFunc(NULL, function() ran <<- TRUE)
  cuCtxSynchronize()
  expect_identical(readBin(cuMemcpyDtoH(y, 16), "double", 4, size = 4), c(3, 5, 7, 9))
  expect_true(ran)
  expect_error(cuMemAlloc(2^60), class = "CUDA_ERROR_OUT_OF_MEMORY")
})
