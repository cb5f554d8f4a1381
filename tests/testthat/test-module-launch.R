shape_code <- "
  __global__ void shape(int *out) {
    out[0] = gridDim.x; out[1] = gridDim.y; out[2] = gridDim.z;
    out[3] = blockDim.x; out[4] = blockDim.y; out[5] = blockDim.z;
  }
  __global__ void __launch_bounds__(48) bounded(int *out) { *out = blockDim.x; }
  __global__ void warp(int *out) { *out = __popc(__ballot_sync(~0u, 1)); }
  __global__ void count(int *total) { atomicAdd(total, 1); }"

test_that(".threads is covered by as few whole blocks as will do", {
  shape <- compile_or_skip(shape_code)$shape
  extents <- list(1, 31, 33, 1000, 70001, c(3, 3), c(100, 70), c(1, 5000), c(2, 2, 300), c(9, 8, 7))
  for (threads in extents) {
    out <- shape(integer(6), .threads = threads)$out
    expect_equal(out[1:3], ceiling(c(threads, 1, 1)[1:3] / out[4:6]))
    expect_lte(prod(out[4:6]), 256)
  }
  expect_identical(shape(integer(6), .threads = 100, .block = 7)$out, c(15L, 1L, 1L, 7L, 1L, 1L))
  expect_identical(shape(integer(6), .grid = 1:3, .block = 4:6)$out, 1:6)
  expect_output(print(gpu_prepare(shape, NULL, .threads = c(64, 1e6))), "block \\(\\d+, 16, 1\\)")
})

test_that("the block respects launch bounds and warp operations", {
  mod <- compile_or_skip(shape_code)
  expect_lte(mod$bounded(0L, .threads = 1e5)$out, 48L)
  expect_argument_error(mod$bounded(0L, .grid = 1, .block = 64), "at most 48")
  expect_identical(mod$warp(0L, .threads = 3)$out, 32L)
  expect_identical(mod$count(0L, .threads = 3)$total, 3L)
})

test_that("zero threads is a no-op", {
  count <- compile_or_skip(shape_code)$count
  expect_identical(count(0L, .threads = 0)$total, 0L)
  expect_identical(count(0L, .threads = c(5, 0))$total, 0L)
  expect_identical(count(0L, .grid = 0, .block = 8)$total, 0L)
})

test_that("bad launch options are refused by name", {
  count <- compile_or_skip(shape_code)$count
  expect_argument_error(count(0L), "`.threads`")
  expect_argument_error(count(0L, .grid = 1), "`.block`")
  expect_argument_error(count(0L, .threads = 1, .grid = 1), "either")
  for (threads in list(-1, 1.5, NA, 1:4, numeric(), "a", list(1), sum, 1e15, c(1, 1, 1e9))) {
    expect_argument_error(count(0L, .threads = threads), "`.threads`")
  }
  for (block in list(0, 2048, c(1, 1, 128), c(2^32, 2^32))) {
    expect_argument_error(count(0L, .grid = 1, .block = block), "`.block`")
  }
  expect_argument_error(count(0L, .grid = c(1, 70000), .block = 1), "`.grid`.*65535", fixed = FALSE)
  expect_argument_error(count(0L, .threads = 1, .shared = -1), "`.shared`")
  expect_argument_error(count(0L, .threads = 1, .shared = 1e6), "`.shared`.*at most", fixed = FALSE)
  expect_argument_error(count(0L, .threads = 1, .stream = 1), "`.stream`")
})

test_that("dynamic shared memory above 48 KB just works", {
  last <- compile_or_skip("__global__ void last(int n, int *out) {
    extern __shared__ int cells[];
    for (int i = threadIdx.x; i < n; i += blockDim.x) cells[i] = i;
    __syncthreads();
    *out = cells[n - 1];
  }")$last
  expect_identical(last(15000, 0L, .threads = 64, .shared = 60000)$out, 14999L)
  expect_identical(last(16000, 0L, .grid = 1, .block = 64, .shared = 64000)$out, 15999L)
})

test_that("an out-of-bounds write names the kernel and line, and R carries on", {
  skip_on_gpu()
  saxpy <- compile_or_skip(saxpy_code)$saxpy
  error <- expect_error(
    saxpy(100, 1, numeric(100), numeric(10), .threads = 100), "saxpy",
    class = "CUDA_ERROR_ILLEGAL_ADDRESS"
  )
  expect_match(conditionMessage(error), "at code.cu:4,", fixed = TRUE)
  expect_match(conditionMessage(error), "4 |     if (i < n) y[i] += a * x[i];", fixed = TRUE)
  edited <- gpu_compile(sub("+=", "-=", saxpy_code, fixed = TRUE))$saxpy
  expect_error(edited(100, 1, numeric(100), numeric(10), .threads = 100), "y[i] -= a", fixed = TRUE)
  expect_identical(saxpy(1, 2, 3, 4, .threads = 1)$y, 10)
})

