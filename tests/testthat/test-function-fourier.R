skip_without_nvrtc()

# For each expression: who made its transforms, or that it did not give R's value or R's error.
transform_verdicts <- function(expressions) {
  options(cudr.small = 1)
  set.seed(1)
  x <- rnorm(12)
  z <- complex(real = rnorm(12), imaginary = x)
  m <- matrix(z, 4, dimnames = list(letters[1:4], NULL))
  volts <- structure(z, unit = "V")
  cube <- array(z, c(2, 3, 2))
  four_axes <- array(c(z, x), c(2, 1, 3, 2, 2))
  seven_axes <- array(rnorm(288), c(3, 2, 2, 3, 2, 2, 2))
  frame <- environment()
  vapply(expressions, function(code) {
    f <- as.function(list(code), frame)
    want <- tryCatch(f(), error = conditionMessage)
    got <- tryCatch(gpu_explain(f), error = function(e) list(value = conditionMessage(e)))
    if (!are_alike(comparable(got$value), comparable(want), 1e-12)) return("differs")
    steps <- got$steps
    if (any(steps$where == "R" & !grepl("only moves", steps$why))) return(toString(steps$why))
    toString(unique(steps$why[steps$where == "library"]))
  }, "")
}

transforms <- alist(
  fft(z), fft(x), fft(1:7), fft(x > 0, inverse = TRUE), fft(z + 1, TRUE) / 12,
  fft(stats::setNames(x, month.abb)), fft(volts), fft(m), fft(t(z)),
  fft(cube, inverse = TRUE), fft(four_axes), fft(seven_axes), mvfft(m), mvfft(Re(m), TRUE),
  mvfft(t(z)), Re(fft(fft(x) * fft(rev(x)), inverse = TRUE))[2:5], convolve(x, rev(x)),
  convolve(z, x, conj = FALSE), convolve(x, c(1, 2, 4), type = "o"),
  convolve(1:12, z[1:3], type = "filter"), convolve(x, x, FALSE, "f")
)
names(transforms) <- vapply(transforms, deparse1, "")

odd_transforms <- alist(
  fft(numeric()), fft(2), fft(c(x, NA)), fft(c(Inf, 1, 0, 0)), mvfft(replace(m, 11, NaN)), mvfft(z),
  fft(z, NA), fft(z, 1), fft("a"), fft(factor(1:3)), fft(ts(x)), fft(matrix(0, 0, 2)),
  convolve(x, 1:2), convolve(x, 2, type = "f"), convolve(1:2, x, type = "f"),
  convolve(x, x, type = "q"), convolve(m, m), convolve(c(a = 1, b = 2), 1:2), convolve(x),
  convolve(x, numeric(), type = "o"), convolve(x, c(NA, 1), type = "o"), fft(1:13)
)

# Runs `code` in an R whose driver is not the CPU device's, and whose cuFFT is `cufft`.
with_cufft <- function(cufft, code) {
  path <- paste(c(dirname(cufft), Sys.getenv("LD_LIBRARY_PATH")), collapse = ":")
  driver <- readLines(test_path("fixtures", "future-gpu.c"))
  settings <- c(
    CUDR_DRIVER = altered_cpu_driver(driver, "cudr_cpu_extension"),
    R_LD_LIBRARY_PATH = path, LD_LIBRARY_PATH = path
  )
  environment(transform_verdicts) <- globalenv()
  data <- list(
    verdicts = transform_verdicts, transforms = transforms, odd_transforms = odd_transforms,
    helper = normalizePath(test_path("helper-comparison.R")), cufft = cufft, code = substitute(code)
  )
  in_new_r(env = settings, data = data, {
    source(helper)
    eval(code)
  })
}

test_that("transforms are a library's work, for which R stands in on the CPU device", {
  withr::local_preserve_seed()
  expected <- if (gpu_available()) "cuFFT" else "R stands in for cuFFT on the CPU device"
  expect_identical(names(which(transform_verdicts(transforms) != expected)), character())
  expect_false("differs" %in% transform_verdicts(odd_transforms))
  smooth <- function(x) Re(fft(fft(x) * exp(-seq_along(x) / 4), inverse = TRUE)) / length(x)
  expect_equal(gpu_function(smooth, strict = TRUE)(sin(1:30)), smooth(sin(1:30)))
})

test_that("the transform of an array is an array", {
  m <- matrix(c(1:5, 2.5), 3, dimnames = list(NULL, c("a", "b")))
  x <- gpu_array(m)
  expect_equal(gpu_read(fft(x, inverse = TRUE)), stats::fft(m, inverse = TRUE))
  expect_equal(gpu_read(mvfft(gpu_array(m, "complex64"))), stats::mvfft(m))
  expect_equal(
    gpu_read(convolve(1:2, gpu_array(c(m)), type = "o")), stats::convolve(1:2, c(m), type = "o")
  )
})

test_that("the calls of cuFFT give R's results, with a plain transform behind its header", {
  skip_on_gpu()
  headers <- file.path(Sys.getenv("CUDA_HOME"), "include")
  skip_if_not(file.exists(file.path(headers, "cufft.h")), "the toolkit has no cuFFT header")
  cufft <- c_library(
    readLines(test_path("fixtures", "pretend-cufft.c")), "libcufft.so.12",
    c(paste0("-I", headers), gpu_cpu_driver(), "-lm")
  )
  outcome <- with_cufft(cufft, {
    dyn.load(cufft)
    plans <- function() unlist(.C("count_plans", made = 0L, alive = 0L))
    x <- gpu_array(c(1, 2, 4, 8, 3))
    there_and_back <- gpu_read(fft(fft(x), inverse = TRUE) / 5)
    first_plans <- plans()
    list(
      there_and_back = there_and_back, first_plans = first_plans, usual = verdicts(transforms),
      odd = verdicts(odd_transforms), many = lapply(20:40, function(n) fft(gpu_zeros(n))),
      last_plans = plans(), report = format(gpu_sitrep())
    )[-5L]
  })
  expect_equal(outcome$there_and_back, c(1, 2, 4, 8, 3) + 0i)
  expect_identical(outcome$first_plans, c(made = 1L, alive = 1L))
  expect_identical(names(which(outcome$usual != "cuFFT")), character())
  expect_false("differs" %in% outcome$odd)
  expect_match(outcome$odd[length(odd_transforms)], "cannot plan")
  expect_identical(outcome$last_plans[["alive"]], 16L)
  expect_match(outcome$report, paste0("cuFFT (", normalizePath(cufft)), fixed = TRUE, all = FALSE)
})
