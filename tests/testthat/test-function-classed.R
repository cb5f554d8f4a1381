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
    cbind(d, twice = d$u * 2), cbind(1, as.matrix(numbers)) %*% 1:3, as.matrix(dist(points)),
    sqrt(dist(points)) / 2, sum(ifelse(d$u > 0.5, "high", "low") == "low"),
    median(dist(points)), mean(as.numeric(stats::filter(d$u, 0.5, "recursive"))),
    table(side = ifelse(d$u > 0.5, "high", "low"), g = d$g)
  )
  mean.dist <- function(x, ...) "mine"
  expect_rs_answer(
    colMeans(d), mean(dist(points)), cbind(d$u * 2, d), with(d, absent), sum(d), d[, "absent"],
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
