skip_without_nvrtc()
withr::local_seed(1)

x <- rnorm(7)
named <- c(a = 1.5, b = -2, c = 4, d = 0.5)
m <- matrix(rnorm(24), 6)
labelled <- matrix(1:12 / 2, 4, dimnames = list(letters[1:4], c("u", "v", "w")))
cube <- array(rnorm(24), 2:4, list(NULL, letters[1:3], LETTERS[1:4]))
pieces <- list(p = c(3, 1, 2), q = 5, r = numeric(), s = c(9, 7))

test_that("apply() takes any function and any margins", {
  titled <- `dimnames<-`(labelled, list(row = letters[1:4], column = c("u", "v", "w")))
  frame <- data.frame(a = 1:5, b = x[1:5])
  expect_on_device(
    apply(m, 1, sd), apply(labelled, 2, function(v) v / sum(v)), apply(labelled, 1, range),
    apply(m, 2, quantile, c(0.1, 0.9)), apply(labelled, 1, function(r) r["u"] * r[["w"]]),
    apply(labelled, c(1, 2), function(v) v + 1), apply(cube, 3, function(s) s %*% t(s)),
    apply(cube, c(3, 1), cumsum), apply(cube, 2:3, max), apply(m, 1, function(r) r[r > 0]),
    apply(labelled, 1, function(r) r[order(-r)[1:2]]), apply(titled, 1, function(r) sum(r^2)),
    apply(m, 2, function(v) list(low = min(v), high = max(v))), apply(frame, 1, median),
    apply(m, 1, rev, simplify = FALSE), apply(m[1L, , drop = FALSE], 2, function(v) v * 2)
  )
  expect_rs_answer(
    apply(m, 3, sum), apply(x, 1, sum), apply(titled, "row", var), apply(m[0, ], 2, sd),
    apply(m, 1, toString), apply(m, 1, function(r) NULL), apply(titled, 2, cumsum),
    apply(m, -1, median), apply(labelled, 1, function(r) r["z"]), apply(labelled, 1, sort)
  )
})

test_that("lapply() keeps each result's length, shape, names and fields", {
  expect_on_device(
    lapply(named, function(v) v * 1:2), lapply(1:4, function(i) named[seq_len(i)]),
    lapply(1:3, function(i) labelled[c(i, i + 1), ] * i), lapply(0:3, seq_len),
    lapply(x, function(v) list(v > 0, parts = list(whole = as.integer(v), kind = "a"), NULL)),
    lapply(1:3, function(i, by) c(low = i, high = i * by), by = 2L),
    do.call(rbind, lapply(1:5, function(i) c(mean = mean(m[i, ]), sd = sd(m[i, ])))),
    unlist(lapply(1:5, function(i) which(m[i, ] > 0))), sapply(1:4, seq_len),
    sapply(1:3, function(i) list(a = i, b = x)), sapply(named, abs, simplify = FALSE),
    sapply(1:3, function(i) m * i, simplify = "array"), replicate(2, x + 1, simplify = FALSE),
    vapply(named, function(v) c(v, -v), c(s = 0, t = 0), USE.NAMES = FALSE)
  )
  noted <- structure(x, note = "kept")
  expect_rs_answer(
    lapply(1:2, function(i) noted * i), lapply(c(0, 9), function(v) named[named > v]),
    lapply(1:3, function(i) if (i > 1) i), lapply(NULL, abs), lapply(letters, nchar),
    lapply(1:2, function(i) determinant(labelled[1:3, ] + diag(3))$modulus * i),
    lapply(1:2, function(i) eigen(diag(2) * i)$values), lapply(1:2, function(i) stop("no ", i)),
    lapply(list(1, "a", sum), class), lapply(pieces, function(v) parent.frame()$i)
  )
})

