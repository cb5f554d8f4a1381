skip_without_nvrtc()

count_in <- function(source, text) lengths(regmatches(source, gregexpr(text, source, fixed = TRUE)))

# The loop has run in a kernel whose source has `mark`, and has given R's answer.
expect_by <- function(mark, f, ..., tolerance = 1e-12) {
  explained <- gpu_explain(gpu_function(f, strict = TRUE), ...)
  expect_match(paste(explained$kernels$source, collapse = ""), mark, fixed = TRUE)
  expect_equal(explained$value, f(...), tolerance = tolerance)
}

test_that("a column of a short matrix is checked once, and needs no loop", {
  energy <- function(q) q[1] + sum(q[2:4]^2) / q[1]
  f <- function(q, cells) vapply(seq_along(cells), function(i) energy(q[, cells[i]] * 2), 0)
  q <- matrix(runif(400), 4)
  cells <- sample(100L, 300L, replace = TRUE)
  expect_close_to_r(f, q, cells)
  source <- gpu_source(f, q, cells)
  expect_identical(count_in(source, "cudr::below("), 1L)
  expect_no_match(source, "for (", fixed = TRUE)
  # Another height gets a kernel of its own.
  for (rows in c(5, 9, 40)) expect_close_to_r(f, matrix(runif(rows * 100), rows), cells)
  expect_error(gpu_function(f)(q, c(cells, 101L)), "subscript out of bounds")
})

test_that("a check that is made on one path only is made again after it", {
  f <- function(m, rows) {
    vapply(seq_along(rows), function(i) {
      first <- if (i %% 2 == 0) m[rows[i], 1] else 0
      first + m[rows[i], 2]
    }, 0)
  }
  expect_error(gpu_function(f, strict = TRUE)(matrix(1, 9, 9), c(1L, 2L, 10L, 4L)), "out of bounds")
})

test_that("the host computes what all iterations share, and R's warning still comes", {
  f <- function(x, a, b) vapply(x, function(v) v * (a / b) + sqrt(a - b), 0)
  x <- runif(50)
  expect_no_match(sub(".*thread.begin", "", gpu_source(f, x, 3, 2)), " / ", fixed = TRUE)
  expect_as_in_r(f, x, 3, 2)
  expect_as_in_r(f, x, NA_integer_, 2L)
  expect_warning(gpu_function(f, strict = TRUE)(x, 1, 2), "NaNs produced")
})

test_that("positions are of 32 bits only while they fit", {
  f <- function(first, x) vapply(first:(first + 9L), function(i) x[i - first + 1L] + i, 0)
  x <- runif(10)
  expect_match(gpu_source(f, 5L, x), "const int at", fixed = TRUE)
  expect_match(gpu_source(f, 2147483000L, x), "const Index at", fixed = TRUE)
  for (first in c(5L, 536870910L, 2147483000L, -2147483000L)) expect_as_in_r(f, first, x)
  picked <- function(x, at) vapply(seq_along(at), function(i) x[at[i]], 0)
  expect_as_in_r(picked, x, c(1L, NA, 10L, 11L, .Machine$integer.max))
  expect_as_in_r(picked, x, c(1, NA, 2^32 + 1, 2^31))
})

test_that("a long vector that is written out becomes a table", {
  values <- runif(3000)
  f <- eval(bquote(function(at) {
    vapply(at, function(i) .(as.call(c(quote(c), values)))[i], 0)
  }))
  at <- sample(3001L)
  expect_identical(gpu_function(f, strict = TRUE)(at), values[at])
  expect_lt(count_in(gpu_source(f, at), "if ("), 9L)
})

test_that("few iterations over long vectors take a warp, a block or the grid each", {
  # The steps depend on one another, so the host cannot take the loop's place.
  descend <- function(x, starts) {
    vapply(starts, function(mu) {
      for (step in 1:4) {
        apart <- x - mu
        mu <- mu + mean(apart / (1 + apart^2)) + 1e-6 * which.max(apart) + 1e-3 * sd(apart)
      }
      mu
    }, 0)
  }
  expect_by("Team<32>", descend, rnorm(1000), runif(20))
  expect_by("Team<256>", descend, rnorm(30011), c(0, 1))
  expect_by("GridTeam", descend, rnorm(1e6), c(0, 1))
  # Lengths from 8 to 63 are planned alike, and may take a warp with lanes to spare.
  expect_close_to_r(descend, rnorm(9), runif(20))
  expect_no_match(gpu_source(descend, rnorm(7), runif(20)), "Team", fixed = TRUE)

  columns <- function(m) {
    total <- 0
    kept <- numeric()
    for (j in seq_len(ncol(m))) {
      s <- 1
      for (i in seq_len(nrow(m))) if (m[i, j] > 0) s <- s + m[i, j]
      m[, j] <- m[, j] / s
      m[1, j] <- m[1, j] + m[2, j]
      total <- total + s
      kept <- c(kept, s)
    }
    list(m, total, kept)
  }
  expect_by("team.rank()", columns, matrix(rnorm(2000 * 11), 2000))
})

test_that("a team leaves in order a loop whose turns depend on one another", {
  f <- function(m) {
    for (j in seq_len(ncol(m))) {
      v <- m[, j] - mean(m[, j])
      for (i in 2:length(v)) v[i] <- v[i] + 0.5 * v[i - 1]
      m[, j] <- v / (sum(sin(v)^2) + sum(cos(v)^4) + sum(exp(-v^2)))
    }
    m
  }
  expect_by("Team<", f, matrix(rnorm(1500 * 7), 1500))
})

