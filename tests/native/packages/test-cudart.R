library(cudart)

test_that("the runtime reports its version", {
  expect_identical(cudaRuntimeGetVersion() %/% 1000L, 13L)
  expect_identical(cudaGetErrorName(2), "cudaErrorMemoryAllocation")
})

test_that("without a driver, a routine raises a classed error", {
  skip_if(cudaDriverGetVersion() > 0L, "there is a driver")
  error <- expect_error(cudaMalloc(8), class = "cudaErrorInsufficientDriver")
  expect_s3_class(error, "cuda_error")
  expect_identical(cudaGetLastError(), "cudaErrorInsufficientDriver")
})

test_that("at least 90% of the routines are bound", {
  routines <- readLines(system.file("bindings", "cudart.tsv", package = "cudart"))[-1]
  expect_lte(mean(grepl("not bound", routines, fixed = TRUE)), 0.1)
})