test_that("results may be known to be empty", {
  options <- list(a = 2)
  expect_on_device(
    lapply(x, function(v) numeric(0)), sapply(x, function(v) v * options$absent),
    lapply(x, function(v) list(a = matrix(0L, 0, 2), b = v)), apply(m, 1, function(r) diff(r[1L])),
    mapply(function(a, b) rep(a, 0), x, 1)
  )
})

test_that("empty results within an iteration make no matrix", {
  expect_rs_answer(
    lapply(1:3, function(i) sapply(1:2, function(k) numeric(0) * i)),
    lapply(1:3, function(i) mapply(function(a, b) numeric(0) * i, 1:2, i)),
    lapply(1:3, function(i) apply(m * i, 1, function(r) numeric(0)))
  )
})

test_that("an argument that a helper does not read has no effect", {
  either <- function(ok, value) if (ok) value else 0
  twice <- function(ok, value) either(ok, value) + 1
  expect_on_device(
    sapply(x, function(v) either(v > 0, chol(matrix(v))[1L])),
    sapply(x, function(v) either(v < 9, either(v > 0, sqrt(v)) + either(v > 9, stop("no"))))
  )
  expect_rs_answer(
    sapply(x, function(v) either(v > 0, log(v))), sapply(x, function(v) either(v < 0, log(v))),
    sapply(x, function(v) twice(TRUE, log(v))), sapply(x, function(v, w) v, w = stop("unused")),
    sapply(x, function(v) {
      a <- 1
      either(FALSE, a <- 2)
      a
    }),
    {
      u <- x + 1
      sapply(1:7, function(i, w) (u[i] <<- 0) + w[1L], w = u)
    },
    sapply(x, function(v) length(x[if (v > 0) 1L else NA])),
    lapply(x, function(v) if (v > 0) crossprod(x) else crossprod(x * v))
  )
})

test_that("a logical is not taken for a number", {
  expect_rs_answer(
    sapply(1:3, function(i) isTRUE(if (i > 1) TRUE else 0)), lapply(1:3, function(i) seq(i > 1)),
    sapply(1:3, function(i) tryCatch(sum(which(if (i > 1) x > 0 else x)), error = function(e) -1L))
  )
})

test_that("R can always take over a loop that was to write in place", {
  for (term in alist(sum(x[(i - 1L):i]), m[c(1L, NA)[i %% 2L + 1L], 1L], det(m[1:4, ] * NA))) {
    f <- as.function(list(bquote({
      u <- x * 1
      for (i in seq_along(u)) u[i] <- u[i] + .(term)
      u
    })))
    expect_close_to_r(f)
  }
})

test_that("strict sees a loop within a call that R makes", {
  expect_refusal(function() toString(sapply(x, abs)), message = "no rule for toString()")
  expect_on_device(Reduce(`+`, lapply(x, function(v) m * v)))
})

test_that("an option that is NULL or NA means what it does in R", {
  expect_rs_answer(
    log(abs(x) * 2, NULL), lapply(1:3, function(i) log(abs(x) * i, NULL)),
    lapply(1:3, function(i) quantile(x * i, NULL)),
    sapply(1:3, function(i) tryCatch(sum(rep(x * i, length.out = NA)), error = function(e) -1))
  )
})

test_that("the vectors of a list, and the columns of a data frame, are iterations too", {
  frame <- data.frame(a = x, b = x^2)
  groups <- factor(c("b", "a", "b", "c", "a", "b", "b"), letters[1:4])
  expect_on_device(
    sapply(pieces, sum), lapply(pieces, sort), vapply(pieces, length, 0L), sapply(frame, range),
    sapply(split(x, groups), median), mapply(function(v, k) sum(v) * k, pieces, 1:4),
    Map(`+`, frame, list(1, 2))
  )
  expect_rs_answer(sapply(list(1:2, c(0.5, 1)), max), sapply(list(named, named), rev))
})

