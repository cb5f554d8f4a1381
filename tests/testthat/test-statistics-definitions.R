# Functions that cudr defines in simpler R: within an iteration, and on whole vectors.

m <- cbind(c(3, 1, 4, 1, 5, 9, 2, 6), c(2, 7, NA, 8, 2, 8, NaN, 8), c(-1, 0, 0.5, 2, 3, 3, 7, 11))
g <- factor(c("a", "b", "a", NA, "b", "a", "b", "b"), c("b", "a", "unused"))
withr::with_seed(1, {
  noise <- matrix(rnorm(90), 30)
  design <- cbind(one = 1, u = runif(30), v = rnorm(30))
  counts <- matrix(rpois(90, 3), 30)
})

# Runs the expressions in one kernel, with `x` as each column in turn.
expect_by_column <- function(columns, ..., tolerance = 1e-10) {
  all <- substitute(list(...))
  code <- bquote(lapply(seq_len(ncol(.(substitute(columns)))), function(j) {
    x <- .(substitute(columns))[, j]
    .(all)
  }))
  eval(bquote(expect_on_device(.(code), tolerance = .(tolerance))), parent.frame())
}

test_that("functions of vectors match R within an iteration", {
  expect_by_column(
    m, replace(x, 2, 0), vector("numeric", j), rep.int(j, 2), pmax.int(x, 2), pmin.int(x, 2),
    rep(1:3, c(j, 0, 2)), is.unsorted(x), is.unsorted(x, TRUE, TRUE), identical(x, m[, 2]),
    rle(x)$lengths, rle(x)$values, embed(x, 3), toeplitz(x[1:3]), c(na.omit(x)),
    complete.cases(x, m), Filter(function(v) v > 2, x), Position(function(v) isTRUE(v > 8), x),
    proportions(x), proportions(m * j, 2), which(m > j, arr.ind = TRUE),
    aperm(array(x, c(2, 1, 4)), c(3, 1, 2)), head(m * j, -6), seq.int(j, 9, 2)
  )
  expect_by_column(
    m, union(x, 1:3), setdiff(x, c(8, NA)), intersect(x, c(3, NaN, 1)), is.element(3, x),
    anyDuplicated(x), order(m[, 1] > 2, x, decreasing = TRUE), sort(c(b = x[3], a = x[1], c = 0)),
    tabulate(x[x > 0])
  )
  empty <- m[0, ]
  expect_by_column(
    empty, union(x, x), anyDuplicated(x), is.unsorted(x), rle(x)$lengths, mean(x, trim = 0.1),
    quantile(x, 0.5, type = 6)
  )
})

test_that("summaries and measures match R within an iteration", {
  expect_by_column(
    m, mean(x, trim = 0.2), mean(x, 0.2, TRUE), fivenum(x), mad(x, na.rm = TRUE),
    quantile(x, c(0, 0.3, 1), TRUE, type = 1), quantile(x, 0.3, TRUE, type = 6),
    quantile(x, 0.025, TRUE, type = 8), ecdf(x)(c(2, NA, 8)),
    cor(x, m[, 3], method = "spearman"), cor(x, m[, 3], "complete.obs", "kendall"),
    cov(x, m[, 1], use = "pairwise")
  )
  expect_by_column(
    noise, cov2cor(crossprod(design * x)), norm(design * x), norm(design * x, "F"),
    norm(design * x, "I"), norm(x, "2"), bw.nrd0(x), approxfun(x, 1:30)(c(-9, 0, NA)),
    approx(x, 1:30, c(0, 9), "constant", rule = 2)$y, as.matrix(dist(matrix(x[1:6], 3))),
    c(acf(x, 4, plot = FALSE)$acf), c(stats::filter(x, c(0.5, 0.2), "recursive", init = 1:2)),
    c(stats::filter(x, rep(1, 3)))
  )
  expect_rs_answer(
    sapply(1:3, function(j) quantile(m[, j], 0.5, type = 6)),
    sapply(1:3, function(j) cor(m[, j], rep(1, 8), method = "kendall")),
    lapply(1:3, function(j) na.omit(m[, j])),
    lapply(1:2, function(j) stats::filter(noise[, j], 1:2)),
    lapply(1:2, function(j) rle(m[, j])),
    sapply(1:2, function(j) embed(m[, j], 9)),
    sapply(1:2, function(j) embed(m[, j], 2.5))
  )
})

