test_that("gpu_with_stream() gives the value and visibility, and restores after an error", {
  stream <- gpu_stream()
  expect_identical(gpu_with_stream(stream, made <- 3), 3)
  expect_identical(made, 3)
  expect_invisible(gpu_with_stream(stream, invisible(1)))
  expect_error(gpu_with_stream(stream, stop("mine")), "mine")
  expect_identical(gpu_profile(gpu_zeros(1, "int32"))$stream, 0L)
  expect_error(gpu_with_stream(1, NULL), "`stream` must be a stream", class = "cudr_argument_error")
  expect_error(gpu_sync("x"), "a stream, an event or an array", class = "cudr_argument_error")
})

test_that("reads and writes on several streams are ordered", {
  mod <- stream_kernels()
  streams <- replicate(3, gpu_stream())
  x <- gpu_array(1:32)
  sums <- replicate(2, gpu_zeros(32, "int32"))
  mod$slow_add(gpu_array(rep(100L, 32)), x, 32, 1e5, .threads = 32, .stream = streams[[1]])
  mod$slow_add(x, sums[[1]], 32, 1e5, .threads = 32, .stream = streams[[2]])
  mod$slow_add(x, sums[[2]], 32, 1, .threads = 32, .stream = streams[[3]])
  mod$fill(x, 32, -1, .threads = 32, .stream = streams[[3]])
  expect_identical(sums[[2]][], 101:132)
  expect_identical(sums[[1]][], 101:132)
  expect_identical(x[], rep(-1L, 32))
})

test_that("an input dropped under a running kernel is not reused", {
  mod <- stream_kernels()
  y <- gpu_zeros(32, "int32")
  other <- gpu_stream()
  mod$slow_add(gpu_array(1:32), y, 32, 2e6, .threads = 32, .stream = gpu_stream())
  gc(full = FALSE)
  others <- gpu_with_stream(other, replicate(8, gpu_array(rep(-1L, 32))))
  expect_identical(y[], 1:32)
})

test_that("events mark a stream's progress", {
  mod <- stream_kernels()
  stream <- gpu_stream()
  y <- gpu_zeros(32, "int32")
  start <- gpu_event(stream)
  mod$slow_add(gpu_array(1:32), y, 32, 1e5, .threads = 32, .stream = stream)
  end <- gpu_event(stream)
  gpu_sync(end)
  expect_true(cuEventQuery(end))
  expect_true(cuStreamQuery(stream))
  expect_equal(gpu_elapsed(start, end), cuEventElapsedTime(start, end) / 1000)
  expect_gt(gpu_time(mod$slow_add(y, y, 32, 1e5, .threads = 32, .stream = stream)), 0)
  expect_true(cuStreamQuery(stream))
})

test_that("a saved stream prints, and explains itself when used", {
  stream <- unserialize(serialize(gpu_stream(), NULL))
  expect_output(print(stream), "gpu_stream, read from a file")
  expect_error(gpu_sync(stream), "read from a file", class = "cudr_saved_handle_error")
})

test_that("Ctrl-C ends a wait on an endless kernel, and later work runs", {
  skip_on_gpu()
  skip_without_nvrtc()
  result <- in_new_r({
    mod <- gpu_compile("__global__ void spin(volatile int *x) { while (*x == 0) {} }")
    mod$spin(gpu_zeros(1, "int32"), .threads = 1)
    system(sprintf("(sleep 0.3; kill -INT %d)", Sys.getpid()), wait = FALSE)
    outcome <- tryCatch(gpu_sync(), interrupt = function(condition) "interrupted")
    gpu_sync()
    list(outcome, gpu_array(1:3)[])
  })
  expect_identical(result, list("interrupted", 1:3))
})

test_that("what a kernel prints is captured at the wait", {
  skip_without_nvrtc()
  mod <- gpu_compile('__global__ void say(int n) { printf("n is %d, 100%%\\n", n); }')
  output <- capture.output({
    mod$say(7, .grid = 1, .block = 1)
    mod$say(8, .grid = 1, .block = 1)
    gpu_sync()
  })
  expect_identical(output, c("n is 7, 100%", "n is 8, 100%"))

  skip_if_not_installed("knitr")
  chunk <- c("```{r}", "mod$say(9, .grid = 1, .block = 1)", "gpu_sync()", "```")
  expect_match(knitr::knit(text = chunk, quiet = TRUE), "## n is 9, 100%", fixed = TRUE)
})
