adjustments <- setdiff(p.adjust.methods, "hommel")

test_that("p.adjust gives R's answer on whole vectors", {
  skip_without_nvrtc()
  p <- withr::with_seed(1, c(round(runif(200)^4, 3), NA, 0, NaN, 1))
  adjust <- function(p, method, ...) p.adjust(p, method, ...)
  for (method in adjustments) {
    for (x in list(p, setNames(p, seq_along(p)), matrix(p, 2), c(0.3, NA), c(NA_real_, NA))) {
      expect_equal(gpu_function(adjust, strict = TRUE)(x, method), adjust(x, method),
                   tolerance = 1e-14)
    }
    expect_close_to_r(adjust, p, method, n = 1000)
  }
  expect_close_to_r(function(p) p.adjust(p), p)
  expect_s3_class(gpu_function(adjust, strict = TRUE)(gpu_array(p), "BH"), "gpu_array")
})

test_that("p.adjust leaves the rest to R", {
  skip_without_nvrtc()
  adjust <- function(...) p.adjust(...)
  expect_as_in_r(adjust, c(0.01, 0.04, 0.03), "hommel")
  expect_as_in_r(adjust, c(0.01, 0.04, 0.03), "bonf")
  expect_as_in_r(adjust, c(0.01, 0.04, 0.03), p.adjust.methods)
  expect_as_in_r(adjust, numeric(), "BH")
  expect_as_in_r(adjust, c(0L, 1L), "holm")
  expect_error(gpu_function(adjust)(c(0.1, 0.2), n = 1), "n >= lp")
})

test_that("p.adjust works within an iteration", {
  skip_without_nvrtc()
  m <- withr::with_seed(1, matrix(c(NA, round(runif(59)^3, 2)), 12, dimnames = list(letters[1:12])))
  expect_same_in_loop(function(p) {
    c(p.adjust(p), p.adjust(p, "hochberg"), p.adjust(p, "bonferroni"), p.adjust(p, "BH", 20),
      p.adjust(p, method = "BY"), p.adjust(p, "none"))
  }, m)
})

samples <- withr::with_seed(1, matrix(rnorm(16 * 5, 1), 16))
samples[c(3, 30, 31)] <- NA

test_that("t.test works within an iteration", {
  skip_without_nvrtc()
  parts <- function(test) {
    c(test$statistic, test$parameter, test$p.value, test$estimate, test$stderr)
  }
  for (f in list(
    function(v) parts(t.test(v)),
    function(v) parts(t.test(v[1:7], v[8:16], alternative = "less", mu = 0.5)),
    function(v) parts(t.test(v[1], v[8:16], "g", var.equal = TRUE, conf.level = 0.9)),
    function(v) parts(t.test(v[1:8], v[9:16], paired = TRUE))
  )) {
    expect_same_in_loop(f, samples)
  }
})

test_that("cor.test works within an iteration", {
  skip_without_nvrtc()
  parts <- function(test) c(test$statistic, test$parameter, test$p.value, test$estimate)
  expect_same_in_loop(function(v) parts(cor.test(v[1:8], v[9:16])), samples)
  expect_same_in_loop(function(v) cor.test(v, 1:16, alternative = "greater")$p.value, samples)
})

test_that("a test that R refuses is refused in R's words", {
  skip_without_nvrtc()
  means <- function(x, y) sapply(1:2, function(i) t.test(x, y)$p.value)
  correlation <- function(x, y) sapply(1:2, function(i) cor.test(x, y)$p.value)
  for (case in list(
    list(means, c(1, NA), c(1, 2)), list(means, c(1, 2), c(NA, 2)), list(means, c(1, 1), c(2, 2)),
    list(correlation, c(1, 2, NA), c(1, 2, 3)), list(correlation, c(1, 2, 3), c(1, 2))
  )) {
    refusal <- expect_error(do.call(case[[1L]], case[-1L]))
    expect_error(do.call(gpu_function(case[[1L]], strict = TRUE), case[-1L]),
                 conditionMessage(refusal), fixed = TRUE)
  }
})

test_that("R makes whatever else of a test is wanted", {
  skip_without_nvrtc()
  x <- samples[, 3]
  y <- samples[, 4]
  expect_close_to_r(function(x, y) t.test(x * 2, y), x, y)
  expect_as_in_r(function(x) lapply(1:2, function(i) t.test(x * i)), x)
  expect_as_in_r(function(x) lapply(1:2, function(i) t.test(x * i)$conf.int), x)
  expect_as_in_r(function(x) sapply(1:2, function(i) length(t.test(x * i))), x)
  expect_as_in_r(function(x) sapply(1:2, function(i) t.test(x * i)$method), x)
  expect_as_in_r(function(x, y) {
    sapply(1:2, function(i) cor.test(x^i, y, method = "kendall")$p.value)
  }, x, y)
  t.test.numeric <- function(x, ...) list(p.value = 7) # nolint: object_name_linter.
  expect_as_in_r(function(x) sapply(1:2, function(i) t.test(x * i)$p.value), x)
})
