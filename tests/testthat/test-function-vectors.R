skip_without_nvrtc()

awkward <- c(NA, NaN, -Inf, Inf, 0, 1, -1, 2, -7, 3, 0.1, 2.5, -2.5, 1e10, -1e-10)
edge_integers <- c(NA, 0L, 1L, -1L, 2L, -7L, 46341L, c(1L, -1L) * .Machine$integer.max)

# Which of NA and NaN survives arithmetic is not promised.
expect_same_numbers <- function(got, want, tolerance = 0, label = "") {
  expect_identical(is.na(got), is.na(want), label = label)
  expect_identical(typeof(got), typeof(want), label = label)
  close <- got == want | abs(got - want) <= tolerance * abs(want)
  expect_true(all(close[!is.na(want)]), label = label)
}

expect_same_outcome <- function(name, operands, tolerance = 0) {
  got <- outcome_of(function(...) gpu_read(do.call(name, lapply(list(...), gpu_array))), operands)
  want <- outcome_of(name, operands)
  expect_same_numbers(got$value, want$value, tolerance, name)
  expect_setequal(got$warnings, want$warnings)
}

test_that("operators follow R on awkward doubles and integers", {
  for (values in list(awkward[1:13], edge_integers)) {
    pairs <- list(rep(values, each = length(values)), rep(values, length(values)))
    for (name in c("+", "-", "*", "/", "%/%", "==", "<", ">=", "&", "|")) {
      expect_same_outcome(name, pairs)
    }
    expect_same_outcome("%%", pairs)
    expect_same_outcome("^", pairs, 1e-15)
  }
})

test_that("maths functions follow R, warnings included", {
  for (name in c("abs", "sign", "sqrt", "floor", "ceiling", "trunc", "round", "-", "!", "is.na")) {
    expect_same_outcome(name, list(awkward))
  }
  rounded <- c(
    "exp", "log", "log2", "log10", "log1p", "expm1", "sin", "cos", "tan", "asin", "acos", "atan",
    "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "sinpi", "cospi", "tanpi", "gamma", "lgamma",
    "digamma", "trigamma", "signif"
  )
  for (name in rounded) expect_same_outcome(name, list(awkward[-15L]), 1e-13)
})

test_that("log() is within an ulp of R's over all the doubles", {
  withr::local_seed(1)
  x <- c(
    2^runif(2e4, -1074, 1024), runif(4e4, 0.3, 3), 1 + 2^-(1:52), 1 - 2^-(1:53), 2^(-1074:1023),
    .Machine$double.xmax
  )
  found <- gpu_read(log(gpu_array(x)))
  expect_true(all(abs(found - log(x)) <= 2^(floor(log2(abs(log(x)))) - 52)))
  expect_gt(mean(found == log(x)), 0.98)
  odd <- c(0, -0, Inf, NA, NaN, -1, -Inf, -1e-320)
  expect_warning(found <- gpu_read(log(gpu_array(odd))), "NaNs produced")
  expect_true(identical(found, suppressWarnings(log(odd))))
})

test_that("round() with digits picks R's neighbour", {
  x <- c(0.15, 0.25, 0.35, 1.005, 2.675, -0.285, 1234.5678, 5e-324, 1e300, rnorm(500) * 100)
  for (digits in c(-2, 0, 1, 2, 5, 17)) {
    expect_identical(gpu_read(round(gpu_array(x), digits)), round(x, digits))
  }
})

test_that("sums are compensated, wide and keep infinities", {
  for (x in list(c(1e16, 1, -1e16), c(1e308, 1e308, -1e308), c(Inf, 1), c(Inf, -Inf), 1:70000)) {
    expect_identical(sum(gpu_array(x)), sum(x))
  }
  expect_identical(mean(gpu_array(c(1e308, 1e308))), 1e308)
  expect_equal(prod(gpu_array(c(1e200, 1e200, 1e-300))), 1e100)
})

