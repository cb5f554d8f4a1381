# Either side of a warp, and of the tiles of each kernel.
sizes <- c(0, 1, 2, 33, 2049, 3072, 5377, 12000)

test_that("running totals match R at every size", {
  skip_without_nvrtc()
  withr::local_seed(1)
  for (n in sizes) {
    expect_same_on_arrays(cumsum, sample(-99:99, n, TRUE))
    expect_same_on_arrays(cumsum, runif(n) < 0.5)
    expect_same_on_arrays(cumsum, runif(n), tolerance = 1e-15)
    expect_same_on_arrays(cumprod, exp(rnorm(n) / 10), tolerance = 1e-12)
    expect_same_on_arrays(cummax, rnorm(n) + seq_len(n) / 100)
    expect_same_on_arrays(cummin, sample.int(n) - seq_len(n))
  }
})

test_that("a scan longer than its look-back window is right, and repeats exactly", {
  skip_without_nvrtc()
  x <- withr::with_seed(1, rexp(5.8e6))
  first <- on_arrays(cumsum, x)
  # R's own rounding shows at this length. The coarse parts add exactly.
  coarse <- round(x * 2^20) / 2^20
  expect_lt(max(abs(first / (cumsum(coarse) + cumsum(x - coarse)) - 1)), 3e-16)
  expect_identical(on_arrays(cumsum, x), first)
})

test_that("running totals keep R's missing values, infinities, types and names", {
  skip_without_nvrtc()
  for (f in list(cumsum, cumprod, cummax, cummin)) {
    expect_same_on_arrays(f, replace(rep(1L, 9000), 4000, NA))
    expect_same_on_arrays(f, c(a = TRUE, b = FALSE, c = NA))
    expect_same_on_arrays(f, matrix(1:6 / 2, 2))
    expect_same_on_arrays(f, c(1, Inf, 2, -Inf, 0, NaN, 1), tolerance = 0)
  }
  expect_same_on_arrays(cumsum, c(1e16, 1, -1e16))
  expect_same_on_arrays(cumprod, c(0, rep(1e30, 100)))
  expect_same_on_arrays(cumprod, c(1e200, 1e200, 1e-200, 1e-200), tolerance = 1e-15)
  expect_identical(gpu_type(cumsum(gpu_array(1:3, "float32"))), "float32")
  expect_identical(gpu_read(cumsum(gpu_array(c(200, 200), "uint8"))), c(200L, 400L))
  expect_same_on_arrays(cumsum, c(1i, 2))
})

test_that("an integer sum that overflows is NA from there on, with R's warning", {
  skip_without_nvrtc()
  x <- c(rep(1000000L, 3000), rep(-1000000L, 3000))
  expect_warning(got <- on_arrays(cumsum, x), "integer overflow in 'cumsum'")
  expect_identical(got, suppressWarnings(cumsum(x)))
  expect_silent(on_arrays(cumsum, c(NA, x)))
})

test_that("sort matches R in each direction and with each treatment of NA", {
  skip_without_nvrtc()
  withr::local_seed(2)
  for (n in sizes) {
    expect_same_on_arrays(sort, awkward_doubles(n))
    expect_same_on_arrays(sort, awkward_integers(n))
  }
  for (x in list(awkward_doubles(200), awkward_integers(200), c(TRUE, NA, FALSE, TRUE))) {
    names(x) <- seq_along(x)
    for (decreasing in c(FALSE, TRUE)) {
      for (na_last in c(NA, TRUE, FALSE)) {
        expect_same_on_arrays(function(v) sort(v, decreasing, na_last), x)
      }
    }
  }
  x <- c(2.5, NA, -0.25, Inf, -8)
  expect_identical(gpu_read(sort(gpu_array(x, "float32"))), sort(x))
  expect_error(sort(gpu_array(x), decreasing = NA), "decreasing|missing value")
})

test_that("median and quantile match R", {
  skip_without_nvrtc()
  withr::local_seed(3)
  for (x in list(numeric(), 4L, c(1L, 4L), rnorm(101), c(rnorm(100), NA), c(-Inf, 1, Inf, Inf))) {
    expect_same_on_arrays(median, x)
    expect_same_on_arrays(function(v) median(v, na.rm = TRUE), x)
    expect_same_on_arrays(function(v) quantile(v, c(0, 0.02, 1 / 3, NA), TRUE), x, tolerance = 0)
    expect_same_on_arrays(function(v) quantile(v, na.rm = TRUE, names = FALSE, type = 6), x)
  }
  expect_error(quantile(gpu_array(c(1, NA))), "missing values")
  expect_error(quantile(gpu_array(1:3), 2), "outside")
})

test_that("64-bit integers have the median and quantiles that bit64 gives them", {
  skip_without_nvrtc()
  skip_if_not_installed("bit64")
  x <- bit64::as.integer64(c(3, 1, 2, 9))
  expect_same_on_arrays(median, x)
  expect_same_on_arrays(quantile, x)
})

