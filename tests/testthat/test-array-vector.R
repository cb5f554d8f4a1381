# An array is an ALTREP vector. Each test is a way in which R could see stale or wrong values.

# R wraps a vector of 64 or more to change its attributes, and copies a shorter one.
either_side_of_wrapping <- c(6L, 600L)

work_in <- function(expr) gpu_profile(expr)$kind

test_that("an array is a vector of R's own type, with R's own attributes", {
  for (values in list(c(a = 1.5, b = NA), matrix(1:4, 2), c(TRUE, NA), c(1i, NA))) {
    x <- gpu_array(values)
    expect_identical(typeof(x), typeof(values))
    expect_identical(attributes(unclass(x)), attributes(values))
    expect_identical(match(x, values), match(values, values))
  }
  expect_true(isTRUE(gpu_array(TRUE)))
  expect_identical(c(0, gpu_array(1:2)), c(0, 1, 2))
  expect_identical(sum(c(1, NA), na.rm = gpu_array(TRUE)), 1)
  expect_false(identical(gpu_array(1:2), gpu_array(3:4)))
})

test_that("narrow and 64-bit types keep their storage and their NA", {
  x <- gpu_array(c(0.5, NA, NaN), "float16")
  expect_same(rev.default(unclass(x))[1:3], c(NaN, NA, 0.5))
  expect_identical(gpu_type(x), "float16")
  expect_length(gpu_read(x, raw = TRUE), 6L)
  skip_if_not_installed("bit64")
  long <- gpu_array(c(5, NA), "int64")
  expect_s3_class(long, "integer64")
  expect_identical(long[] == 5, c(TRUE, NA))
  expect_identical(is.finite(long)[], c(TRUE, FALSE))
})

test_that("changing attributes moves nothing, changes no other variable, and keeps the memory", {
  for (n in either_side_of_wrapping) {
    x <- y <- gpu_array(as.double(1:n))
    expect_length(work_in({
      dim(y) <- c(2L, n / 2L)
      attr(y, "unit") <- "m"
      bare <- unclass(x)
    }), 0L)
    expect_null(attr(x, "unit"))
    expect_equal(var(y), var(matrix(1:n, 2L)))
    gpu_write(x, 7)
    expect_identical(gpu_read(y), structure(matrix(7, 2L, n / 2L), unit = "m"))
    expect_identical(range(bare), c(7, 7))
    gpu_write(y, 1:n)
    expect_identical(gpu_read(x), as.double(1:n))
  }
})

test_that("R never remembers that an array was sorted or had no NA", {
  x <- gpu_array(as.double(1:600))
  bare <- unclass(x)
  expect_identical(c(is.unsorted(bare), anyNA(bare)), c(FALSE, FALSE))
  gpu_write(x, 600:1)
  expect_true(is.unsorted(bare))
  gpu_write(x, NA, at = 9)
  expect_true(anyNA(bare))
})

test_that("coercions are snapshots", {
  for (n in either_side_of_wrapping) {
    x <- gpu_array(as.double(1:n))
    taken <- list(as.vector(x), as.numeric(x), gpu_read(x), as.matrix(x), data.frame(a = x)$a)
    text <- as.character(x)
    gpu_write(x, 0)
    for (values in taken) expect_identical(c(values), as.double(1:n))
    expect_identical(text, as.character(1:n))
  }
})

test_that("reading an array downloads it once, until it changes", {
  x <- gpu_array(c(4, 1, 7))
  expect_identical(work_in(var(x)), "download")
  expect_length(work_in(expect_identical(var(x), 9)), 0L)
  expect_identical(work_in(gpu_write(x, 2, at = 2)), "upload")
  expect_identical(work_in(expect_equal(var(x), var(c(4, 2, 7)))), "download")
})

test_that("what R writes to its own copy reaches that copy alone, on the device too", {
  for (n in either_side_of_wrapping) {
    values <- rep_len(c(-1, 2), n)
    x <- gpu_array(values)
    clipped <- pmax(x, 0)
    expect_identical(gpu_read(gpu_array(clipped)), pmax(values, 0))
    bare <- unclass(x)
    bare[1L] <- 0.1
    gpu_write(x, 5)
    expect_identical(bare[1:2], c(0.1, 2))
    expect_identical(gpu_read(`class<-`(bare, "gpu_array"))[1:2], c(0.1, 2))
    expect_identical(gpu_read(clipped), pmax(values, 0))
    expect_identical(gpu_read(x), rep(5, n))
  }
})

test_that("memory that changes unseen is never read from a copy", {
  x <- gpu_array(c(1, 2, 3))
  borrowed <- gpu_wrap(gpu_address(x), 3, owner = x)
  pinned <- gpu_array(c(1, 2, 3), memory = "pinned")
  around_pinned <- gpu_wrap(gpu_address(pinned), 3, owner = pinned)
  for (pair in list(list(x, borrowed), list(borrowed, x), list(pinned, around_pinned))) {
    for (last in c(6, 9)) {
      var(pair[[1L]])
      gpu_write(pair[[2L]], c(0, 3, last))
      expect_identical(var(pair[[1L]]), var(c(0, 3, last)))
    }
  }
  skip_without_nvrtc()
  module <- gpu_compile("__device__ int count; __global__ void step() { count += 2; }")
  count <- gpu_global(module, "count")
  doubled <- count * 2L
  for (k in 1:2) {
    module$step(.threads = 1)
    expect_identical(match(count, 0:9), 2L * k + 1L)
  }
  expect_identical(gpu_read(doubled), 0L)
})

