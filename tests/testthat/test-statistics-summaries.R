columns <- withr::with_seed(1, list(
  doubles = matrix(round(rnorm(37 * 40), 1), 37),
  awkward = matrix(sample(c(NA, NaN, Inf, -Inf, 0, 1:20 / 4), 6 * 60, TRUE), 6),
  integers = matrix(sample(c(-9:9, NA), 5 * 40, TRUE), 5)
))

test_that("running totals, sorting and counting inside a loop match R", {
  skip_without_nvrtc()
  for (m in columns) {
    expect_same_in_loop(function(v) c(cumsum(v), cummax(v), cummin(v)), m)
    expect_same_in_loop(cumprod, m)
    expect_same_in_loop(function(v) c(sort(v, na.last = TRUE), sort(v, TRUE)[1:7]), m)
    expect_same_in_loop(function(v) c(order(v), order(v, decreasing = TRUE, na.last = FALSE)), m)
    expect_same_in_loop(function(v) c(sum(which(v > 1)), which(v < 0)[1]), m)
  }
  expect_same_in_loop(function(v) tabulate(v, 6), columns$integers)
  expect_same_in_loop(function(v) tabulate(v, 2), columns$doubles)
})

test_that("sorting inside a loop is right for every short length", {
  skip_without_nvrtc()
  x <- withr::with_seed(1, sample(70))
  digest <- function(n) {
    first <- x[seq_len(n)]
    c(sum(sort(first) * seq_len(n)), sum(order(first) * seq_len(n)), median(first + 0))
  }
  expect_close_to_r(function() sapply(1:70, digest))
  expect_identical(gpu_explain(function() sapply(1:70, digest))$steps$where, "device")
})

test_that("medians, quantiles and moments inside a loop match R", {
  skip_without_nvrtc()
  for (m in columns) {
    expect_same_in_loop(median, m)
    expect_same_in_loop(function(v) c(median(v, TRUE), var(v), sd(v, TRUE), cov(v, rev(v))), m)
    expect_same_in_loop(function(v) quantile(v, c(0, 0.025, 0.5, 0.9), na.rm = TRUE), m)
    expect_same_in_loop(function(v) cor(v, seq_along(v)), m)
  }
  for (m in columns) {
    expect_same_in_loop(function(v) c(IQR(v, TRUE), mad(v), weighted.mean(v, seq_along(v) - 1)), m)
    expect_same_in_loop(function(v) c(v %in% c(1, NA), head(v, 2), tail(v, 3), head(v, -1)), m)
  }
  expect_same_in_loop(quantile, columns$doubles)
  expect_same_in_loop(var, columns$doubles + 1e9)
  expect_same_in_loop(function(v) c(var(v[v > 99]), var(v[1]), median(v[v > 99])), columns$doubles)
})

test_that("summaries inside a loop give R's errors and warnings", {
  skip_without_nvrtc()
  each <- gpu_function(function(m, f) sapply(seq_len(ncol(m)), function(j) f(m[, j])))
  expect_error(each(columns$awkward, quantile), "missing values and NaN's not allowed")
  expect_error(each(columns$doubles, function(v) quantile(v, 2)), "outside")
  expect_error(each(columns$doubles, function(v) cor(v, 1:2)), "incompatible dimensions")
  expect_warning(flat <- each(matrix(0.1, 7, 2), function(v) cor(v, 1:7)), "deviation is zero")
  expect_identical(flat, c(NA_real_, NA_real_))
  expect_warning(each(matrix(2000000000L, 2, 2), cumsum), "integer overflow in 'cumsum'")
})

test_that("seq, diff, cbind and rbind inside a loop match R", {
  skip_without_nvrtc()
  m <- columns$doubles[1:4, 1:5]
  expect_same_in_loop(function(v) seq(v[1], v[2], length.out = 7), m)
  expect_same_in_loop(function(v) c(seq(v[1], by = 0.3, length.out = 3), seq(0, 1, 0.1)), m)
  expect_same_in_loop(function(v) sum(seq(v[1], 5, by = 0.1), seq(5, v[1], by = -0.7)), m)
  expect_same_in_loop(function(v) c(seq(v), seq(3), seq(2, 4), seq(1L, 9L, 4L)), m)
  expect_same_in_loop(function(v) c(diff(v), diff(v, 3), diff(v, 9)), m)
  expect_same_in_loop(function(v) c(cbind(1, v, m) %*% (1:7)), m)
  expect_same_in_loop(function(v) c(rbind(v, 2, t(m))), m)
})