test_that("mapply(), Map() and Vectorize() recycle and name as in R", {
  scaled <- Vectorize(function(a, b, by = 1) c(sum = a + b, product = a * b * by), c("a", "b"))
  expect_on_device(
    mapply(function(a, b) a - b, named, 1:2), mapply(function(a, b) a - b, b = named, a = 2),
    mapply(function(a, b, k) c(lo = a, hi = b * k), x, 7:1, MoreArgs = list(k = 3)),
    mapply(max, named, 1, USE.NAMES = FALSE), Map(`*`, named, 4:1),
    mapply(function(a, b) a + b, 1:2, 3:4, SIMPLIFY = FALSE), scaled(b = 1:4, named, by = 2)
  )
  expect_rs_answer(
    mapply(rep, 1:3, 3:1),
    mapply(`+`, 1:3, 1:2), mapply(`+`, named[1:2], 1:4), Map(paste, 1:2, "a"), scaled(1, 2, 1:2),
    mapply(function(a, b) a, 1:2, list()), mapply(function(s, n) nchar(s) + n, c("a", "bb"), 1:2)
  )
})

test_that("apply(), mapply() and Reduce() work within an iteration", {
  expect_on_device(
    sapply(1:3, function(i) apply(m * i, 2, median)),
    sapply(1:3, function(i) sum(apply(m, 1, function(r, k) r[1:2]^k, i))),
    sapply(1:3, function(i) mapply(function(a, b, k) a * b + k, x, i, MoreArgs = list(k = 1))),
    sapply(x, function(v) Reduce(function(a, b) a * v + b, 1:4)),
    sapply(x, function(v) Reduce(function(a, b) a * v + b, 1:4, 0.5, accumulate = TRUE))
  )
})

test_that("`<<-` writes apart, counts and sums, as `<-` does in a for loop", {
  expect_on_device(
    {
      out <- matrix(0, 2, 7)
      sapply(seq_along(x), function(i) out[, i] <<- c(x[i], i))
      out
    },
    {
      counts <- integer(3)
      total <- 0
      invisible(lapply(x, function(v) {
        k <- 2 + sign(v)
        counts[k] <<- counts[k] + 1L
        total <<- total + v
      }))
      list(counts, total)
    },
    {
      kept <- x
      list(vapply(7:1, function(i) (kept[i] <<- kept[i] * 2) + 1, 0), kept)
    }
  )
  expect_rs_answer(
    {
      total <- 0
      sapply(x, function(v) total <<- total + v)
    },
    {
      out <- x
      lapply(2:7, function(i) out[i] <<- out[i - 1L] + 1)
      out
    },
    {
      out <- 0
      sapply(1:3, function(i) out[i] <<- i)
      out
    }
  )
  outside <- numeric(3)
  gpu_function(function() sapply(1:3, function(i) outside[i] <<- i))()
  expect_identical(outside, c(1, 2, 3))
})

test_that("functions that optimizers call run on the device, and upload their data once", {
  withr::local_options(cudr.small = 100)
  y <- rnorm(1000, 3, 2)
  nll <- function(p) -sum(dnorm(y, p[1L], exp(p[2L]), log = TRUE))
  start <- rnorm(200)
  expect_on_device(
    optim(c(0, 0), nll, method = "BFGS")$par, nlminb(c(0, 0), nll)$par, nlm(nll, c(2, 1))$estimate,
    optimize(function(mu) sum(abs(y - mu)), c(0, 9))$objective,
    uniroot(function(mu, data) sum(data - mu), c(0, 9), data = y)$root,
    integrate(function(s) vapply(s, function(one) mean(dnorm(one, y)), 0), 0,
      1)[c("value", "call")],
    optim(start, function(p) sum((p - 1)^2), function(p) 2 * (p - 1), method = "L-BFGS-B")$par,
    nlminb(start, function(p) sum((p - 1)^2), function(p) 2 * (p - 1))$par,
    Reduce(function(a, k) a + sum(y^k), 1:3, 0),
    tolerance = 1e-5
  )
  explained <- gpu_explain(function() optim(c(0, 0), nll))
  expect_identical(bytes_moved(explained, "upload"), 8000)
  # With nothing for the device, R soon calls the function's own code.
  banana <- function(p) if (p[1L] > 9) return(Inf) else (1 - p[1L])^2 + 100 * (p[2L] - p[1L]^2)^2
  expect_as_in_r(function() optim(c(-1, 1), banana))
})