test_that("one thread of a team sorts and solves, and tells the others", {
  trimmed <- function(x, starts) {
    vapply(starts, function(mu) {
      for (step in 1:3) {
        nearest <- sort(abs(x[1:40] - mu))
        shift <- solve(diag(3) + nearest[1:9], nearest[1:3])
        mu <- mu + mean(sin(x - mu)) + sum(shift) * median(nearest)
      }
      mu
    }, 0)
  }
  expect_by("team.hear", trimmed, rnorm(5000), runif(9))
  expect_by("GridTeam", trimmed, rnorm(200003), 0.5)
})

test_that("a team raises the error of the earliest turn", {
  f <- function(m, rows) {
    vapply(seq_len(ncol(m)), function(j) {
      s <- 0
      for (i in seq_along(rows)) s <- s + m[rows[i], j]
      s
    }, 0)
  }
  m <- matrix(runif(90), 9)
  rows <- rep(1:9, 300)
  expect_by("has_failed", f, m, rows)
  strictly <- gpu_function(f, strict = TRUE)
  expect_error(strictly(m, replace(rows, c(70, 97), c(10L, 0L))), "subscript out of bounds")
  expect_error(strictly(m, replace(rows, c(70, 97), c(0L, 10L))), "zero or negative")
})

test_that("results and draws do not depend on where a loop pauses", {
  walk <- function(limits) {
    total <- 0
    long <- integer()
    ends <- matrix(0, 2, length(limits))
    for (i in seq_along(limits)) {
      if (i %% 7L == 0L) next
      at <- c(0, 0)
      trail <- numeric(40)
      steps <- 0L
      if (i %% 2L == 0L) {
        while (sum(at^2) < limits[i]) {
          at <- at + rnorm(2)
          steps <- steps + 1L
          trail[steps %% 40L + 1L] <- at[1]
        }
      } else {
        repeat {
          steps <- steps + 2L
          if (runif(1) < 0.2) break
        }
      }
      for (k in seq_len(i)) at[2] <- at[2] + k
      ends[, i] <- at + sum(trail)
      total <- total + steps / 3
      if (steps > 12L) long <- c(long, i)
    }
    list(ends, total, long)
  }
  run <- function(slice) {
    withr::local_options(cudr.slice = slice)
    withr::with_seed(1, gpu_function(walk, strict = TRUE)(rep(20, 300)))
  }
  whole <- run(2^30)
  expect_gt(length(whole[[3]]), 0L)
  for (slice in c(1, 700, 5000)) expect_identical(run(slice), whole)
})

test_that("loops within loops go on where they paused", {
  f <- function(x, steps) {
    vapply(x, function(v) {
      for (round in seq_len(3 * steps / steps)) {
        for (k in seq_len(steps)) v <- 0.999999 * v + 1 / (k + round)
        v <- v / 2
      }
      v
    }, 0)
  }
  withr::local_options(cudr.slice = 1e5)
  expect_by("slice.restore(", compiler::cmpfun(f), c(1, 2), 1e6, tolerance = 1e-9)
})

test_that("the earliest error wins, in whichever slice it comes", {
  f <- function(ends) {
    vapply(seq_along(ends), function(i) {
      k <- 0
      while (k != ends[i]) k <- k + 1
      if (i > 1) stop("in ", i)
      k
    }, 0)
  }
  withr::local_options(cudr.slice = 50)
  # R never reaches the last iteration, which never ends.
  expect_error(gpu_function(f, strict = TRUE)(c(5, 400, 2, -1)), "in 2")
})

test_that("a long loop shows its progress, and a time limit stops it", {
  count <- gpu_function(strict = TRUE, function(ends) {
    vapply(ends, function(end) {
      k <- 0
      while (k != end) k <- k + 1
      k
    }, 0)
  })
  withr::local_options(cudr.slice = 100)
  expect_silent(count(1:300))
  shown <- withr::with_options(
    list(cudr.progress = 0), utils::capture.output(value <- count(1:300), type = "message")
  )
  expect_identical(value, as.numeric(1:300))
  expect_match(paste(shown, collapse = ""), " [1-9][0-9]%.*100%")
  withr::defer(setTimeLimit())
  expect_error({
    setTimeLimit(elapsed = 0.3, transient = TRUE)
    count(c(-1, -1))
  }, "time limit")
  setTimeLimit()
  expect_identical(count(c(3, 4)), c(3, 4))
})

test_that("an append that cannot fit is refused before it starts", {
  f <- function(n) {
    all <- numeric()
    for (i in seq_len(n)) for (j in seq_len(n)) all <- c(all, i + j)
    all
  }
  expect_error(gpu_function(f)(1e6), class = "CUDA_ERROR_OUT_OF_MEMORY")
  expect_as_in_r(f, 30)
})

test_that("Ctrl-C stops a compile that would take minutes", {
  skip_without_nvrtc()
  skip_on_os("windows")
  skip_if_not(
    sum(unlist(nvrtcVersion()) * c(100, 1)) >= 1208, "NVRTC cannot be stopped before 12.8"
  )
  outcome <- in_new_r({
    steps <- lapply(runif(3000), function(level) bquote(a <- if (a > .(level)) sin(a) else a + 1))
    f <- eval(bquote(function(x) sapply(x, function(a) .(as.call(c(quote(`{`), steps))))))
    system(paste("(sleep 3; kill -INT", Sys.getpid(), ")"), wait = FALSE)
    tryCatch(gpu_function(f, strict = TRUE)(c(1, 2)), interrupt = function(condition) "stopped")
  })
  expect_identical(outcome, "stopped")
})