test_that("summaries of whole vectors run on the device and match R", {
  skip_without_nvrtc()
  withr::local_seed(1)
  x <- rnorm(5000, 1e6)
  gaps <- replace(x, c(7, 4000), NA)
  k <- sample(c(1:20, NA), 5000, TRUE)
  m <- matrix(rnorm(6000), 1500, dimnames = list(NULL, letters[1:4]))
  for (f in list(
    function() cumsum(x), function() cummax(k), function() cumprod(k > 0),
    function() sort(gaps, decreasing = TRUE), function() order(k), function() x[order(gaps)],
    function() order(gaps, na.last = NA), function() which(k > 10), function() tabulate(k),
    function() tabulate(k * 300L, 5000), function() median(x), function() median(k, na.rm = TRUE),
    function() quantile(x, c(0.1, 0.5)), function() var(x), function() sd(gaps, na.rm = TRUE),
    function() var(x, k), function() cor(x, x^2), function() var(m), function() cor(m),
    function() c(weighted.mean(x), weighted.mean(x, x), IQR(x), mad(x)),
    function() cov(m, m[, 1]), function() diff(x), function() sum(seq(0, 1, length.out = 5000) * x),
    function() seq(1, 2, by = 1e-4) + 1, function() colSums(m), function() rowMeans(t(m)),
    function() colMeans(matrix(gaps, ncol = 2), na.rm = TRUE), function() crossprod(m),
    function() t(m) %*% m[, 1], function() m %*% (1:4), function() x %*% x
  )) {
    expect_close_to_r(f, tolerance = 1e-9)
    expect_gt(length(kernels_of(gpu_function(f)())), 0, label = deparse1(f))
  }
})

test_that("findInterval matches R with every option", {
  skip_without_nvrtc()
  x <- c(a = NA, NaN, -Inf, Inf, -1:8 / 2)
  flags <- c(FALSE, TRUE)
  options <- expand.grid(flags, flags, flags)
  whole <- function(x, vec, a, b, c) findInterval(x, vec, a, b, c)
  each <- function(x, vec, a, b, c) sapply(1:2, function(i) findInterval(x * i, vec, a, b, c))
  for (vec in list(c(0, 0, 1, 2, 2, 3, 3), c(-Inf, 1, Inf, Inf), 1:3, 2, numeric())) {
    for (k in seq_len(nrow(options))) {
      set <- unlist(options[k, ], use.names = FALSE)
      for (f in list(whole, each)) expect_as_in_r(f, x, vec, set[1], set[2], set[3])
    }
  }
  resample <- function(u, w) sapply(u, function(v) findInterval(v, cumsum(w)))
  expect_as_in_r(resample, 1:20 + 0.5, 1:6)
  expect_identical(unname(loop_places(resample, 1:20 + 0.5, 1:6)), "device")
  expect_as_in_r(function(x) findInterval(x * 999, 1:5000), x)
  for (f in list(whole, each)) {
    for (vec in list(c(2, 1), c(1, NA))) {
      expect_error(gpu_function(f)(x, vec, FALSE, FALSE, FALSE), "must be sorted")
    }
  }
})

test_that("ranks and weighted means match R", {
  skip_without_nvrtc()
  for (m in columns) {
    expect_same_in_loop(rank, m)
    expect_same_in_loop(function(v) weighted.mean(v, rev(v), na.rm = TRUE), m)
    for (ties in c("min", "max", "first")) {
      expect_same_in_loop(function(v) rank(v, ties.method = ties), m)
    }
  }
  x <- withr::with_seed(1, awkward_doubles(5000))
  for (ties in c("average", "min", "max", "first", "last")) {
    for (v in list(x, c(a = 2L, b = NA, c = 2L), columns$integers, c(NA, NaN))) {
      expect_as_in_r(function(v) rank(v, ties.method = ties), v)
    }
  }
  expect_as_in_r(function(v) rank(v, na.last = "keep"), x)
  # ifelse() looks at the start of its test.
  expect_lte(bytes_moved(gpu_explain(rank, gpu_array(x)), "download"), 1024)
  expect_refusal(function(x) sapply(x, rank, na.last = FALSE), 1:3, message = "cannot take it")
})