test_that("products match R in every orientation", {
  skip_without_nvrtc()
  withr::local_seed(4)
  shapes <- list(c(65, 17, 70), c(3, 2500, 4), c(300, 130, 1), c(1, 2500, 9), c(1, 1100, 1),
                 c(2, 0, 3), c(0, 2, 3))
  for (shape in shapes) {
    a <- array(sample(-9:9, shape[1] * shape[2], TRUE), shape[1:2])
    b <- array(sample(-9:9, shape[2] * shape[3], TRUE) / 4, shape[2:3])
    expect_same_on_arrays(`%*%`, a, b)
    expect_same_on_arrays(crossprod, t(a), b)
    expect_same_on_arrays(tcrossprod, a, t(b))
  }
  a <- matrix(c(NA, Inf, 0, 1, 2, 3), 3)
  expect_same_on_arrays(crossprod, a, tolerance = 0)
  expect_same_on_arrays(tcrossprod, a, tolerance = 0)
})

test_that("vectors, names and mismatches in a product are treated as in R", {
  skip_without_nvrtc()
  labelled <- matrix(1:6, 2, dimnames = list(r = c("a", "b"), c = c("x", "y", "z")))
  operands <- list(2, c(u = 1, v = 2), 1:3, matrix(3), t(1:3), matrix(1:3), labelled, t(labelled))
  for (f in list(`%*%`, crossprod, tcrossprod)) {
    for (x in operands) {
      for (y in operands) {
        want <- tryCatch(f(x, y), error = conditionMessage)
        expect_identical(tryCatch(on_arrays(f, x, y), error = conditionMessage), want)
      }
    }
  }
})

test_that("an R value in a product is uploaded, and only doubles widen float32", {
  skip_without_nvrtc()
  m <- matrix(1:6 / 2, 2)
  single <- gpu_array(m, "float32")
  expect_identical(gpu_read(single %*% c(1, 2, 4)), m %*% c(1, 2, 4))
  expect_identical(gpu_read(1:2 %*% single), 1:2 %*% m)
  expect_identical(gpu_type(crossprod(single)), "float32")
  expect_identical(gpu_type(crossprod(single, gpu_array(m))), "float64")
})

test_that("t() transposes arrays of any type, with their names", {
  skip_without_nvrtc()
  expect_same_on_arrays(t, matrix(as.double(1:(70 * 33)), 70))
  expect_same_on_arrays(t, matrix(1:6 * 1i, 2, dimnames = list(r = c("a", "b"), c = NULL)))
  expect_same_on_arrays(t, c(a = TRUE, b = NA))
  expect_same_on_arrays(t, matrix(0L, 0, 3))
  expect_identical(gpu_read(t(gpu_array(matrix(1:6, 2), "int8"))), t(matrix(1:6, 2)))
  expect_error(t(gpu_zeros(c(2, 2, 2))), "not a matrix")
})

large_products <- quote({
  a <- matrix(seq_len(500 * 520) %% 7, 500)
  b <- matrix(seq_len(520 * 540) %% 5, 520)
  list(
    got = lapply(FUN = gpu_read, list(
      gpu_array(a) %*% b, crossprod(gpu_array(t(a)), b), tcrossprod(gpu_array(a), t(b))
    )),
    want = a %*% b
  )
})

test_that("large products match R", {
  skip_without_nvrtc()
  products <- eval(large_products)
  expect_identical(products$got, rep(list(products$want), 3))
})

test_that("a GPU hands large products to cuBLAS", {
  skip_without_nvrtc()
  skip_on_gpu()
  code <- readLines(test_path("fixtures", "pretend-cublas.c"))
  cublas <- c_library(code, "libcublas.so.13", c(gpu_cpu_driver(), "-ldl"))
  path <- paste(dirname(cublas), Sys.getenv("LD_LIBRARY_PATH"), sep = ":")
  settings <- c(pretend_gpu(89, 13000), R_LD_LIBRARY_PATH = path, LD_LIBRARY_PATH = path)
  products <- in_new_r(eval(job), settings, list(job = large_products))
  expect_identical(products$got, rep(list(2 * products$want), 3))
})

test_that("without NVRTC, R transposes an array", {
  skip_on_gpu()
  m <- matrix(1:6 / 2, 2, dimnames = list(c("a", "b"), NULL))
  outcome <- in_new_r(env = no_compilers, data = list(m = m), {
    turned <- t(gpu_array(m, "float32"))
    list(gpu_type(turned), gpu_read(turned), gpu_function(function(a) t(a) * 2)(gpu_array(m))[])
  })
  expect_identical(outcome, list("float32", t(m), t(m) * 2))
})

test_that("generic functions of linear algebra, groups and series take arrays", {
  skip_without_nvrtc()
  m <- crossprod(matrix(sin(1:60), 20, dimnames = list(NULL, c("a", "b", "c")))) + diag(3)
  k <- c(3, 1, NA, 3, NaN, 1)
  functions <- list(solve, chol, diff, scale, determinant, qr, function(x) prcomp(x)$sdev)
  for (f in functions) expect_equal(on_host(f(gpu_array(m))), f(m))
  expect_equal(on_arrays(solve, m, 1:3), solve(m, 1:3))
  expect_identical(rowsum(gpu_array(m), c(2, 1, 2)), rowsum(m, c(2, 1, 2)))
  for (f in list(diff, unique, duplicated)) {
    expect_same_on_arrays(f, k)
    expect_same_on_arrays(f, numeric())
    expect_gt(length(kernels_of(on_host(f(gpu_array(k))))), 0L)
  }
  expect_error(solve(gpu_array(matrix(0, 2, 2))), "singular")
})
