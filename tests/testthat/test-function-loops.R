skip_without_nvrtc()

test_that("control flow works within an iteration", {
  collatz <- filling({
    n <- x[i]
    steps <- 0L
    while (n != 1) {
      n <- if (n %% 2 == 0) n / 2 else 3 * n + 1
      steps <- steps + 1L
    }
    out[i] <- steps
  })
  expect_as_in_r(collatz, 1:50)
  searches <- filling({
    if (x[i] %% 5L == 0L) next
    for (k in 2:9) {
      if (k == 3L) next
      if (x[i] %% k == 0L) break
    }
    half <- x[i]
    repeat {
      last <- half
      half <- half / 2
      if (half < 1) break
    }
    out[i] <- k + last
  })
  expect_as_in_r(searches, 1:40)
  swaps <- filling({
    a <- 0
    b <- 1
    for (k in seq_len(x[i])) {
      old <- a
      a <- b
      b <- old + b
    }
    out[i] <- a
  })
  expect_as_in_r(swaps, 0:20)
})

test_that("ranges run downward, are read once and leave their last value", {
  f <- function(n) {
    out <- numeric(4)
    for (i in n:2) {
      m <- i - 2L
      for (k in 1:m) {
        m <- 100L
        out[i] <- out[i] + k + 1
      }
    }
    list(out, i, k, m)
  }
  expect_as_in_r(f, 4L)
  expect_as_in_r(f, 1)
  empty <- function(x) {
    i <- 5
    for (i in x) stop("ran")
    i
  }
  expect_as_in_r(empty, integer())
})

test_that("helpers take defaults, vectors and functions, and may return early", {
  offset <- 3
  clamp <- function(v, low = 0, high = low + 1) {
    if (v < low) {
      return(low)
    }
    if (v > high) high else v
  }
  twice <- function(f, v, ...) f(f(v, ...), ...)
  polar <- function(v) if (v > 0) list(r = v, two = c(1, v)) else list(r = -v, two = c(v, offset))
  f <- filling({
    shift <- function(v, by) v + by * i
    p <- polar(x[i])
    out[i] <- clamp(x[i]) + clamp(high = 2, x[i]) + twice(shift, x[i], by = 2) + p$r * sum(p$two)
  })
  expect_as_in_r(f, c(-2, 0.5, 1.5, 3))
  changes_copy <- function(v) {
    v[1] <- 100
    sum(v)
  }
  expect_as_in_r(filling(out[i] <- changes_copy(x) + x[1]), c(1, 2, 3))
})

test_that("vectors live within an iteration", {
  f <- filling({
    v <- numeric(length(x))
    for (k in seq_along(v)) v[k] <- x[k] * i
    w <- v
    v[2:3] <- v[1:2]
    v[v > 20] <- -1
    total <- 0
    for (k in 1:2) total <- total + v
    out[i] <- sum(total) + mean(w[-i]) + sum(w[-c(1L, i)]) +
      max(x[1:i]) + which.min(v) + length(x[x > x[i]])
  })
  expect_close_to_r(f, c(3, 9, 4, 1, 7))
  algebra <- function(m, b) {
    out <- matrix(0, nrow(m), 2)
    for (i in seq_len(nrow(m))) {
      out[i, ] <- c(m[i, ] %*% b, sum(colSums(outer(m[i, ], b)) + t(m) %*% m[, 1]))
    }
    out
  }
  expect_close_to_r(algebra, matrix(rnorm(15), 5), rnorm(3))
})

test_that("scratch for long vectors is used in batches", {
  skip_on_gpu()
  total <- in_new_r(env = c(CUDR_CPU_MEMORY = "4000000"), {
    f <- function(x) {
      vapply(seq_along(x), function(i) {
        v <- x
        v[i] <- 0
        sum(v)
      }, 0)
    }
    sum(gpu_function(f)(as.double(1:1000)))
  })
  expect_identical(total, 999 * sum(1:1000))
})

test_that("assignment promotes a vector only if it happens", {
  f <- filling(if (x[i] > 2) out[i] <- 0.5, out = quote(integer(length(x))))
  expect_as_in_r(f, 1:4)
  expect_as_in_r(f, c(1L, 2L))
})