test_that("an iteration makes factors and works on groups", {
  expect_by_column(
    m, c(tapply(x, g, sum)), c(table(g[x > 1])), c(table(round(m[, 1] / j))),
    c(table(g, m[, 1] > j)), sapply(split(x, g), length), ave(x, m[, 1] > 2),
    rowsum(x, m[, 1] %% 2), nlevels(factor(m[, 1] %/% j)), cut(x, c(0, 2, 8), labels = FALSE),
    as.integer(cut(x, 0:3, include.lowest = TRUE, right = FALSE)),
    as.integer(factor(trunc(x), levels = c(8, 1)))
  )
  expect_rs_answer(
    lapply(1:3, function(j) table(m[, j])),
    lapply(1:3, function(j) factor(m[, j])),
    lapply(1:3, function(j) tapply(m[, j], g, mean)),
    sapply(1:3, function(j) tapply(m[, j], g, mean)),
    lapply(1:3, function(j) c(table(cut(m[, j], c(0, 2, 8)))))
  )
})

test_that("the levels of an iteration's factor are distinct, and compared as strings", {
  expect_by_column(m, as.integer(factor(x > 2, c(TRUE, FALSE))))
  expect_rs_answer(
    sapply(1:2, function(j) as.integer(factor(m[, 1] > j, 0:1))),
    sapply(1:2, function(j) as.integer(factor(m[, 1] %% j, c(FALSE, TRUE)))),
    sapply(1:2, function(j) as.integer(factor(m[, 1] * j, m[, 1])))
  )
})

test_that("tests of means, variances and ranks match R", {
  expect_by_column(
    noise, c(t.test(x, conf.level = 0.9)$conf.int), c(t.test(x, m[, 2], "less")$conf.int),
    c(cor.test(x, design[, 2])$conf.int), var.test(x, m[, 2])$p.value, var.test(x, m[, 2])$parameter
  )
  expect_by_column(
    noise, wilcox.test(x)$p.value, wilcox.test(x[1:9], x[10:30], "greater")$p.value,
    wilcox.test(round(x), m[, 2], exact = FALSE)$p.value, wilcox.test(x, design[, 2])$statistic
  )
  expect_rs_answer(sapply(1:3, function(j) wilcox.test(m[, j], m[, 1])$p.value))
})

test_that("fft(), kruskal.test() and Box.test() match R within an iteration", {
  expect_by_column(
    noise, fft(x), fft(x[1:7] * 1i, inverse = TRUE), kruskal.test(round(x[1:8]), g)$p.value,
    Box.test(x, 4, "Ljung-Box", 1)$p.value
  )
  expect_rs_answer(sapply(1:2, function(j) fft(c(1, Inf, j))))
})

test_that("tests and distributions of counts match R", {
  expect_by_column(
    counts, chisq.test(matrix(x[1:4] + 9, 2))$p.value, chisq.test(x + 9)$statistic,
    prop.test(x[1:2] + 9, c(30, 40))$p.value, prop.test(x[1] + 9, 30, 0.4, "less")$p.value,
    binom.test(x[1], 20, 0.3)$p.value, c(binom.test(x[1], 20)$conf.int),
    fisher.test(matrix(x[1:4], 2))$p.value,
    fisher.test(matrix(x[5:8], 2), alternative = "g")$p.value,
    dhyper(x, 7, 20, 9), phyper(x, 7, 20, 9, lower.tail = FALSE), dmultinom(x[1:3], prob = 1:3)
  )
  expect_on_device(sapply(c(400, 700), function(q) log(phyper(q, 1000, 9000, 1000, FALSE))))
  expect_rs_answer(
    sapply(1:2, function(j) chisq.test(matrix(counts[1:4, j], 2))$p.value),
    sapply(1:2, function(j) chisq.test(matrix(m[1:4, j], 2))$p.value),
    sapply(c(-1, NA, 2), function(q) phyper(q, 3, 4, 2))
  )
})

test_that("tests of counts ignore and refuse the arguments that R does", {
  expect_rs_answer(
    sapply(1:2, function(j) chisq.test(matrix(counts[1:4, j] + 9, 2), c(1, 1, 2, 2))$p.value),
    sapply(1:2, function(j) fisher.test(matrix(c(9, j, j, 9), 2), c(1, 1, 2, 2))$p.value),
    sapply(1:2, function(j) chisq.test(array(counts[1:8, j] + 9, c(2, 2, 2)))$p.value),
    sapply(1:2, function(j) prop.test(j + 9, 30, conf.level = 1)$p.value),
    sapply(1:2, function(j) binom.test(j, 30, conf.level = 0)$p.value)
  )
})

