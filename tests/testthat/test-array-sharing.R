test_that("changing shape gives a new object over the same memory", {
  x <- gpu_array(c(a = 1, b = 2, c = 3, d = 4))
  y <- x
  dim(y) <- c(2, 2)
  rownames(y) <- c("p", "q")
  z <- unname(x)
  gpu_write(z, 0, at = 2)
  expect_identical(x[], c(a = 1, b = 0, c = 3, d = 4))
  expect_identical(y[], matrix(c(1, 0, 3, 4), 2, dimnames = list(c("p", "q"), NULL)))
  expect_null(names(z))
  expect_error(dim(y) <- c(3, 3), "do not match")
  expect_error(names(x) <- letters, "same length")
})

test_that("names changed in R afterwards do not reach the array", {
  values <- c(a = 1, b = 2)
  x <- gpu_array(values)
  names(values)[1] <- "changed"
  back <- x[]
  names(back)[2] <- "changed"
  expect_identical(names(x), c("a", "b"))
})

test_that("a view shares a range and keeps it alive", {
  x <- gpu_array(1:10)
  view <- gpu_view(gpu_view(x, 3, 8), 2, 3)
  gpu_write(view, c(0, 0))
  expect_identical(x[3:6], c(3L, 0L, 0L, 6L))
  rm(x)
  gc()
  others <- lapply(1:5, function(i) gpu_array(11:20))
  expect_identical(view[], c(0L, 0L))
  expect_identical(gpu_view(view, 3, 2)[], integer())
  expect_error(gpu_view(view, 0, 1), "`from`")
  expect_error(gpu_view(view, 1, 3), "`to`")
})

test_that("a freed array is an error under every alias, and still prints", {
  x <- gpu_array(1:4)
  view <- gpu_view(x, 1, 2)
  gpu_free(x)
  expect_null(gpu_free(x))
  expect_error(gpu_read(x), "freed")
  expect_error(view[1], "freed")
  expect_error(gpu_write(view, 1), "freed")
  expect_error(gpu_array(x), "freed")
  expect_error(gpu_address(x), "freed")
  expect_output(print(x), "freed")
  expect_output(str(list(x)), "freed")
})

test_that("a finalizer may free an array that the collector has freed already", {
  outcome <- "not run"
  finalize <- function(holder) outcome <<- tryCatch(gpu_free(holder$x), error = identity)
  local({
    reg.finalizer(environment(), finalize)
    x <- gpu_array(1:3)
    NULL
  })
  gc()
  expect_null(outcome)
})

test_that("memory can be lent and borrowed", {
  x <- gpu_array(c(1, 2, 3))
  borrowed <- gpu_wrap(gpu_address(x) + 8, 2, owner = x)
  rm(x)
  gc()
  others <- lapply(1:5, function(i) gpu_array(c(7, 8, 9)))
  expect_identical(borrowed[], c(2, 3))

  lender <- gpu_array(1:4)
  gpu_free(gpu_wrap(gpu_address(lender), 4, "int32"))
  expect_identical(lender[], 1:4)
  expect_error(gpu_wrap(gpu_address(lender) + 1, 1, "int32"), "aligned")
  expect_error(gpu_wrap(gpu_address(lender), 2^40, "int32"), "bytes")
  expect_error(gpu_wrap(lender, 5, "int32"), "bytes")
  expect_error(gpu_wrap(8, 1), "`address`")
})

test_that("arrays and the bindings' pointers stand in for each other", {
  x <- gpu_array(as.raw(1:8))
  expect_identical(cuMemcpyDtoH(gpu_view(x, 3, 8), 2), as.raw(3:4))
  expect_error(cuMemcpyDtoH(x, 9), class = "cudr_argument_error")

  pointer <- cuMemAlloc(8)
  cuMemcpyHtoD(pointer, 5:6)
  wrapped <- gpu_wrap(pointer, 2, "int32")
  expect_identical(wrapped[], 5:6)
  cuMemFree(pointer)
  expect_error(wrapped[], class = "cudr_error")
})