test_that("reductions of each kind follow R", {
  f <- function(x) {
    total <- 1L
    product <- 1
    low <- Inf
    seen <- FALSE
    first <- last <- -Inf
    first_at <- last_at <- latest <- 0L
    gradient <- c(0, 0)
    for (i in seq_along(x)) {
      total <- x[i] + total - 1L
      product <- product * (x[i] / 4)
      low <- min(low, x[i], NA, na.rm = TRUE)
      seen <- seen || x[i] == 3L || x[i] > 9L
      if (x[i] > first) {
        first <- x[i]
        first_at <- i
      }
      if (i > 1L && last <= x[i]) {
        last_at <- i
        last <- x[i]
      }
      if (x[i] == 2L) latest <- i
      gradient <- gradient + c(1, x[i])
    }
    list(total, product, low, seen, first, first_at, last, last_at, latest, gradient)
  }
  expect_close_to_r(f, sample(7L, 700L, replace = TRUE))
  expect_identical(unname(loop_places(f, 1:7)), "device")
  count <- function(x) {
    s <- 0L
    for (v in x) s <- s + v
    s
  }
  top <- .Machine$integer.max
  expect_warning(expect_identical(gpu_function(count)(c(top, 1L)), NA_integer_), "overflow")
  expect_refusal(count, c(top, 5L, -7L), message = "depends on the order")
  expect_refusal(count, c(top, 5L, NA), message = "depends on the order")
  all_small <- filling(out <- out && sqrt(x[i]) < 3, out = TRUE)
  expect_as_in_r(all_small, c(1, 16, 4))
  expect_refusal(all_small, c(16, -1), message = "use & or |")
})

test_that("extremes are kept by group, and by block", {
  f <- function(x, group) {
    top <- rep(-Inf, 4)
    first <- rep(1000L, 4)
    for (i in seq_along(x)) {
      top[group[i]] <- max(top[group[i]], x[i])
      first[group[i]] <- min(i, first[group[i]])
    }
    lows <- numeric(3)
    for (b in gpu_blocks(3)) {
      low <- gpu_shared(Inf)
      for (t in gpu_threads(100)) low <- min(low, x[(b - 1) * 100 + t])
      lows[b] <- low
    }
    list(top, first, lows)
  }
  expect_as_in_r(f, c(rnorm(299), NA), sample(4L, 300, replace = TRUE))
})

test_that("appends keep R's order, however many an iteration makes", {
  f <- function(x) {
    found <- NULL
    tail <- c(9, 9)
    for (i in seq_along(x)) {
      for (k in seq_len(x[i])) found <- c(found, i, k)
      tail[length(tail) + 1] <- x[i]
      x[i] <- x[i] + 1L
    }
    list(found, tail, x)
  }
  expect_as_in_r(f, sample(0:9, 300, replace = TRUE))
  expect_as_in_r(f, c(0L, 0L))
  in_field <- function(d) {
    for (i in 1:3) d$x[length(d$x) + 1] <- i
    d
  }
  expect_as_in_r(in_field, list(x = 0))
  columns <- function(d) {
    for (i in 1:3) d[length(d) + 1] <- i
    d
  }
  expect_as_in_r(columns, cars)
})

test_that("disjoint writes are proved through flattened and strided subscripts", {
  f <- function(n, m) {
    out <- numeric(2 * n * m)
    for (j in seq_len(m)) {
      for (i in seq_len(n)) {
        at <- (j - 1) * n + i
        out[2 * at] <- i
        out[2 * at - 1] <- out[2 * at] + j
      }
    }
    for (i in seq(1, n * m, by = 2)) out[i] <- out[i + 1] + out[i + n * m]
    out
  }
  expect_as_in_r(f, 6, 5)
  expect_identical(unname(loop_places(f, 6, 5)), c("device", "device"))
})

