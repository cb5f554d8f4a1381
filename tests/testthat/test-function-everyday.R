# Everyday calls on data that has names, each against plain R.

# Each expression is one result of a strict function of `data`, in which `k` is 2.
expect_whole_as_in_r <- function(data, ..., tolerance = 1e-10) {
  for (code in eval(substitute(alist(...)))) {
    f <- as.function(list(code), list2env(c(data, k = 2), parent = globalenv()))
    got <- gpu_function(f, strict = TRUE)()
    expect_true(are_alike(comparable(got), comparable(f()), tolerance), label = deparse1(code))
  }
}

named_data <- function() {
  withr::local_seed(1)
  m <- matrix(rnorm(36), 12, dimnames = list(month.abb, c("a", "b", "c")))
  titled <- m
  names(dimnames(titled)) <- c("month", "kind")
  blank <- m
  names(dimnames(blank)) <- c("", "")
  x <- stats::setNames(runif(12), letters[1:12])
  list(m = m, titled = titled, blank = blank, x = x, y = runif(12))
}

test_that("joining keeps names as R does", {
  skip_without_nvrtc()
  expect_whole_as_in_r(
    named_data(),
    rbind(1, m * k), cbind(1, titled * k), cbind(x, m * k), cbind(m * k, x), cbind(y, z = x * k),
    rbind(m * k, total = colSums(m)), cbind(c(one = 1), y * k), cbind(NULL, scale(m * k)),
    c(x * k, y), c(first = 1, b = x * k, NULL, m = m * k), c(m * k, y)
  )
})

test_that("subscripts keep the names of dimnames", {
  skip_without_nvrtc()
  expect_whole_as_in_r(
    named_data(),
    (titled * k)[1:5, ], (titled * k)[, 2], (titled * k)[2, , drop = FALSE], (blank * k)[1:5, -1],
    t(blank * k), tail(titled * k, 3), diff(titled * k, 2), diff(x * k, differences = 2),
    rev(m * k),
    na.omit(ifelse(m > 1, NA, m)), na.omit(ifelse(x > 0.5, NA, x)), na.omit(x * k),
    matrix(y * k, ncol = 2, byrow = TRUE, dimnames = list(NULL, c("u", "v"))),
    array(y * k, c(2, 3, 2), list(NULL, NULL, side = c("u", "v")))
  )
})

test_that("distances are made from a matrix and scaled", {
  skip_without_nvrtc()
  expect_whole_as_in_r(
    named_data(),
    as.dist(tcrossprod(m * k)), as.dist(outer(y, y), diag = TRUE), abs(cmdscale(dist(m * k))),
    abs(cmdscale(as.matrix(dist(m * k)), 1)), cmdscale(dist(m * k, "manhattan"), eig = TRUE)[-1]
  )
  withr::local_options(cudr.small = 20)
  expect_whole_as_in_r(named_data(), as.dist(1 - cor(m)))
})

test_that("hist(), runmed() and aggregate() of whole vectors are R's", {
  skip_without_nvrtc()
  withr::local_seed(1)
  d <- data.frame(
    y = c(NA, rnorm(59)), z = runif(60), g = factor(rep(c("u", "v", NA), 20), c("v", "w", "u")),
    h = rep(c(2.5, 1), each = 30), s = rep(c("b", "a"), 30)
  )
  expect_whole_as_in_r(
    list(d = d, y = d$y, z = d$z, tenths = 0:30 * 0.1),
    hist(y * k, plot = FALSE), hist(tenths * 3 / 3, 0:30 / 10, right = FALSE, plot = FALSE),
    hist(tenths + 0, 30, plot = FALSE), runmed(z * k, 5), runmed(z * k, 7, "constant"),
    aggregate(y ~ g + h, d, mean), aggregate(cbind(y, z) ~ s, data = d, mean),
    aggregate(. ~ h, data = d[c("y", "z", "h")], FUN = range),
    aggregate(z * k, list(d$g, side = d$s), function(v) c(m = mean(v), n = length(v))),
    aggregate(d[1:2], d["h"], mean, na.rm = TRUE), na.omit(d), droplevels(d),
    model.matrix(~ z + g - 1, d),
    merge(d, data.frame(h = 1, e = 2)), cov.wt(d[c("z", "h")])
  )
  expect_as_in_r(function(d) aggregate(z ~ s, d, max, subset = h > 1), d)
})