test_that("a value that has only an array's class is an R value, and no write to it vanishes", {
  x <- gpu_array(c(0, 1))
  density <- dnorm(x)
  want <- dnorm(c(0, 1))
  expect_identical(gpu_read(density), want)
  expect_identical(list(density[2], rev(density)), list(want[2], rev(want)))
  expect_identical(utils::capture.output(density), utils::capture.output(want))
  expect_argument_error(gpu_write(density, 0), "gpu_array(x) uploads it")
  skip_without_nvrtc()
  expect_identical(sum(density), sum(want))
  module <- gpu_compile("__global__ void copy(const double *from, double *to) { *to = *from; }")
  module$copy(density, x, .threads = 1)
  expect_identical(x[1], want[1])
  expect_argument_error(module$copy(x, density, .threads = 1), "gpu_array(to) uploads it")
})

test_that("an array can be given another class", {
  values <- c(1, 4, 9, 16)
  x <- gpu_array(values)
  expect_identical(diff(ts(x)), diff(ts(values)))
  expect_identical(unclass(expect_no_warning(I(x))), values)
  expect_identical(structure(x, class = "other"), structure(values, class = "other"))
  skip_if(getRversion() < "4.3.0", "R chooses between two classes' operators from version 4.3")
  expect_identical(as.Date("2020-01-01") + x, as.Date("2020-01-01") + values)
})

test_that("a subclass's group method comes before the array's own operators", {
  Ops.counted <- function(e1, e2) list(.Generic, as.vector(NextMethod())) # nolint: object_name.
  x <- gpu_array(c(1, 4))
  class(x) <- c("counted", class(x))
  expect_identical(x + 1, list("+", c(2, 5)))
  expect_identical(2 / x, list("/", c(2, 0.5)))
  expect_identical(x > 1, list(">", c(FALSE, TRUE)))
})

test_that("the class does not hide that an array is a matrix", {
  values <- matrix(c(1, 1, 2, 3, 3, 4, 0, 0, 5), 3)
  x <- gpu_array(values)
  for (f in list(unique, duplicated, det, isSymmetric, summary, as.data.frame)) {
    expect_identical(f(x), f(values))
  }
})

test_that("a few elements are fetched in blocks, and a large download has to be asked for", {
  x <- gpu_array(as.double(1:1e6))
  withr::local_options(cudr.download_limit = 1e6)
  moved <- gpu_profile(expect_identical(.subset(x, c(1, 2, 999999)), c(1, 2, 999999)))
  expect_lt(sum(moved$bytes), 1e5)
  expect_identical(which.max(x[1:9]), 9L)
  expect_error(var(x), "gpu_read(x)", fixed = TRUE, class = "cudr_limit_error")
  expect_output(str(x), "1 2 3 4 5")
  expect_length(gpu_read(x), 1e6)
})

test_that("a download after gpu_free(), a fork or a fault is an R error", {
  x <- gpu_array(c(1, 2))
  var(x)
  gpu_free(x)
  expect_error(var(x), class = "cudr_freed_error")
  expect_error(.subset2(x, 1L), class = "cudr_freed_error")
  skip_on_os("windows")
  y <- gpu_array(c(1, 2))
  in_fork <- parallel::mccollect(parallel::mcparallel(tryCatch(var(y), error = conditionMessage)))
  expect_match(in_fork[[1L]], "fork")
  skip_on_gpu()
  after_fault <- in_new_r(env = c(CUDR_CPU_CHECK = "sticky"), {
    x <- gpu_array(c(1, 2))
    ptx <- ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry fail() { trap; }"
    gpu_load(charToRaw(ptx))$fail(.threads = 1)
    list(tryCatch(var(x), error = class), tryCatch(.subset2(x, 1L), error = class))
  })
  for (classes in after_fault) expect_true("cuda_error" %in% classes)
})

test_that("no callback runs while R reads an array", {
  skip_without_nvrtc()
  skip_on_gpu()
  hold <- gpu_compile("__global__ void hold(volatile int *flag) { while (!*flag) {} }")$hold
  flag <- cuMemAllocHost(4)
  cu_write(flag, 0L)
  x <- gpu_array(c(1, 2))
  has_run <- FALSE
  hold(flag, .threads = 1)
  cuLaunchHostFunc(NULL, function() has_run <<- TRUE)
  cu_write(flag, 1L)
  expect_identical(var(x), 0.5)
  expect_false(has_run)
  gpu_sync()
  expect_true(has_run)
})

test_that("a finalizer that reads a collected array gets an error or its values", {
  outcome <- NULL
  local({
    reg.finalizer(environment(), function(e) outcome <<- list(length(e$x), try(var(e$x), TRUE)))
    x <- gpu_array(c(1, 2))
    NULL
  })
  gc()
  expect_identical(outcome[[1L]], 2L)
  expect_true(inherits(outcome[[2L]], "try-error") || outcome[[2L]] == 0.5)
})

test_that("sapply() joins arrays, but leaves pinned and managed ones as they are", {
  expect_identical(sapply(1:2, function(k) gpu_array(k * 1:3)), cbind(1:3, 2L * 1:3))
  for (memory in c("pinned", "managed")) {
    buffers <- replicate(2, gpu_array(1:3, memory = memory))
    expect_identical(lapply(buffers, gpu_read), list(1:3, 1:3))
    expect_identical(lengths(buffers), c(3L, 3L))
  }
})