test_that("disjoint writes are proved through division and distinct subscripts", {
  f <- function(x, at) {
    grid <- matrix(0, 4, 2)
    for (i in seq_along(x)) grid[(i - 1) %% 4 + 1, (i - 1) %/% 4 + 1] <- x[i]
    turned <- x
    for (i in seq_along(x)) turned[i %% length(x) + 1L] <- x[i]
    for (i in at) x[i] <- x[i] * 2
    list(grid, turned, x)
  }
  expect_as_in_r(f, rnorm(8), c(7, 2, 3))
  expect_refusal(f, rnorm(8), c(7, 2, 2), message = "`x[i]`")
  expect_refusal(f, rnorm(8), c(7, 2, 2.5), message = "`x[i]`")
  expect_refusal(filling(out[i %% 7L + 1L] <- i), 1:8, message = "same element")
  expect_refusal(filling(out[i %/% 2L + 1L] <- i), 1:8, message = "same element")
})

test_that("a vector that each iteration extends is grown first", {
  expect_as_in_r(filling(out[i] <- x[i] * 2L, out = NULL), 1:5)
  expect_as_in_r(filling(out[i] <- x[i] > 2L, out = quote(c(a = 0))), 1:5)
  later <- function(out) {
    for (i in 5:6) out[i] <- i
    out
  }
  expect_as_in_r(later, 1:4)
})

test_that("a vector is not grown first where that would show", {
  counting <- function(x) {
    out <- numeric()
    so_far <- function() length(out)
    for (i in seq_along(x)) out[i] <- so_far()
    out
  }
  expect_as_in_r(counting, 1:4)
  with_gap <- function(x) {
    out <- NULL
    for (i in 2:4) out[i] <- list(x[i])
    out
  }
  expect_as_in_r(with_gap, 1:4)
  expect_as_in_r(filling(out[i] <- as.raw(i), out = NULL), 1:3)
  expect_as_in_r(filling(out[i] <- length(get("out")), out = NULL), 1:3)
})

test_that("a variable that is only sometimes an integer never hides an overflow", {
  f <- filling({
    v <- x[i]
    if (i > 1L) v <- v / 2
    out[i] <- v * 1000000L
  })
  expect_as_in_r(f, c(5L, 7L))
  expect_refusal(f, c(5000L, 7L), message = "start it as a double")
})

test_that("a carried loop goes to the host or into the thread", {
  down_columns <- function(m) {
    for (j in seq_len(ncol(m))) for (i in 2:nrow(m)) m[i, j] <- m[i - 1L, j] + m[i, j]
    m
  }
  down_rows <- function(m) {
    for (i in 2:nrow(m)) for (j in seq_len(ncol(m))) m[i, j] <- m[i - 1L, j] + m[i, j]
    m
  }
  m <- matrix(rnorm(42), 6)
  expect_as_in_r(down_columns, m)
  expect_as_in_r(down_rows, m)
  expect_identical(unname(loop_places(down_columns, m)), "device")
  expect_identical(unname(loop_places(down_rows, m)), c("host", "device"))
  product <- function(a, b) {
    out <- matrix(0, nrow(a), ncol(b))
    for (i in seq_len(nrow(a))) {
      for (j in seq_len(ncol(b))) {
        for (k in seq_len(ncol(a))) out[i, j] <- out[i, j] + a[i, k] * b[k, j]
      }
    }
    out
  }
  expect_as_in_r(product, m, t(m))
  steps <- function(x) {
    for (step in 1:20) for (i in seq_along(x)) x[i] <- x[i] + step / 7
    for (step in 1:20) x <- x + step / 7
    x
  }
  expect_as_in_r(steps, rnorm(100))
})