test_that("summaries follow R with and without na.rm", {
  for (x in list(c(2, NA, -1), c(2, NaN, 5), c(3L, NA, 9L), c(TRUE, NA), NA_integer_, numeric())) {
    for (name in c("sum", "prod", "max", "min", "range", "mean")) {
      for (na.rm in c(FALSE, TRUE)) {
        got <- outcome_of(name, list(gpu_array(x), na.rm = na.rm))
        want <- outcome_of(name, list(x, na.rm = na.rm))
        expect_same_numbers(got$value, want$value, label = name)
        expect_setequal(got$warnings, want$warnings)
      }
    }
  }
  expect_identical(max(gpu_array(1:3), 7.5, gpu_array(c(1, 9))), 9)
  expect_identical(any(gpu_array(c(FALSE, NA))), NA)
  expect_identical(all(gpu_array(c(FALSE, NA))), FALSE)
  expect_identical(mean(gpu_array(c(1, 2, 3, 100)), trim = 0.25), 2.5)
})

test_that("a reduction repeats to the last bit", {
  x <- gpu_array(rnorm(20000) * 10^runif(20000, -8, 8))
  total <- gpu_function(function(x) {
    s <- 0
    for (i in seq_along(x)) s <- s + x[i]
    s
  })
  expect_length(unique(replicate(5, total(x))), 1L)
})

test_that("recycling, shapes and labels are R's", {
  m <- matrix(1:6, 2, dimnames = list(c("a", "b"), NULL))
  expect_as_in_r(function(m, v) v * m + 1, m, c(10, 20))
  expect_as_in_r(function(x, y) x + y, c(1, 2), c(a = 1, b = 2))
  expect_as_in_r(function(m) list(t(m * 2), rowSums(m), is.na(m), as.double(m)), m)
  expect_as_in_r(function(m) drop(m %*% c(1, 2, 3)), m)
  expect_as_in_r(function(m) exp(m * 0) > 0, scale(m))
  expect_as_in_r(function(m) list(m * 2, t(m * 2)), scale(m))
  expect_as_in_r(function(m) drop(m * 2), scale(1:3))
  expect_as_in_r(function(x) outer(x, x, function(a, b) a - 2 * b), c(p = 1, q = 2))
  expect_warning(gpu_function(function(x, y) x + y)(1:3, 1:2), "not a multiple")
  expect_error(gpu_array(m) + gpu_array(t(m)), "non-conformable arrays")
})

test_that("ifelse, pmin and pmax follow R", {
  x <- c(a = 1, b = NA, c = -3, d = 4)
  expect_as_in_r(function(x) ifelse(x > 0, x, c(8, 9)), x)
  expect_as_in_r(function(x) list(pmin(x, 2), pmax(0, x, na.rm = TRUE)), x)
})

test_that("subscripts and their assignments follow R", {
  x <- c(5, NA, -1, 8, 0, 3)
  m <- matrix(as.double(1:20), 4)
  read <- function(x, m) {
    x <- x * 1
    m <- m * 1
    list(
      x[2], x[9], x[-1], x[c(3, 1, 9)], x[x > 0], x[0], x[-(1:2)], x[2.9], x[[4]],
      x[c(TRUE, FALSE)], m[2, ], m[, 2:3], m[2, 3], m[-1, 2, drop = FALSE], m[m > 15],
      m[cbind(1:2, 2:3)], rev(x)
    )
  }
  expect_as_in_r(read, x, m)
  write <- function(x, m) {
    x <- x * 1
    k <- (m > 3) + 0L
    x[x > 4] <- 0
    x[c(1, 1)] <- c(7, 9)
    x[8] <- 1
    k[2, ] <- 0.5
    k[, 1:2] <- k[, 2:1]
    list(x, k)
  }
  expect_as_in_r(write, x, m)
  expect_error(gpu_function(function(m) (m * 2)[5, 1])(m), "subscript out of bounds")
})

test_that("a subscript may have a name, or follow `drop`", {
  x <- c(3, 1, 4, 1.5, 9, 2.6)
  m <- matrix(x, 3)
  named <- stats::setNames(x, letters[1:6])
  expect_rs_answer(
    (x + 1)[i = c(-1, -2)], (x + 1)[i = c(0, 2)], (x + 1)[drop = TRUE, c(-1, -2)],
    (m + 1)[1:2, j = c(1, 5)], (m + 1)[drop = FALSE, c(1, 7), ], (m + 1)[1:2, drop = FALSE, 7],
    (named + 1)[drop = FALSE]
  )
  expect_on_device((m + 1)[-1, 2, drop = FALSE])
})