test_that("draws of counts and series have the right moments", {
  withr::local_seed(1)
  draws <- gpu_function(strict = TRUE, function() {
    replicate(2000, {
      series <- arima.sim(list(ar = 0.5, ma = 0.4), 2, sd = 2)
      c(rhyper(1, 7, 13, 8), rmultinom(1, 10, c(1, 0, 3)), series[1]^2, series[1] * series[2])
    })
  })()
  variance <- 4 * (1 + sum(ARMAtoMA(0.5, 0.4, 99)^2))
  want <- c(8 * 7 / 20, 2.5, 0, 7.5, variance, variance * ARMAacf(0.5, 0.4, 1)[[2]])
  expect_true(all(abs(rowMeans(draws) - want) <= 4 * apply(draws, 1, sd) / sqrt(2000)))
})

test_that("fits and factors match R within an iteration", {
  deficient <- cbind(design, w = design[, 2] - design[, 3])
  expect_by_column(
    noise, lm.wfit(design, x, 1:30)$coefficients, lm.wfit(deficient, x, 1:30)$residuals,
    qr.coef(qr(deficient), x), qr.resid(qr(design), x), qr(deficient * x)$rank
  )
  expect_by_column(
    noise, svd(deficient * x)$d, abs(svd(matrix(x, 3))$u), prcomp(design * x, scale. = TRUE)$sdev
  )
  expect_by_column(
    counts, glm.fit(design, x, family = poisson())$coefficients,
    glm.fit(design, x > 2, family = binomial("probit"))$deviance
  )
  expect_rs_answer(
    sapply(1:2, function(j) glm.fit(deficient, counts[, j], family = poisson())$coefficients),
    sapply(1:2, function(j) glm.fit(design, design[, j + 1] > 0.5, family = binomial())$iter),
    sapply(1:2, function(j) svd(m * j)$d)
  )
})

test_that("an argument by position has the meaning that R gives it", {
  expect_by_column(noise, prcomp(design * x, TRUE, FALSE)$sdev)
  expect_rs_answer(
    sapply(1:2, function(j) ave(m[, j], m[, 1] > 2, sum)),
    sapply(1:2, function(j) hist(m[, 1] + j, 0:12, FALSE, plot = FALSE)$counts),
    hist(m[, 1], 0:12, FALSE, plot = FALSE), weighted.mean(m[, 2], m[, 1], TRUE),
    sapply(1:2, function(j) weighted.mean(m[, j], m[, 1], TRUE)),
    lm.fit(design, noise[, 1], 0.5)$coefficients
  )
})

test_that("optim() and integrate() take R's steps within an iteration", {
  loss <- function(p, x) -sum(dnorm(x, p[["mu"]], exp(p[["s"]]), log = TRUE))
  start <- c(mu = 1, s = 1)
  expect_by_column(
    noise, optim(start, loss, x = x), optim(start, loss, x = x, method = "BFGS", hessian = TRUE),
    tolerance = 1e-6
  )
  expect_by_column(noise, {
    fit <- optim(start, loss, x = x, method = "L-BFGS-B", lower = c(0, -5), upper = 3)
    c(fit$par, fit$value, fit$counts, fit$convergence)
  }, tolerance = 1e-6)
  expect_on_device(sapply(c(0.5, 2), function(a) {
    peak <- integrate(function(t) t^(a - 1), 0, 1)
    c(peak$value, peak$subdivisions, integrate(dnorm, -Inf, a)$value)
  }))
  expect_rs_answer(
    sapply(1:3, function(j) optim(start, loss, x = m[, j])$value),
    sapply(0:1, function(a) integrate(function(t) t^(a - 1), 0, 1)$value)
  )
})

test_that("a choice that is not a string is left to R", {
  u <- noise[, 1]
  v <- noise[, 2]
  expect_rs_answer(
    cor(u, v, method = NULL), cov(u, v, method = NULL), p.adjust(pnorm(u), NULL),
    t.test(u, alternative = NULL), cor.test(u, v, method = NULL), rank(u, ties.method = NULL),
    acf(u, type = NULL, plot = FALSE), Box.test(u, type = NULL), dist(design, 1), max.col(design, 1)
  )
})

test_that("the same functions take whole vectors", {
  x <- c(m)
  y <- noise[, 1]
  z <- noise[, 2]
  expect_on_device(
    list(union(x, y), setdiff(x, 8), intersect(x, 1:3), is.unsorted(y), anyDuplicated(x)),
    list(rle(x), embed(y, 2), toeplitz(y), fivenum(x), proportions(y), factor(counts[, 1])),
    list(cov2cor(cov(noise)), norm(noise, "F"), cor(y, z, method = "spearman"), cor(noise, y)),
    summary(x), ecdf(y), acf(y, plot = FALSE), t.test(y, z), cor.test(y, z), density(y),
    Box.test(y, 3), stats::filter(y, -0.9, "recursive", init = 2)
  )
})