test_that("dependences are refused by name", {
  expect_refusal(
    filling(if (i > 1L) out[i] <- out[i - 1L] + x[i]), 1:5,
    message = "`out[i]`, and another may touch the same element of `out` where it reads `out[i - 1"
  )
  expect_refusal(filling(out[x[i]] <- i), 5:1, message = "gpu_independent()")
  expect_refusal(filling(out <- out / 2 + x[i], out = 0), 1:5, message = "`out <- out/2 + x[i]`")
  expect_refusal(filling(if (x[i] > 2) break), 1:5, message = "use `next`")
  expect_refusal(filling(out[i] <- besselJ(x[i], 0)), 1:5, message = "`besselJ(x[i], 0)`")
  expect_refusal(filling(out[i] <- nchar("a")), 1:5, message = "gpu-subset")
  countdown <- function(n) if (n == 0) 0 else countdown(n - 1)
  expect_refusal(filling(out[i] <- countdown(x[i])), 1:5, message = "write it as a loop")
  private <- function(x) {
    for (i in seq_along(x)) v <- x * i
    v
  }
  expect_as_in_r(private, 1:5)
  expect_as_in_r(private, 1:300)
  expect_identical(unname(loop_places(private, 1:300)), "host")
})

test_that("faults become R's errors and warnings, or refusals", {
  run <- function(f, x) gpu_function(f)(x)
  expect_error(run(filling(if (x[i] > 0) out[i] <- 1), c(1, NA)), "^missing value where TRUE/FALSE")
  expect_error(run(filling(out[i] <- x[i, 1]), diag(2)), "^subscript out of bounds$")
  stops <- filling(if (x[i] > 70) stop("bad ", x[i] / 4, " at ", i))
  expect_error(run(stops, 1:900), "^bad 17.75 at 71$")
  expect_error(run(filling(stopifnot(x[i] < 3)), 1:4), "x[i] < 3 is not TRUE", fixed = TRUE)
  expect_warning(run(filling(if (x[i] > 2) warning("too ", "big")), 1:4), "^too big$")
  expect_warning(run(filling(out[i] <- x[i] * x[i]), c(1L, 46341L)), "integer overflow")
  expect_as_in_r(filling(out[i] <- x[i + 1.9]), c(4, 5, 6))
  expect_as_in_r(filling(out[i] <- ifelse(i > 1, x[i - 1], 0)), c(4, 5, 6))
  expect_refusal(filling(out[i] <- x[i - 1L]), 1:3, message = "zero or negative")
  expect_refusal(filling(out[i + 1L] <- 1), 1:3, message = "full length first")
})

test_that("sapply, vapply and replicate are loops", {
  x <- c(a = 1, b = 4, c = 9)
  expect_as_in_r(function(x) sapply(x, function(v, p) v * p, p = 2L), x)
  expect_as_in_r(function(x) sapply(x, sqrt), x)
  expect_as_in_r(function(x) list(sapply(x, function(v) c(n = v)), replicate(2, c(n = 1))), x)
  expect_as_in_r(function(x) sapply(1:3, function(i) c(low = i, high = 2 * i)), x)
  expect_as_in_r(function(x) vapply(x, function(v) v > 2, 0), x)
  expect_as_in_r(function(x) vapply(1:2, function(i) sapply(1:3, function(k) i * k), integer(3)), x)
  expect_as_in_r(function(x) replicate(4, sum(x)), x)
  expect_as_in_r(function(x) sapply(integer(), function(i) i), x)
  expect_as_in_r(function(x) sapply(list(x, 2 * x), max), x)
  expect_error(gpu_function(function(x) vapply(x, function(v) v, 0L))(x), "type")
  long <- function(x) sapply(1:3, function(k) sum(x^k))
  expect_close_to_r(long, runif(20000))
  expect_identical(unname(loop_places(long, runif(20000))), "host")
  columns <- function(x) sapply(c(a = 1, b = 2), function(k) x * k)
  expect_as_in_r(columns, runif(5000))
  expect_identical(nrow(gpu_explain(columns, gpu_array(runif(5000)))$transfers), 0L)
  inner <- function(x) {
    out <- numeric(2)
    for (k in 1:2) {
      s <- 0
      for (i in seq_along(x)) s <- s + x[i]^k
      out[k] <- s
    }
    out
  }
  expect_close_to_r(inner, runif(5000))
  expect_identical(unname(loop_places(inner, runif(5000))), c("host", "device"))
})