test_that("long generated vectors are never uploaded", {
  f <- function(n) sum(rep(c(1, -1), length.out = n) / seq_len(n))
  expect_close_to_r(f, 20000)
  expect_identical(bytes_moved(gpu_explain(f, 20000), "upload"), 16)
})

test_that("float32 computes in single precision, and narrow types widen", {
  x <- gpu_array(c(1, 2, NA), "float32")
  expect_identical(gpu_type(x * 0.1 + 1L), "float32")
  expect_identical(gpu_type(gpu_array(numeric(), "float32") * 2), "float32")
  expect_identical(gpu_read((x + 1e-9) - x)[1:2], c(0, 0))
  expect_identical(is.na(gpu_read(sqrt(x))), c(FALSE, FALSE, TRUE))
  expect_identical(gpu_type(x + gpu_array(c(1, 2, 3))), "float64")
  expect_identical(gpu_read(gpu_array(c(200L, 100L), "uint8") * 2L), c(400L, 200L))
  expect_identical(gpu_read(gpu_array(c(1i, 2)) * 2), c(2i, 4))
  smooth <- function(x) {
    for (i in seq_along(x)) {
      s <- 0
      for (k in 1:3) s <- s + 0.5 * x[i]
      x[i] <- s
    }
    x
  }
  expect_identical(gpu_read(gpu_function(smooth)(x))[1:2], c(1.5, 3))
  expect_no_match(sub(".*thread.begin", "", gpu_source(smooth, x)), "double")
})

test_that("float32 data that R has read can be rearranged", {
  f <- function(x) {
    toString(x)
    unlist(rev(x))
  }
  expect_identical(gpu_read(gpu_function(f)(gpu_array(1:5000, "float32"))), as.double(5000:1))
})

test_that("a warning is given even if its value is not used", {
  unused <- function(x) {
    y <- sqrt(x)
    1
  }
  expect_warning(gpu_function(unused)(c(-1, 1)), "NaNs produced")
})

test_that("a long chain is cut into kernels of bounded size", {
  f <- function(x) NULL
  body(f) <- as.call(c(quote(`{`), rep(list(quote(x <- x * x - x / 2)), 40), quote(x)))
  expect_as_in_r(f, c(0.3, 0.9))
})

test_that("calls for which R has a rule of its own give R's result", {
  x <- c(1.5, -2, 3)
  expect_as_in_r(function(x) (array(x, 3) * 2)[2:3], x)
  expect_as_in_r(function(x) sort(x * 2), array(x))
  expect_as_in_r(function(x) (x * 2)[], structure(x, unit = "kg"))
  expect_as_in_r(function(f, level) f == level, factor(c("a", "NA")), NA_character_)
  expect_as_in_r(function(x) `-`(e2 = x, e1 = 1), x)
  expect_as_in_r(function(m) apply(m, 2, mean, trim = 0.1), matrix(sqrt(1:6000), 2000))
  reassigning <- function(x) {
    w <- x * 2
    w[length(w <- x * 3)] <- 0
    w
  }
  expect_as_in_r(reassigning, x)
})

test_that("NULL is neither a parameter nor an option left out", {
  x <- c(3, 1, 4, 1.5)
  settings <- list(mu = 1)
  expect_rs_answer(
    sum(dnorm(x + 1, settings$centre, log = TRUE)), log(x + 1, base = NULL), round(x + 1, NULL),
    atan2(x + 1, NULL), (x + 1) * NULL, matrix(x + 1, nrow = NULL), diag(x + 1, nrow = NULL),
    cor(x + 1, x^2, method = NULL), rank(x + 1, ties.method = NULL), median(x + 1, na.rm = NULL)
  )
})

test_that("array() needs no data, and checks its dimnames", {
  expect_as_in_r(function() array(dim = c(2, 3)))
  expect_as_in_r(function(n) is.na(array(dim = c(n, 3, 2))), 4)
  odd <- function(x) array(x * 2, c(2, 3), 1:2)
  expect_error(gpu_function(odd)(1:6), tryCatch(odd(1:6), error = conditionMessage), fixed = TRUE)
})
