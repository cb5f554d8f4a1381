test_that("objects of a reset context give a clear error, and new ones are intact", {
  output <- run_new_r(c(
    "library(cudr)",
    "class_of <- function(expr) tryCatch(expr, error = function(e) class(e)[1])",
    "old <- gpu_array(1:1000); stream <- gpu_stream(); event <- gpu_event()",
    "graph <- gpu_graph(gpu_write(old, gpu_zeros(1000, 'int32')))",
    "cuDevicePrimaryCtxReset(0)",
    "new <- gpu_array(1001:2000)",
    "classes <- c(class_of(old[]), class_of(gpu_sync(stream)), class_of(gpu_sync(event)),",
    "  class_of(graph()), class_of(gpu_with_stream(stream, 1)), class_of(cuMemsetD8(old, 0, 1)))",
    "stopifnot(classes == 'cudr_context_error')",
    "rm(old, stream, event, graph); invisible(gc())",
    "more <- gpu_array(2001:3000)",
    "stopifnot(identical(new[], 1001:2000), identical(more[], 2001:3000))"
  ))
  expect_identical(output, structure(character(), status = 0L))
})

test_that("a binding asks again about a context that an earlier one found alive", {
  result <- in_new_r({
    x <- gpu_array(1:4)
    cuMemcpyDtoD(x, x, 4)
    cuDevicePrimaryCtxReset(0)
    tryCatch(cuMemcpyDtoD(x, x, 4), error = function(e) class(e)[1])
  })
  expect_identical(result, "cudr_context_error")
})

test_that("another library's context is left current, and both go on working", {
  result <- in_new_r({
    x <- gpu_array(c(1, 2, 3))
    other <- cuCtxCreate(dev = 0)
    theirs <- cuMemAlloc(4)
    id <- cuCtxGetId(other)
    y <- gpu_array(x)
    cuMemsetD8(theirs, 7, 4)
    list(y[], cuMemcpyDtoH(theirs, 4), id == cuCtxGetId(cuCtxGetCurrent()))
  })
  expect_identical(result, list(c(1, 2, 3), as.raw(rep(7, 4)), TRUE))
})

test_that("a binding that finds no context gets the primary one", {
  result <- in_new_r({
    memory <- cuMemAlloc(8)
    cuCtxGetId(cuCtxGetCurrent()) == cuCtxGetId(cuDevicePrimaryCtxRetain(0))
  })
  expect_true(result)
})

test_that("forks work before first use; after it they fail clearly and free nothing", {
  skip_on_os("windows")
  result <- in_new_r({
    before <- parallel::mclapply(1:2, function(i) gpu_array(i)[], mc.cores = 2)
    x <- gpu_array(c(4, 5))
    after <- parallel::mclapply(1:2, mc.cores = 2, function(i) {
      error <- tryCatch(if (i == 1) x[] else gpu_zeros(1, "int32"), error = identity)
      x <<- NULL
      gc()
      error
    })
    list(before = before, after = after, x = x[])
  })
  expect_identical(result$before, list(1L, 2L))
  for (error in result$after) {
    expect_s3_class(error, "cudr_fork_error")
    expect_match(conditionMessage(error), "fork.*makeCluster")
  }
  expect_identical(result$x, c(4, 5))
})

test_that("after a sticky fault every call names the likely kernel and says to restart", {
  skip_on_gpu()
  skip_without_nvrtc()
  messages <- in_new_r(env = c(CUDR_CPU_CHECK = "sticky"), {
    mod <- gpu_compile("
      __global__ void innocent(int *x) { x[0] = 1; }
      __global__ void culprit(int *x) { x[100000] = 1; }")
    x <- gpu_zeros(1, "int32")
    mod$innocent(x, .threads = 1)
    gpu_sync()
    mod$culprit(x, .threads = 1)
    message_of <- function(expr) tryCatch(expr, cuda_error = conditionMessage)
    c(message_of(gpu_sync()), message_of(x[]), message_of(gpu_zeros(1, "int32")),
      message_of(cuMemAlloc(1)))
  })
  expect_match(messages, "restart R.*likely cause is kernel `culprit`")
})
