test_that("transfers on different streams are ordered for the user", {
  first <- gpu_stream()
  second <- gpu_stream()
  x <- gpu_with_stream(first, gpu_array(seq_len(2e6), "float32"))
  y <- gpu_with_stream(second, gpu_array(x, "float64"))
  gpu_with_stream(first, gpu_write(x, 0))
  expect_true(identical(gpu_read(y), as.double(seq_len(2e6))))
  expect_identical(gpu_with_stream(second, x[2e6]), 0)
})

test_that("many small uploads do not overwrite each other's buffers", {
  arrays <- lapply(1:200, function(i) gpu_array(i + 0:999))
  expect_identical(lapply(arrays, gpu_read), lapply(1:200, function(i) i + 0:999))
})

test_that("a graph replays uploads, fills, casts and writes", {
  source <- gpu_array(1:4)
  out <- gpu_zeros(8)
  replay <- gpu_graph({
    made <- gpu_array(c(5, 6))
    blank <- gpu_zeros(2)
    gpu_write(out, source, at = 1)
    gpu_write(out, made, at = c(8, 5))
    gpu_write(out, 9, at = 6:7)
  })
  expect_identical(out[], numeric(8))
  for (round in 1:3) {
    gpu_write(source, round * 1:4)
    for (array in list(made, blank, out)) gpu_write(array, -1)
    replay()
    expect_identical(out[], c(round * 1:4, 6, 9, 9, 5))
    expect_identical(blank[], c(0, 0))
  }
})

test_that("what needs an answer from the device is an error in a graph", {
  x <- gpu_array(c(1, 2))
  expect_error(gpu_graph(x[1]), "Downloading", class = "cudr_capture_error")
  expect_error(gpu_graph(print(gpu_read(x))), class = "cudr_capture_error")
  expect_error(gpu_graph(gpu_array(x, "int32")), "may fail", class = "cudr_capture_error")
  expect_identical(x[], c(1, 2))
})

test_that("arrays are read, written and copied across devices", {
  skip_if(gpu_available() && nrow(gpu_devices()) < 2, "needs two GPUs")
  seen <- in_new_r(env = c(CUDR_CPU_DEVICES = "2"), {
    x <- gpu_array(c(a = 1, b = 2, c = 3))
    saved <- serialize(x, NULL)
    gpu_use(1)
    y <- gpu_array(x, "int16")
    gpu_write(x, gpu_view(y, 3, 3), at = 1:2)
    gpu_write(y, 7, at = c(3, 1))
    lapply(list(x, y, unserialize(saved)), function(a) list(capture.output(a)[1], unname(a[])))
  })
  expect_identical(seen, list(
    list("<gpu_array float64 [3] on device 0>", c(3, 3, 3)),
    list("<gpu_array int16 [3] on device 1>", c(7L, 2L, 7L)),
    list("<gpu_array float64 [3] on device 1>", c(1, 2, 3))
  ))
})

test_that("arrays protect what they allocate", {
  values <- matrix(c(1, NA, 3, 4), 2, dimnames = list(c("a", "b"), NULL))
  frame <- data.frame(a = 1:2, b = c(0.5, 1), row.names = c("p", "q"))
  seen <- in_new_r(data = list(values = values, frame = frame), {
    compiler::enableJIT(0)
    warm <- unserialize(serialize(gpu_array(values), NULL))[1, ]
    gctorture(TRUE)
    x <- unserialize(serialize(gpu_array(values, "float32"), NULL))
    gpu_write(x, 0, at = c(4, 1))
    seen <- list(x["b", ], gpu_read(gpu_array(frame)), `dim<-`(x, 4)[-1])
    gctorture(FALSE)
    seen
  })
  expect_identical(seen, list(c(NA, 0), as.matrix(frame), array(c(NA, 3, 0))))
})

test_that("the search for a free buffer does not swallow a kernel's fault", {
  skip_on_gpu()
  ptx <- ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry fail() { trap; }"
  kernel <- gpu_load(charToRaw(ptx))$fail
  gpu_sync()
  arrays <- lapply(1:40, gpu_array)
  kernel(.threads = 1)
  Sys.sleep(0.2)
  expect_error(lapply(arrays, gpu_read), class = "CUDA_ERROR_LAUNCH_FAILED")
  expect_identical(arrays[[40]][], 40L)
})
