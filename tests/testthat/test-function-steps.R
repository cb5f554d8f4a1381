# Slices, masks and serial loops over whole arrays: what they ask of the device, and the order in
# which their warnings and errors come.

withr::local_seed(1)
square <- matrix(runif(900), 30)
other <- matrix(runif(900), 30)

test_that("slices, masks and rearrangements fuse into one kernel", {
  skip_without_nvrtc()
  for (code in alist(
    x[-1] - x[-900], x[-1, ] * y[-30, ], t(x) + y, outer(x[, 1], y[2, ], "-") * x,
    sweep(x, 2, y[1, ]) / y, aperm(array(x, c(9, 10, 10)), c(3, 1, 2)) + 1,
    {
      x[x < 0.5] <- 0
      x + y
    },
    {
      diag(x) <- 0
      x * y
    },
    {
      x[2:29, 2:29] <- x[1:28, 2:29] + x[3:30, 2:29]
      x
    }
  )) {
    counts <- counts_of(eval(bquote(function(x, y) .(code))), square, other)
    expect_identical(
      counts[c("kernels", "bytes", "waits")], list(kernels = 1L, bytes = 0, waits = 0),
      label = deparse1(code)
    )
  }
})

test_that("several summaries of one input share a pass and a wait", {
  skip_without_nvrtc()
  counts <- counts_of(function(x) max(x) - min(x) + mean(x[x > 0.5]) / sum(x^2), square)
  expect_identical(counts[c("kernels", "waits")], list(kernels = 1L, waits = 1))
})

test_that("scale(), max.col(), cut() and rowsum() move little and seldom wait", {
  skip_without_nvrtc()
  withr::local_options(cudr.small = NULL)
  tall <- matrix(runif(15000), 5000)
  for (code in alist(
    crossprod(scale(x)), max.col(x, "first"),
    rowsum(x, cut(x[, 1], 0:5 / 5, labels = FALSE, include.lowest = TRUE))
  )) {
    counts <- counts_of(eval(bquote(function(x) .(code))), tall)
    expect_lte(counts$bytes, 8192)
    expect_lte(counts$waits, 3)
  }
})

test_that("further steps add a few kernels each, and no wait or transfer", {
  skip_without_nvrtc()
  expect_steps <- function(kernels, body, start = NULL) {
    f <- stepping(substitute(body), substitute(start))
    few <- counts_of(f, square, other, 3)
    many <- counts_of(f, square, other, 13)
    label <- deparse1(substitute(body))
    expect_lte((many$kernels - few$kernels) / 10, kernels, label = label)
    expect_identical(many[c("bytes", "waits")], few[c("bytes", "waits")], label = label)
    expect_lte(many$waits, 2, label = label)
  }
  expect_steps(1, x[i, i] <- (x[i - 1, i] + x[i + 1, i] + x[i, i - 1] + x[i, i + 1]) / 4, i <- 2:29)
  expect_steps(2, x <- x - y * sum(x * y) / sum(y^2) / 2)
  expect_steps(1, x <- ifelse(x > y, x - y, x + y))
  expect_steps(4, {
    x[x > 0] <- x[x > 0] - 1
    y[x < 0] <- y[x < 0] / 2
    x <- x + y / (x - 50)
  })
  expect_steps(2, {
    rest <- (step + 1):30
    x[rest, step] <- x[rest, step] / x[step, step]
    x[rest, rest] <- x[rest, rest] - x[rest, step] %o% x[step, rest]
  }, x <- x + diag(30, 30) * (y > -1))
  expect_steps(3, {
    live <- Mod(x) < 2
    x[live] <- x[live]^2 + y[live]
  }, x <- x * 1i)
  # The sum may overflow, and the tests have a handler for its warning.
  expect_steps(2, x[] <- as.integer(x[c(2:30, 1), ] + x == 1L), x <- (x > y) + 0L)
})

# In the third step, the mask of the first assignment has an NA.
failing <- function(rest) {
  stepping(bquote({
    x[x > 0] <- x[x > 0] - 1
    x <- x + y / (step - 2)
    .(rest)
  }))
}
starts <- c(5, 6, 7, 8)
nudges <- c(0, 1, 0, 1)
later_code <- alist(
  NULL, cat(step, "\n"), message(step), if (step == 4) stop("later"),
  if (step == 3) warning("late"), y[[step + 2]], sqrt(2 - step), z <- sqrt(y - step + 2),
  y[y > 0] <- y[y > 0] * c(1, 1), as.integer(step * 1e9), if (sum(y) > 0) print(step),
  for (i in 1:4) y[i] <- y[i] * sqrt(2 - step)
)

test_that("a late error comes after all that R does before it, and nothing else", {
  skip_without_nvrtc()
  for (rest in later_code) {
    f <- failing(rest)
    want <- events_of(f, starts, nudges, 6)
    expect_match(want$value, "NAs are not allowed")
    got <- events_of(gpu_function(f), gpu_array(starts), gpu_array(nudges), 6)
    want$events <- unique(want$events)
    got$events <- unique(got$events)
    expect_identical(got, want, label = deparse1(rest))
  }
})

test_that("so it does where no handler waits for warnings", {
  skip_without_nvrtc()
  programs <- lapply(c(later_code[1:6], quote(seen <<- step)), function(rest) {
    `environment<-`(failing(rest), globalenv())
  })
  outcomes <- in_new_r(data = list(programs = programs, x = starts, y = nudges), {
    run <- function(f, x, y) {
      assign("seen", 0, globalenv())
      printed <- capture.output(error <- suppressMessages(try(f(x, y, 6), silent = TRUE)))
      list(printed, attr(error, "condition")[c("message", "call")], seen)
    }
    list(
      got = lapply(programs, function(f) run(gpu_function(f), gpu_array(x), gpu_array(y))),
      want = lapply(programs, run, x, y)
    )
  })
  expect_identical(outcomes$got, outcomes$want)
})

test_that("late warnings keep their number and their order", {
  skip_without_nvrtc()
  for (rest in alist(NULL, message(step), as.integer(step * 1e9), k <- k + 1L, y <- y + 1:3)) {
    f <- stepping(bquote({
      x <- x - 2
      root <- sqrt(x)
      .(rest)
    }), quote(k <- as.integer(x) + 2147483636L), quote(list(x, root)))
    got <- events_of(gpu_function(f), starts, nudges, 6)
    expect_identical(got, events_of(f, starts, nudges, 6), label = deparse1(rest))
    expect_gte(length(got$events), 4L)
  }
})

test_that("a handler's assignment is seen by the next step", {
  skip_without_nvrtc()
  stride <- 2
  moved <- function(x) x - stride
  for (move in alist(x <- x - stride, x <- moved(x), x <- sapply(x, moved))) {
    f <- stepping(bquote({
      .(move)
      root <- sqrt(x)
    }))
    run <- function(g) {
      stride <<- 2
      withCallingHandlers(g(starts, nudges, 6), warning = function(w) {
        stride <<- -1
        invokeRestart("muffleWarning")
      })
    }
    expect_identical(run(gpu_function(f)), run(f), label = deparse1(move))
  }
})
