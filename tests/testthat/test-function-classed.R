# Data frames, tables, series and distances outside loops.

withr::with_seed(1, {
  d <- data.frame(u = runif(5000), k = rpois(5000, 2), g = gl(2, 1, 5000), row.names = 5000:1 * 2)
  points <- matrix(rnorm(200), 100)
})
numbers <- d[1:2]

test_that("the device takes the values of classes whose methods are known", {
  withr::local_options(cudr.small = NULL)
  expect_on_device(
    colMeans(numbers), rowSums(numbers), cor(numbers), with(d, sum(u * k)), d[d$u > 0.5, ],
    data.frame(d$u * 2, sqrt(d$k)), as.data.frame(t(rbind(d$u * 2, 1))), cbind(d$u * 2, d),
    binom.test(sum(d$u > 0.5), 5000), as.data.frame(d$u * 2),
    subset(d, u > k), subset(d, u > k, c(k, g)), subset(d, u > k, select = -u),
    transform(d, z = u * k, h = g),
    cbind(d, twice = d$u * 2), cbind(1, as.matrix(numbers)) %*% 1:3, as.matrix(dist(points)),
    sqrt(dist(points)) / 2, sum(ifelse(d$u > 0.5, "high", "low") == "low"),
    median(dist(points)), mean(as.numeric(stats::filter(d$u, 0.5, "recursive"))),
    table(side = ifelse(d$u > 0.5, "high", "low"), g = d$g)
  )
  mean.dist <- function(x, ...) "mine"
  expect_rs_answer(
    colMeans(d), mean(dist(points)), cbind(d$u * 2, ts(d$k)), with(d, absent), sum(d),
    d[, "absent"], cbind(sum(d$u), table(d$g)), table(d$u > 0.5, d$g),
    with(d, {
      u <- u * 2
      max(u)
    })
  )
})

test_that("a matrix picks cells, and R's own functions are applied to a few long vectors", {
  withr::local_options(cudr.small = NULL)
  m <- cbind(a = d$u, b = d$k)
  rows <- seq_len(nrow(m))
  expect_on_device(
    (m * 2)[cbind(rows, 1 + (d$u > 0.5))], apply(m, 2, sd), apply(m, 2, quantile, c(0.1, 0.9)),
    sapply(numbers, median), apply(m, 2, cumsum)
  )
  expect_rs_answer((m * 2)[cbind(rows, d$k)], (m * 2)[cbind(rows, c(1, NA))])
})

test_that("R picks the names of what the device sorts, finds and repeats", {
  x <- c(b = 3, a = NA, c = -1, d = 3, e = 0.5)
  m <- cbind(u = x, v = 5:1)
  expect_on_device(
    sort(x, decreasing = TRUE), which(x > 0), which.max(x), which.min(x), rev(x * 2),
    rep(x, each = 2), rep(x, c(2, 0, 1, 0, 3)), diff(x), diff(m), complete.cases(m),
    which(m > 2, arr.ind = TRUE), which(unname(m) > 2, arr.ind = TRUE),
    mean(x, trim = 0.25, na.rm = TRUE), order(x, m[, "v"]), array(x * 2, c(2, 3, 2)),
    cut(m[, "v"] / 3, 4)
  )
  expect_rs_answer(
    which(x > 9), which.max(x * NA), sort(x * NA), rep(x, -1), rep(x, 1:2), cut(x, 3),
    cut(m[, 2], 1), order(x, 1:2), array(x * 2, c(2, -1)), which(m > 9, arr.ind = TRUE)
  )
})