test_that("a fault quotes no file whose name only ends like its own", {
  skip_on_gpu()
  skip_without_nvrtc()
  withr::local_dir(withr::local_tempdir())
  writeLines("__global__ void good(int *x) { x[0] = 1; }", "a.cu")
  writeLines("__global__ void bad(int *x) { x[100] = 1; }", "data.cu")
  bad <- gpu_load(c("a.cu", "data.cu"))$bad
  error <- expect_error(bad(0L, .threads = 1), readLines("data.cu"), fixed = TRUE)
  expect_false(grepl(readLines("a.cu"), conditionMessage(error), fixed = TRUE))
})

test_that("a fault in an unnamed namespace quotes its line", {
  skip_on_gpu()
  code <- "namespace { __global__ void hidden(int *x) { x[100] = 1; } }"
  hidden <- compile_or_skip(code)$hidden
  expect_error(hidden(0L, .threads = 1), code, fixed = TRUE)
})

test_that("a fault is not lost to a finalizer that waits", {
  skip_on_gpu()
  crash <- compile_or_skip("__global__ void crash(int *x) { *x = 1; }")$crash
  printer <- '__global__ void k() { printf("a"); }'
  for (make in expression(gpu_zeros(1, memory = "pinned"), gpu_compile(printer))) {
    object <- eval(make)
    crash(NULL, .threads = 1)
    rm(object)
    gc()
    expect_error(gpu_sync(), "crash", class = "CUDA_ERROR_ILLEGAL_ADDRESS")
    expect_silent(gpu_sync())
  }
})

test_that("what a kernel prints reaches R", {
  hello <- compile_or_skip('__global__ void hello(int n) { printf("n is %d\\n", n); }')$hello
  expect_output(
    {
      hello(7, .threads = 1)
      gpu_sync()
    },
    "^n is 7$"
  )
})

test_that("a prepared launch repeats, and keeps what it needs", {
  total <- gpu_zeros(1, "int32")
  step <- gpu_prepare(compile_or_skip(shape_code)$count, .grid = 2, total = total, .block = 5)
  gc()
  expect_null(formals(step))
  expect_null(expect_invisible(step()))
  gpu_with_stream(gpu_stream(), step())
  replay <- gpu_graph(step())
  replay()
  expect_identical(total[], 30L)
  gpu_free(total)
  expect_error(step(), "freed")
})

test_that("gpu_prepare() checks at once, and starts each launch from the R vectors", {
  saxpy <- compile_or_skip(saxpy_code)$saxpy
  expect_argument_error(gpu_prepare(saxpy, 1.5, 2, 3, 4, .threads = 1), "`n`")
  expect_argument_error(gpu_prepare(saxpy, 1, 2, 3, .threads = 1), "`y` is missing")
  expect_argument_error(gpu_prepare(sum), "`.kernel`")
  expect_argument_error(
    gpu_prepare(saxpy, 1, 2, 3, 4, .grid = 3, .block = 1, .cluster = 2), "multiple"
  )
  step <- gpu_prepare(saxpy, 1, 2, 3, 4, .threads = 1, .stream = gpu_stream())
  expect_identical(c(step(), step()), list(y = 10, y = 10))
  elsewhere <- gpu_prepare(saxpy, 0, 2, NULL, NULL, .threads = 1, .stream = gpu_stream())
  expect_error(gpu_graph(elsewhere()), "`.stream`", class = "cudr_capture_error")
})

test_that("a graph keeps its module and its uploaded vectors", {
  skip_without_nvrtc()
  y <- gpu_zeros(2, "float32")
  replay <- gpu_graph({
    gpu_compile(saxpy_code)$saxpy(2, 1, c(1, 2), y, .threads = 2)
    gpu_compile(shape_code)
    gc()
  })
  gc()
  replay()
  replay()
  expect_identical(y[], c(2, 4))
  saxpy <- gpu_compile(saxpy_code)$saxpy
  expect_error(gpu_graph(saxpy(1, 1, 1, 1, .threads = 1)), "`y`", class = "cudr_capture_error")
})

test_that("a cooperative launch can synchronise the grid", {
  mod <- compile_with_headers("
    #include <cooperative_groups.h>
    __global__ void reverse(int *x, int *y) {
      x[blockIdx.x] = blockIdx.x + 1;
      cooperative_groups::this_grid().sync();
      y[blockIdx.x] = x[gridDim.x - 1 - blockIdx.x];
    }")
  launch <- gpu_prepare(mod$reverse, 0:1, 0:1, .grid = 2, .block = 32, .cooperative = TRUE)
  expect_identical(launch()$y, 2:1)
})
