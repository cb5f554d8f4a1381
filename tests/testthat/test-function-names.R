# Names and other attributes of results.

skip_without_nvrtc()

x <- c(a = 1.5, b = -2, c = 3)
m <- matrix(c(1, 5, 2, 8, 3, 4), 3, dimnames = list(c("p", "q", "r"), c("A", "B")))
columns <- matrix(c(1, 5, 2, 8, 3, 9), 3, dimnames = list(NULL, c("A", "B")))
probs <- c(0.1, 0.975)

expect_each_as_in_r <- function(...) {
  for (code in eval(substitute(alist(...)))) {
    f <- eval(bquote(function(x, m, columns, probs) .(code)), globalenv())
    expect_equal(gpu_function(f)(x, m, columns, probs), f(x, m, columns, probs), info = code)
  }
}

in_sapply <- function(code) bquote(sapply(1:3, function(i) .(code)))

test_that("sapply() names single results", {
  codes <- alist(
    x[i] * 2, x[[i]], x[i + 1L], x["b"] * i, rev(x)[i], m[i, 1], columns[i, 2], which.max(m[i, ]),
    if (x[i] > 0) x[i] else 0, ifelse(x[i] > 0, 1, 2), dnorm(0, x[i]), c(lo = x[i]), sum(x[i])
  )
  do.call(expect_each_as_in_r, lapply(codes, in_sapply))
  expect_each_as_in_r(sapply(x, function(v) v * x[2]), vapply(1:3, function(i) x[i], 0))
})

test_that("sapply() and its kin take the names of the first vector", {
  codes <- alist(
    m[i, ], x[-1] * i, colMeans(m * i), rowSums(t(m)) * i, apply(m * i, 1, max), cumsum(x * i),
    drop(m %*% c(1, i)), drop(crossprod(m, x * i)), c(x, total = i), c(b = m[i, ]), diff(x * i),
    rep(m[i, ], 2), quantile(x * i, probs), m * i, x %in% i, pmin(i, x), as.numeric(x) * i
  )
  do.call(expect_each_as_in_r, lapply(codes, in_sapply))
  expect_each_as_in_r(
    vapply(x, function(v) colSums(m) * v, c(0, 0)),
    vapply(x, function(v) colSums(m) * v, c(y = 0, z = 0)),
    replicate(2, crossprod(m)),
    replicate(2, outer(x, 1:2))
  )
})

test_that("matrices that are stacked in an array keep the titles of their dimnames", {
  m <- matrix(as.double(1:6), 3, dimnames = list(row = c("a", "b", "c"), column = c("u", "v")))
  expect_as_in_r(function(m) replicate(2, m + 1), m)
  expect_as_in_r(function(m) sapply(1:2, function(i) m * i, simplify = "array"), m)
})

test_that("what a loop leaves has R's names", {
  after_loop <- function(start, body) {
    bquote({
      out <- .(start)
      for (i in 1:3) .(body)
      out
    })
  }
  cases <- alist(
    0, out <- out + x[i], 0, out <- x[i] + out, c(z = 1), out <- out * x[i],
    0, if (x[i] < 0) out <- out - x[i], 0, out <- max(out, x[i]), FALSE, out <- out | x[i] > 2,
    c(0, 0), out <- out + m[i, ], c(0, 0), if (x[i] > 9) out <- out + m[i, ],
    matrix(0, 2, 2), out <- out + outer(m[i, ], m[i, ]),
    NULL, if (x[i] > 0) out <- c(out, x[i]), c(z = 1), out <- c(out, i, m[i, ]),
    Inf, if (x[i] < out) out <- x[i], 0, out <- x[i] * 2, 0, out <- if (i < 3) x[i] else 0
  )
  do.call(expect_each_as_in_r, Map(after_loop, cases[c(TRUE, FALSE)], cases[c(FALSE, TRUE)]))
})

test_that("a loop reads rows, columns and elements by name", {
  codes <- alist(m[i, "B"] / m[i, "A"], m["q", ] * i, columns[i, "A"], x["absent"] * i)
  do.call(expect_each_as_in_r, lapply(codes, in_sapply))
  column <- gpu_function(function(m) sapply(1:3, function(i) m[i, "B"]))
  expect_identical(column(m), unname(m[, "B"]))
  expect_identical(column(m[, 2:1]), unname(m[, "B"]))
  expect_error(column(unname(m)), tryCatch(unname(m)[1, "B"], error = conditionMessage))
})

