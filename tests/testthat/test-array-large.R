test_that("transfers of many pieces are exact, with or without conversion", {
  set.seed(7)
  values <- as.double(sample.int(2^24, 9e6 + 1, replace = TRUE))
  values[c(1, 4e6, 9e6 + 1)] <- NA
  for (type in c("float64", "float32")) {
    expect_true(identical(gpu_read(gpu_array(values, type)), values))
  }
  expect_true(identical(gpu_read(gpu_array(seq_len(9e6), "float64")), as.double(seq_len(9e6))))
  values[c(8e6, 8.5e6)] <- 0.5
  expect_error(gpu_array(values, "int32"), "Element 8000000 ")
})

test_that("an array of 2^31 + 1 elements has the right length and last element", {
  skip_if(gpu_memory()$free < 2^31 + 2^28, "the device is too small")
  n <- 2^31 + 1
  x <- gpu_empty(n, "uint8")
  on.exit(gpu_free(x))
  gpu_write(x, c(5, 6, 7), at = n - 2)
  gpu_write(x, c(1, 9), at = c(1, n - 1))
  expect_identical(length(x), n)
  expect_identical(x[n], 7L)
  expect_identical(x[c(n, 1, n + 1)], c(7L, 1L, NA))
  expect_identical(utils::tail(x, 3), c(5L, 9L, 7L))
  expect_identical(gpu_view(x, n, n)[], 7L)
  expect_output(print(x), "2,147,483,549 more")
  dim(x) <- c(3, n / 3)
  expect_identical(x[, n / 3], c(5L, 9L, 7L))
})

test_that("a long vector makes the whole round trip", {
  skip_unless_long()
  bytes <- raw(2^31 + 1)
  bytes[c(1, 2^31, 2^31 + 1)] <- as.raw(1:3)
  expect_true(identical(gpu_read(gpu_array(bytes), raw = TRUE), bytes))
})

test_that("a transfer needs under 256 MB of host memory beyond its result", {
  skip_unless_long()
  skip_on_gpu()
  skip_if_not(file.exists("/proc/self/status"))
  extra <- in_new_r({
    peak <- function() {
      line <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
      1024 * as.numeric(gsub("\\D", "", line))
    }
    n <- 1.5e8
    gpu_zeros(1)
    before <- peak()
    x <- gpu_array(seq_len(n), "float32")
    back <- x[2:n]
    # On the CPU device the array itself is host memory.
    peak() - before - 4 * n - 8 * n
  })
  expect_lt(extra, 256e6)
})

test_that("a result is allocated once, even if it is then changed", {
  skip_if_not(capabilities("profmem"))
  x <- gpu_zeros(c(1000, 500))
  log <- withr::local_tempfile()
  large_allocations <- function(download) {
    utils::Rprofmem(log, threshold = 1e6)
    values <- download()
    values[1] <- 1
    utils::Rprofmem(NULL)
    sum(grepl("^[0-9]+ :", readLines(log)))
  }
  expect_identical(large_allocations(function() gpu_read(x)), 1L)
  expect_identical(large_allocations(function() x[1:900, ]), 1L)
  expect_identical(large_allocations(function() x[2:5e5]), 1L)
  expect_identical(large_allocations(function() as.vector(x)), 1L)
  expect_identical(large_allocations(function() as.matrix(x)), 1L)
})