test_that("R makes the predictions of a model that was fitted before the loop", {
  fit <- lm(mpg ~ wt, mtcars)
  expect_rs_answer(
    sapply(1:7, function(i) predict(fit)[i]),
    sapply(x, function(v) predict(fit, newdata = data.frame(wt = v))),
    sapply(x, function(v) predict(list(wt = v), newdata = mtcars))
  )
})

test_that("an assignment to a part of a call is R's error", {
  f <- function() for (i in seq_along(x)) numeric()[i] <- 1
  expect_identical(events_of(gpu_function(f)), events_of(f))
})

test_that("a mapping within an iteration passes on a helper's dots", {
  weighted <- function(v, weight = NULL) if (is.null(weight)) v else v * weight
  total <- function(v, ...) sum(sapply(v, weighted, ...))
  expect_on_device(
    sapply(x, function(v) total(c(v, 1))),
    sapply(x, function(v) total(c(v, 1), 3)),
    sapply(x, function(v) total(c(v, 1), weight = v))
  )
  expect_rs_answer(sapply(x, function(v) total(c(v, 1), simplify = FALSE)))
})

test_that("an argument is no longer missing once a helper has assigned it", {
  once <- function(v, by) {
    if (missing(by)) by <- 2
    v * by
  }
  twice <- function(v, by) {
    if (missing(by)) by <- 2
    if (missing(by)) 0 else v * by
  }
  expect_on_device(sapply(x, function(v) once(v)), sapply(x, function(v) twice(v, 3)))
  expect_rs_answer(sapply(x, function(v) twice(v)))
})

test_that("`[[` assigns one value to one element", {
  assigning <- function(target, value) {
    as.function(list(bquote(sapply(x, function(v) {
      w <- c(1, 2, 3)
      w[[.(target)]] <- .(value)
      sum(w)
    }))), parent.frame())
  }
  expect_close_to_r(assigning(2L, quote(v)))
  for (f in list(assigning(2L, quote(c(v, v))), assigning(quote(1:2), 0), assigning(-1, 0))) {
    expect_identical(events_of(gpu_function(f)), events_of(f))
  }
})

test_that("a helper can suppress the warnings of its argument", {
  quietly <- function(code) suppressWarnings(code)
  f <- function() sapply(named, function(v) quietly(sqrt(v)))
  expect_equal(events_of(gpu_function(f, strict = TRUE)), events_of(f))
})

test_that("an empty name picks no element", {
  expect_rs_answer(sapply(x, function(v) unname(c(a = 1, v)[""])))
})

test_that("a default that is never read neither warns nor fails", {
  guarded <- function(a, b = log(a), twice = 2 * b) if (a > 0) twice + b else 0
  needed <- function(a, b = stop("give b")) if (a > 1e9) b else a
  for (helper in list(guarded, needed)) {
    f <- function() sapply(c(1, -2, 3, 4), function(v) helper(v))
    expect_equal(events_of(gpu_function(f, strict = TRUE)), events_of(f))
  }
})

test_that("an operand keeps its value when a later one assigns to its variable", {
  expect_on_device(sapply(x, function(v) {
    w <- c(1, 2, 3)
    sum(w + (w[1L] <- v)) + w[1L]
  }))
})

test_that("one string keeps its name and its dim", {
  labelled <- c(a = "x")
  cell <- matrix("x")
  expect_rs_answer(
    sapply(x, function(v) is.null(names(labelled)) + v),
    sapply(x, function(v) identical(labelled, "x") + v),
    sapply(x, function(v) length(dim(cell)) + v)
  )
})
