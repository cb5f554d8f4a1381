test_that("a graph runs only when replayed, and sees new contents", {
  mod <- stream_kernels()
  x <- gpu_array(1:8)
  y <- gpu_zeros(8, "int32")
  graph <- gpu_graph(for (i in 1:3) mod$slow_add(x, y, 8, 0, .threads = 8))
  expect_identical(y[], integer(8))
  expect_output(print(graph), "3 operations")
  graph()
  gpu_write(x, rep(10L, 8))
  graph(.stream = gpu_stream())
  expect_identical(y[], 3L * (1:8) + 30L)
})

test_that("collection and dropped arrays do not disturb a capture or 1,000 replays", {
  mod <- stream_kernels()
  total <- gpu_zeros(8, "int32")
  garbage <- list(gpu_zeros(8, "int32"), gpu_zeros(8, "int32", memory = "pinned"), gpu_stream())
  graph <- gpu_graph({
    step <- gpu_array(1:8)
    scratch <- gpu_zeros(8, "int32")
    mod$slow_add(step, scratch, 8, 0, .threads = 8)
    mod$slow_add(scratch, step, 8, 0, .threads = 8)
    gpu_free(scratch)
    rm(garbage)
    gc()
    mod$slow_add(step, total, 8, 0, .threads = 8)
  })
  rm(step, scratch, mod)
  gc()
  others <- replicate(8, gpu_array(rep(-1L, 8)))
  before <- gpu_memory()[c("used", "allocations")]
  for (i in 1:1000) graph()
  expect_identical(total[], 2000L * (1:8))
  expect_identical(gpu_memory()[c("used", "allocations")], before)
  rm(graph)
  gc()
  expect_lte(gpu_memory()$allocations, before$allocations - 2)
})

test_that("what cannot be recorded is a clear error, and the device stays usable", {
  x <- gpu_array(1:3)
  stream <- gpu_stream()
  inner <- gpu_graph(gpu_write(x, 4:6))
  refused <- alist(
    x[], gpu_read(x), gpu_sync(), gpu_sync(x), gpu_event(), gpu_time(NULL), gpu_graph(NULL),
    gpu_with_stream(stream, NULL), inner()
  )
  for (call in refused) {
    expect_error(gpu_graph(eval(call)), "inside gpu_graph", class = "cudr_capture_error")
  }
  expect_error(gpu_graph(c(gpu_write(x, 7:9), stop("mine"))), "mine")
  expect_identical(x[], 1:3)
  inner()
  expect_identical(x[], 4:6)
})
