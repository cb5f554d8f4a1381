skip_without_nvrtc()
withr::local_seed(1)

x <- c(rnorm(29), NA)
site <- factor(sample(c("a", "b", "d"), 30, TRUE), letters[1:4])
year <- sample(c(2021L, 2019L, 2020L), 30, TRUE)
gappy <- replace(site, c(3, 7), NA)
words <- as.character(site)
level_names <- c("low", "high")
odd <- c(2, NA, -0, NaN, 0, Inf, 2, NA, NaN, -Inf, 0.5)

test_that("match(), %in%, unique() and duplicated() tell NA from NaN, and keep the first", {
  expect_on_device(
    match(rev(odd), odd), match(odd, c(5, 0, NA), nomatch = 0), match(year, 2020:2030), unique(odd),
    odd %in% c(NaN, 2L), duplicated(odd), unique(year), unique(x > 0), match(c(1, Inf), odd[2:4]),
    lapply(1:3,
      function(i) list(match(odd * i, odd), unique(year %% (i + 1L)), duplicated(odd > i)))
  )
  expect_rs_answer(
    match(site, "b"), unique(site), unique(matrix(year, 10)), duplicated(year, fromLast = TRUE),
    match(year, NULL), year %in% c("2020", "x"), match(odd, odd, incomparables = 2),
    unique(c(a = 1, b = 1) * 2)
  )
})

test_that("tapply() and ave() take factors, unused levels, NA and any function", {
  expect_on_device(
    tapply(x, site, mean), tapply(x, gappy, mean, na.rm = TRUE), tapply(year, x > 0, max),
    tapply(x, list(site = site, year = year), length), tapply(x, year, range),
    tapply(x, words, function(v) sum(v^2)), tapply(year, site, sum, default = 0L),
    tapply(x, year, "median", simplify = FALSE), ave(x, site), ave(year, site, year > 2019L),
    ave(x, year, FUN = cumsum), ave(year, year, FUN = length), ave(x, year, FUN = rank)
  )
  expect_on_device(
    sapply(1:3, function(i) tapply(x * i, site, mean, na.rm = TRUE)),
    sapply(1:3, function(i) tapply(year + i, gappy[(1:30 + i) %% 30L + 1L], max)["b"]),
    sapply(1:3, function(i) ave(x * i, site) + ave(year, year %% (i + 1L), FUN = cumsum))
  )
  dates <- as.Date("2020-01-01") + year
  expect_rs_answer(
    tapply(x, site), tapply(x, site[-1L], sum), tapply(dates, site, max), tapply(x, dates, sum),
    tapply(x, odd[year - 2017L], sum), ave(x, gappy), ave(x), ave(x, site, FUN = max),
    tapply(x, site, toString), tapply(stats::setNames(x, year), site, which.max),
    ave(x, c(1, 1.1)[1L + (year > 2019L)], c(1.1, 1)[1L + (site == "a")]),
    tapply(x, list(), sum), ave(x, year, FUN = function(v) v[1:2]), tapply(x, site, stop, "no")
  )
})

test_that("the function of an iteration's tapply() sees names", {
  v <- c(a = 3, b = 1, c = 4, d = 2)
  by <- c(1L, 2L, 1L, 2L)
  expect_on_device(sapply(1:2, function(i) c(tapply(v * i, by, mean))))
  expect_rs_answer(sapply(1:2, function(i) c(tapply(v * i, by, function(u) sum(names(u) == "c")))))
})

test_that("the options of tapply() and aggregate() do not reach the function", {
  v <- c(3, 1, 4, 1.5, 9, 2.6)
  by <- factor(c("a", "b", "a", "b", "a", "b"), c("a", "b", "unused"))
  frame <- data.frame(v = replace(v, 1L, NA), by = by)
  kept <- v > 2
  expect_on_device(
    sapply(1:2, function(i) c(tapply(v * i, by, sum, default = 0))),
    sapply(1:2, function(i) c(tapply(v * i, by, sum, simplify = TRUE))),
    aggregate(v, list(by), mean, na.rm = TRUE)
  )
  expect_rs_answer(
    lapply(1:2, function(i) tapply(v * i, by, sum, simplify = FALSE)[1L][[1L]]),
    lapply(1:2, function(i) is.list(tapply(v * i, by, sum, simplify = FALSE))),
    aggregate(v, list(by), range, simplify = FALSE), aggregate(v, list(by), mean, drop = FALSE),
    aggregate(v ~ by, frame, mean, na.action = na.pass),
    aggregate(v ~ by, frame, mean, subset = kept),
    sapply(1:2, function(i) ks.test(v * i, v + 0.01, 3)$p.value)
  )
})

test_that("factors as results, and arrays as inputs, keep R's types and shapes", {
  totals <- array(c(3, 1, 4, 1.5), 4L, list(letters[1:4]))
  expect_rs_answer(
    tapply(x, site, function(v) factor("a")), rowsum(totals, c(1L, 2L, 1L, 2L)),
    lapply(1:2, function(i) lengths(matrix(i, 2L, 3L)))
  )
})

test_that("table(), rowsum() and cut() count and label as in R", {
  m <- cbind(p = x, q = 1)
  expect_on_device(
    table(gappy), table(year), table(site, late = year > 2019L), table(x > 0, year),
    table(round(x)), rowsum(x, year), rowsum(m, site), cut(x, c(-1, 0, 1)),
    cut(round(x), -1:1, labels = FALSE, include.lowest = TRUE),
    cut(round(x), c(1, -1, 0), level_names, TRUE, right = FALSE, ordered_result = TRUE)
  )
  expect_rs_answer(
    table(odd), table(gappy, useNA = "ifany"), table(year, year[-1L]), table(c(0.1 + 0.2, 0.3) * 1),
    table(as.character(site)), rowsum(year, site), rowsum(x, gappy),
    rowsum(x, year, reorder = FALSE),
    rowsum(x, c(0.1 + 0.2, 0.3)[1L + (year > 2019L)]), cut(x, 3),
    cut(x, c(0, 0)), cut(x, 1:3, "one"), table(year * NA)
  )
})
