# A loop whose turns all queue the same work is replayed as a graph. No other loop may be.

first <- c(3, 1, 4, 1, 5, 9, 2, 6)
second <- c(2, 7, 1, 8, 2, 8, 1, 8)

graphs_of <- function(body, start = NULL, result = x, steps = 109) {
  f <- stepping(substitute(body), substitute(start), substitute(result))
  environment(f) <- parent.frame()
  counts_of(f, first, second, steps)$graphs
}

test_that("a graph takes most turns of a long loop, whatever their number", {
  skip_without_nvrtc()
  for (steps in c(99, 100, 101, 108, 109)) {
    graphs <- graphs_of(x[-1] <- x[-1] + x[-8] / 64, NULL, c(x, step), steps)
    expect_equal(graphs, if (steps < 100) 0 else (steps - 13) %/% 8)
  }
})

test_that("vectors and single numbers pass from one replay to the next", {
  skip_without_nvrtc()
  shifted <- function(v) v[c(2:8, 1)]
  expect_gt(graphs_of(x <- shifted(x) + y), 0)
  expect_gt(graphs_of(x[2:3] <- x[3:2] + x[5:6]), 0)
  expect_gt(graphs_of(x <- x * (0.6 + 0.8i) + y, x <- x * 1i), 0)
  expect_gt(graphs_of(x <- cumsum(x) / 8 + y), 0)
  expect_gt(graphs_of({
    after <- x - y / 64
    y <- y + after / 64
    before <- x
    x <- after
  }, NULL, c(x, y, before, after)), 0)
  expect_gt(graphs_of({
    total <- total + sum(x * y)
    x <- x + 1 / total
  }, total <- 0, c(x, total)), 0)
  expect_gt(graphs_of({
    is_odd <- !is_odd
    if (is_odd) kept <- x <- x + y else x <- x / 2 + 1
  }, is_odd <- FALSE, c(x, kept)), 0)
})

test_that("other variables keep their values", {
  skip_without_nvrtc()
  expect_gt(graphs_of(x[2:3] <- x[3:2] + 1, {
    x <- x + 0
    same <- x
    pending <- x * 2
  }, c(x, same, pending)), 0)
})

test_that("turns that differ are all evaluated", {
  skip_without_nvrtc()
  expect_identical(graphs_of(x <- rev(x) + step), 0L)
  expect_identical(graphs_of(x <- rev(x) + now(), now <- function() step), 0L)
  expect_identical(graphs_of(x <- rev(x) + (k <- k + 1), k <- 0), 0L)
  expect_identical(graphs_of(x <- x[-1], x <- rep(x, 20)), 0L)
  expect_identical(graphs_of(if (x[1] < 50) x <- x + y), 0L)
  expect_identical(graphs_of({
    k <- (k + 1) %% 3
    x <- rev(x) + k
  }, k <- 0), 0L)
  expect_identical(graphs_of({
    spare <- x
    x <- y
    y <- z
    z <- spare
    sum(x)
  }, {
    z <- x + y
    x <- x + 0
    y <- y + 0
  }, c(x, y, z)), 0L)
})

test_that("each turn has its effects, with or without a handler", {
  skip_without_nvrtc()
  outcomes <- in_new_r(data = list(stepping = stepping, x = first), {
    options(cudr.small = 1)
    count <- 0
    makeActiveBinding("ticks", function() count <<- count + 1, environment())
    ticked <- function(v) rev(v) + ticks
    counted <- function() count <<- count + 1
    bodies <- alist(
      x <- rev(x) + ticks, x <- ticked(x), x <- rev(x) + counted(), x <- rev(x) + 0 * runif(1),
      x <- rev(x) + length(cat(".")), x <- rev(x) + (count <<- count + 1)
    )
    run <- function(f) {
      count <<- 0
      set.seed(1)
      printed <- capture.output(value <- f(x, x, 120))
      list(value, printed, count, runif(1))
    }
    programs <- lapply(bodies, function(body) stepping(body))
    list(got = lapply(lapply(programs, gpu_function), run), want = lapply(programs, run))
  })
  expect_identical(outcomes$got, outcomes$want)
  for (body in alist(x <- rev(x) + is.na(sqrt(-1)), x <- rev(x) + is.na(sqrt(-y)))) {
    f <- stepping(body)
    want <- events_of(f, first, second, 120)
    expect_identical(events_of(gpu_function(f), first, second, 120), want)
  }
})

test_that("an error within a replay is raised", {
  skip_without_nvrtc()
  f <- stepping(quote({
    x[x > 0] <- x[x > 0] - 1
    x <- x + y / (x - 50)
  }))
  x <- first + 100
  expect_error(f(x, x * 0, 120), "NAs are not allowed")
  work <- gpu_profile(expect_error(gpu_function(f)(x, x * 0, 120), "NAs are not allowed"))
  expect_true("graph" %in% work$kind)
})

test_that("a replay leaves no memory behind", {
  skip_without_nvrtc()
  f <- gpu_function(stepping(quote(x <- rev(x) + y)))
  used_after <- function(steps) {
    f(first, second, steps)
    gc()
    gpu_memory()$used
  }
  expect_identical(used_after(200), used_after(3))
})