test_that("summaries and tests of whole vectors are R's", {
  skip_without_nvrtc()
  expect_whole_as_in_r(
    named_data(),
    fivenum(x * k), rle(x * k > 1), rle(x * 0), ave(x * k, y > 0.5),
    tapply(x * k, y > 0.5, quantile),
    rep(x * k, length.out = 15), cov.wt(m * k), cov.wt(m * k, x, TRUE), pacf(y * k, plot = FALSE),
    cor(m * k, use = "pairwise.complete.obs"), ts(y * k, frequency = 4), kronecker(m * k, diag(2))
  )
  withr::local_seed(1)
  expect_whole_as_in_r(
    list(a = rnorm(150), b = c(NA, rnorm(149, 0.3))),
    ks.test(a * k, "pnorm", sd = 2), ks.test(a, b * k), ks.test(a * k, pnorm),
    wilcox.test(round(a * k), b),
    wilcox.test(a, b * k, alternative = "less", paired = TRUE), wilcox.test(a * k, mu = 0.1),
    cor.test(a * k, b, method = "spearman"), approx(round(a * k), a, 0.5, ties = mean)
  )
})

test_that("a loop tests the distributions of samples", {
  skip_without_nvrtc()
  withr::local_seed(1)
  f <- function(m, sizes) {
    sapply(seq_along(sizes), function(j) {
      x <- m[seq_len(sizes[j]), j]
      one <- ks.test(x, "pnorm", sd = 1.2)
      two <- ks.test(x, m[, 1 + j %% 2 + length(sizes)])
      normal <- shapiro.test(x)
      c(one$statistic, one$p.value, two$statistic, two$p.value, normal$statistic, normal$p.value)
    })
  }
  sizes <- c(4, 5, 6, 11, 12, 40, 100, 110, 120)
  m <- matrix(rnorm(120 * 11) + rep(c(0, 0.3), each = 120, length.out = 120 * 11), 120)
  expect_equal(gpu_function(f, strict = TRUE)(m, sizes), f(m, sizes), tolerance = 1e-9)
})

test_that("a loop ranks ties in any way, and counts in bins", {
  skip_without_nvrtc()
  m <- matrix(c(2, 1, NA, 2, 2, NA, 0.3, 3), 8, 300)
  f <- function(m) {
    apply(m, 2, function(x) {
      c(
        rank(x, ties.method = "last"), rank(x, "keep"), ppoints(x), arrayInd(which.max(x), c(2, 4)),
        hist(x, c(0, 0.1 * 3, 2, 3), right = FALSE, plot = FALSE)$counts, as.dist(outer(x, x, "-"))
      )
    })
  }
  expect_equal(gpu_function(f, strict = TRUE)(m), f(m))
  g <- function(m) {
    apply(m, 2, function(x) {
      c(pacf(x, 3, plot = FALSE)$acf, cov.wt(cbind(x, x^2), x)$cov, fivenum(x))
    })
  }
  expect_equal(gpu_function(g, strict = TRUE)(abs(named_data()$m)), g(abs(named_data()$m)))
  random <- gpu_function(function(m) apply(m, 2, rank, ties.method = "random"), strict = TRUE)
  ranks <- withr::with_seed(1, random(m))
  expect_identical(ranks[-c(1, 4, 5), ], apply(m, 2, rank, ties.method = "first")[-c(1, 4, 5), ])
  orders <- table(apply(ranks[c(1, 4, 5), ], 2, paste, collapse = ""))
  expect_named(orders, c("345", "354", "435", "453", "534", "543"))
  expect_gt(chisq.test(orders)$p.value, 0.001)
})

test_that("a loop takes Spearman's test, and interpolates between tied points", {
  skip_without_nvrtc()
  withr::local_seed(1)
  m <- matrix(rnorm(15 * 6), 15) + outer(1:15, c(0, 0.1, -0.1, 0.3, -0.3, 9))
  f <- function(m, side) {
    apply(m, 2, function(x) {
      exact <- cor.test(x, seq_along(x), method = "spearman", alternative = side)
      tied <- cor.test(round(x), seq_along(x)^2 %% 7, method = "spearman", exact = FALSE)
      c(
        exact$statistic, exact$estimate, exact$p.value, tied$p.value,
        approx(round(x), x, c(0.5, 1), ties = max)$y, approx(sort(x), x, 0, ties = "ordered")$y
      )
    })
  }
  for (side in c("two.sided", "less")) {
    expect_equal(gpu_function(f, strict = TRUE)(m, side), f(m, side), tolerance = 1e-10)
  }
  tied <- function(m) apply(m, 2, function(x) cor.test(round(x), x, method = "spearman")$p.value)
  expect_warning(got <- gpu_function(tied, strict = TRUE)(m), "exact p-value with ties")
  expect_equal(got, suppressWarnings(tied(m)))
})

test_that("a refusal quotes the user's call, and not its definition", {
  skip_without_nvrtc()
  m <- matrix(c(1, 2, 4, 8, 3, 3, 5, 6), 4)
  expect_refusal(
    function(m) apply(m, 2, function(x) 1 + p.adjust(x / 10, "hommel")), m,
    message = "Cannot run `p.adjust(x/10, \"hommel\")` on the device: a loop cannot take it"
  )
  expect_refusal(
    function(m) apply(m, 2, function(x) approx(x, x, 4)$y), m,
    message = "Cannot run `approx(x, x, 4)` on the device: an iteration has met"
  )
})