test_that("apply() of a summary runs on the device, with R's types", {
  skip_without_nvrtc()
  m <- columns$awkward
  labelled <- matrix(rep(m, 15), 60, dimnames = list(1:60, NULL))
  for (margin in 1:2) {
    for (summary in list(sum, mean, max, min)) {
      whole <- function(m) apply(m, margin, summary)
      expect_close_to_r(whole, labelled)
      expect_identical(gpu_explain(whole, labelled)$steps$where, "device")
      expect_same_in_loop(function(v) apply(m + v, margin, summary), columns$integers[1:3, ])
      expect_same_in_loop(function(v) apply(matrix(v, 5, 2), margin, summary), columns$integers)
    }
  }
  expect_close_to_r(function(m) apply(m, 1, max, na.rm = TRUE), labelled)
  expect_same_in_loop(function(v) apply(outer(v, v), 2, which.min), columns$doubles)
  expect_as_in_r(function(m) apply(m * 2, 1, function(row) toString(row)), labelled)
  expect_rs_answer(apply(labelled, 2, range), apply(labelled, 2, sum, simplify = FALSE))
  expect_as_in_r(function(m) apply(m, 2, sum), matrix(2000000000L, 100, 50))
})

test_that("what the device has no rule for is left to R", {
  skip_without_nvrtc()
  withr::local_seed(1)
  x <- rnorm(5000)
  named <- setNames(x, seq_along(x))
  for (f in list(
    function() cor(x, x^3, method = "spearman"), function() order(round(x), x),
    function() sort(named), function() which(named > 3), function() sort(factor(round(x))),
    function() var(cars), function() cbind(x, twice = 2 * x),
    function() sort(x, index.return = TRUE)
  )) {
    expect_close_to_r(f)
  }
  expect_warning(gpu_function(cor)(x, rep(0.1, 5000)), "deviation is zero")
  expect_error(gpu_function(var)(x, x[-1]), "incompatible dimensions")
})

test_that("a loop checks once that a vector that it does not change is sorted", {
  bins <- function(x, breaks) sapply(x, function(v) findInterval(v, breaks))
  x <- c(-1, 0.5, 2, NA, 7)
  expect_as_in_r(bins, x, c(0, 1, 2, 4))
  expect_identical(gpu_read(gpu_function(bins)(x, gpu_array(c(0, 1, 2, 4)))), c(0L, 1L, 3L, NA, 4L))
  expect_error(gpu_function(bins)(x, c(0, 2, 1, 4)), "must be sorted")
  expect_error(gpu_function(bins)(x, c(0, NA, 1, 4)), "must be sorted")
  expect_false(grepl("bool sorted", gpu_source(bins, x, c(0, 1, 2, 4))))
  scaled <- function(x, breaks) sapply(x, function(v) findInterval(1, breaks * v))
  expect_as_in_r(scaled, c(0.5, 2), c(0, 1, 2, 4))
  expect_match(gpu_source(scaled, c(0.5, 2), c(0, 1, 2, 4)), "bool sorted")
  expect_error(gpu_function(scaled)(c(0.5, -2), c(0, 1, 2, 4)), "must be sorted")
})

test_that("seq() from a number to itself has that number's type", {
  expect_as_in_r(function(n) sapply(1:2, function(i) seq(n, n, by = 0.5)), 5L)
  expect_as_in_r(function(n) sapply(1:2, function(i) seq(n, n, by = 0)), 5L)
})

test_that("tabulate() of a factor stops at the last level that occurs", {
  f <- factor(c("a", "b", "a"), levels = c("a", "b", "c"))
  expect_as_in_r(function(f) sapply(1:3, function(i) tabulate(f) * i), f)
})

test_that("seq() from an integer with an integer length gives integers", {
  in_loop <- function(from, n) sapply(1:2, function(i) seq(from, length.out = n))
  expect_as_in_r(in_loop, 4L, 3L)
  expect_as_in_r(in_loop, 4, 3L)
  expect_as_in_r(in_loop, .Machine$integer.max, 3L)
  expect_as_in_r(function(x) seq(1L, length.out = length(x)) * 2L, 1:5)
})

test_that("a tiny probability names its quantile as in R", {
  expect_as_in_r(function(x) sapply(1:3, function(i) quantile(x * i, c(1e-7, 0.5))), rep(2, 5))
})

test_that("a flag that shapes the result may differ between iterations", {
  expect_as_in_r(function(m) sapply(1:3, function(i) length(which(m > i, arr.ind = i < 2))),
                 matrix(1:6, 2))
  expect_as_in_r(function(x) sapply(1:3, function(i) quantile(x * i, 1:2 / 4, names = i < 2)), 1:5)
  expect_as_in_r(function() sapply(1:3, function(i) unlist(list(a = i, b = 2), use.names = i < 2)))
})