test_that("a maths function takes its attributes from the first of its longest operands", {
  expect_each_as_in_r(atan2(1:3 / 2, x), dnorm(1:6 / 2, m), round(2.345, m), dnorm(1, x))
})

test_that("attributes that an array cannot hold are kept", {
  expect_equal(gpu_function(function(m) scale(m) * 2)(gpu_array(m)), scale(m) * 2)
  expect_as_in_r(function(u, v) u + v, structure(x, unit = "kg"), structure(x, year = 2020))
  expect_as_in_r(function(m) m * 2, stats::setNames(m, 1:6))
})

test_that("covariances have the names of the columns, but not the titles", {
  names(dimnames(m)) <- c("case", "variable")
  expect_equal(gpu_read(gpu_function(function(m) var(m))(gpu_array(m))), var(m))
})

test_that("a 1 by 1 matrix is recycled with R's warning or error", {
  v <- c(1, 2, 3)
  scaled <- function(v) v * crossprod(v)
  expect_warning(got <- gpu_function(scaled)(v), tryCatch(scaled(v), warning = conditionMessage),
    fixed = TRUE
  )
  expect_identical(got, v * 14)
  expect_error(gpu_function(function(v) v > crossprod(v))(v), "do not match")
})

test_that("ifelse() keeps the shape of a 1 by 1 test", {
  u <- c(1.5, 2, 3)
  expect_on_device(lapply(1:3, function(i) ifelse(crossprod(u * i) > 20, 1, 2)))
})

test_that("operands whose lengths vary between iterations pass on their names", {
  m <- cbind(a = 1:6, b = c(2, 5, 1, 7, 3, 3))
  w <- c(p = 1, q = 2, r = 3, s = 4, t = 5, u = 6)
  expect_on_device(lapply(0:2, function(i) {
    part <- function(v) v[m[, 2] > i]
    list(m[m[, 2] > i, ] * part(1:6), part(1:6) * part(w), part(w) + part(rev(w)), w[w < 3] * 1:6)
  }))
})

test_that("names that are written out pass on as other names do", {
  u <- c(1.5, 2, 3)
  expect_on_device(
    lapply(1:3, function(i) u + c(a = 1, b = i, c = 2)),
    lapply(1:3, function(i) c(a = 1, b = i) * c(p = i, q = 2)),
    lapply(1:3, function(i) pmax(c(i, 2), c(a = 1, b = i))),
    lapply(1:3, function(i) dnorm(c(i, 2), c(a = 1, b = i))),
    lapply(1:3, function(i) bitwAnd(c(a = i, b = 2L), 3L)),
    lapply(1:3, function(i) c(cbind(c(1, i)) + c(a = 1, b = i)))
  )
})

test_that("pmax() and pmin() keep the names of their first vector, wherever na.rm stands", {
  expect_as_in_r(function(x) pmax(na.rm = TRUE, x, 2), c(a = 1, b = NA, c = 3))
  expect_as_in_r(function(m) pmin(na.rm = TRUE, m, 2), cbind(a = c(1, NA), b = c(3, 4)))
})

test_that("an option after the dots is not taken for data", {
  v <- c(a = 1, b = 2)
  u <- c(3, 4)
  expect_rs_answer(
    c(u * 2, use.names = FALSE), c(u * 2, recursive = TRUE),
    lapply(1:3, function(i) c(v * i, use.names = FALSE)),
    lapply(1:3, function(i) cbind(u * i, u, deparse.level = 0)),
    lapply(1:3, function(i) rbind(u * i, u, deparse.level = 0)),
    sapply(1:3, function(i) ncol(data.frame(a = u * i, check.rows = FALSE)))
  )
  warns <- function(u) {
    sapply(u, function(each) {
      if (each > 3) warning("too ", how = "large", call. = FALSE)
      each
    })
  }
  expect_identical(events_of(gpu_function(warns), u), events_of(warns, u))
})

test_that("cbind() and rbind() in a loop take names from the first part that has them", {
  v <- c(a = 1, b = 2)
  m <- cbind(c(r = 3, s = 4))
  expect_as_in_r(function(v, m) sapply(1:3, function(i) cbind(v * i, m)[, 1]), v, m)
  expect_as_in_r(function(v, m) sapply(1:3, function(i) cbind(m, v * i)[, 2]), v, m)
  expect_as_in_r(function(v, m) sapply(1:3, function(i) rbind(v * i, t(m))[1, ]), v, m)
})