test_that("replicate() stacks matrices in an array, wherever it runs", {
  stacked <- function(m) replicate(2, m * 2)
  expect_as_in_r(stacked, matrix(1:6, 2))
  expect_as_in_r(stacked, matrix(1:5000, 50))
  expect_as_in_r(stacked, matrix(1L))
  expect_as_in_r(function(m) sapply(1:2, function(i) dim(stacked(m))), matrix(1:6, 2))
  expect_as_in_r(function(m) sapply(1:2, function(i) m * i), matrix(1:6, 2))
})

test_that("a shape is R's, or is refused", {
  expect_as_in_r(function(x) sapply(1:2, function(i) c(crossprod(i, x), tail(x, 1.5))), 1:3)
  expect_as_in_r(filling(out[i] <- sum(head(x, 1))), array(1:8, c(2, 2, 2)))
  total <- function(s, m) {
    for (i in 1:300) s <- s + m * i
    s
  }
  expect_as_in_r(total, numeric(6), matrix(1:6, 2))
  expect_error(gpu_function(total)(matrix(0, 3, 2), matrix(1:6, 2)), "non-conformable")
})

test_that("an operand that may be skipped cannot assign", {
  f <- filling({
    v <- 1:2
    x[i] > 0 && (v[1] <- 0.5)
    out[i] <- v[1]
  })
  expect_refusal(f, c(1, -1), message = "assign before the test")
})

test_that("fields and factors are read in place", {
  d <- data.frame(x = rnorm(300), g = factor(sample(letters[1:3], 300, TRUE)), unused = runif(300))
  f <- function(d, params) {
    totals <- numeric(nlevels(d$g))
    for (i in seq_len(nrow(d))) totals[d$g[i]] <- totals[d$g[i]] + d$x[i] * params[["mu"]]
    for (i in seq_len(nrow(d))) if (d$g[i] == "b") totals[1L] <- totals[1L] + d[i, "x"] / nrow(d)
    totals
  }
  expect_close_to_r(f, d, list(mu = 2))
  expect_close_to_r(f, d, c(sd = 1, mu = 3))
  expect_false("unused" %in% gpu_explain(f, d, list(mu = 2))$transfers$name)
})

test_that("threads share scalars, and reduce as a tree", {
  f <- function(x, width) {
    sums <- numeric(length(x) / width)
    positive <- 0L
    for (b in gpu_blocks(length(sums))) {
      tile <- gpu_shared(x[(b - 1L) * width + seq_len(width)])
      count <- gpu_shared(0L)
      for (t in gpu_threads(width)) if (tile[t] > 0) count <- count + 1L
      half <- width %/% 2L
      while (half >= 1L) {
        for (t in gpu_threads(width)) if (t <= half) tile[t] <- tile[t] + tile[t + half]
        half <- half %/% 2L
      }
      sums[b] <- tile[1L]
      positive <- positive + count
    }
    list(sums, positive)
  }
  expect_as_in_r(f, rnorm(640), 64L)
})

test_that("a race between threads or blocks is an error", {
  threads <- function(x) {
    for (b in gpu_blocks(1)) {
      tile <- gpu_shared(x)
      for (t in gpu_threads(length(x) - 1L)) tile[t + 1L] <- tile[t]
      x[1] <- tile[3]
    }
    x
  }
  blocks <- function(x) {
    for (b in gpu_blocks(3)) for (t in gpu_threads(length(x))) x[t] <- b
    x
  }
  skip_on_gpu()
  expect_refusal(threads, 1:40, message = "the same element of `tile`")
  expect_refusal(blocks, 1:40, message = "the same element of `x`")
  expect_refusal(reverse_tiles, numeric(1e6), 1e6, message = "Use smaller tiles")
})

test_that("an empty inner loop leaves its variable NULL", {
  first_above <- function(x) {
    lapply(1:3, function(k) {
      i <- 0L
      for (i in which(x > k)) break
      i
    })
  }
  x <- rep(c(0, 1.5, 2.5), 5000)
  expect_identical(suppressMessages(gpu_function(first_above)(x)), list(2L, 3L, NULL))
  expect_identical(gpu_function(first_above, strict = TRUE)(x + 1), list(2L, 2L, 3L))
})
