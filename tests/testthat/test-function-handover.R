# R evaluates the function, so whatever cudr has no rule for must be just as it is in R.
skip_without_nvrtc()

v <- c(3, 1, 4)

function_of_x <- function(code, enclosure = parent.frame()) {
  as.function(c(formals(identity), list(code)), enclosure)
}

expect_each_body_as_in_r <- function(bodies, x = v, enclosure = parent.frame()) {
  for (code in bodies) {
    f <- function_of_x(code, enclosure)
    want <- outcome_of(f, list(x))
    got <- outcome_of(gpu_function(f), list(x))
    expect_identical(judge(got, want), "agrees", info = deparse1(code))
  }
}

test_that("a replacement changes one variable", {
  spoil <- function(z) {
    z[[1]] <- 0
    z
  }
  add <- function(b) {
    function(k) {
      for (i in 1:3) b[i] <- b[i] + k
      b
    }
  }
  expect_each_body_as_in_r(alist(
    list(old <- u <- x / 2, u[[1]] <- 100, u, old), list(u <- x / 2, spoil(u), u),
    list(h <- add(x * 2), h(1), h(1))[-1L], list(l <- list(x * 2), u <- l[[1]], u[2:3] <- 0, u, l),
    list(u <- x * 2, m <- `dim<-`(u, c(1, 3)), for (i in 1:3) m[i] <- 0, u, m),
    list(u <- x * 2, w <- u + 1, for (i in 1:3) u[i] <- 0, u, w), x + (x <- x * 2)
  ))
})

test_that("methods are found, and see the user's own code", {
  `[.probe` <- function(x, i) deparse(substitute(i))
  mean.probe <- function(x, ...) deparse(substitute(x))
  Ops.probe <- function(e1, e2) deparse(substitute(e2))
  probe <- function(x) structure(x, class = "probe")
  expect_each_body_as_in_r(alist(
    probe(x)[nowhere > 2 * x], mean(probe(x * 2)), probe(x) + sqrt(x), ts(x) * 2, diff(ts(x * 2)),
    as.difftime(x, units = "mins") * 2, sum(table(x * 2)), cbind(x, x * 2, b = -x),
    coef(lm(I(x * 2) ~ log(x))), data.frame(x * 2), with(list(x = 1:2), x * 2)
  ))
  rev.numeric <- function(x) 99
  expect_each_body_as_in_r(alist(rev(x * 2), sapply(1:2, function(i) rev(x * i))))
})

test_that("an S4 method is called, for a class or for plain vectors", {
  skip_if_not_installed("Matrix")
  expect_as_in_r(function(m) Matrix::colSums(m) * 2, Matrix::sparseMatrix(1:2, 2:1, x = c(5, 7)))
  expect_identical(in_new_r({
    options(cudr.small = 1)
    invisible(methods::setGeneric("rowSums"))
    methods::setMethod("rowSums", "matrix", function(x, ...) "mine")
    gpu_function(function(m) rowSums(m * 2))(diag(2))
  }), "mine")
})

test_that("tables are subscripted by their own rules, in loops too", {
  skip_if_not_installed("data.table")
  skip_if_not_installed("tibble")
  expect_as_in_r(function(d) sapply(1:2, function(i) length(d[, "a"])), tibble::tibble(a = 1:3))
  ranges <- aggregate(mpg ~ cyl, mtcars, range)
  expect_as_in_r(function(d) sapply(1:3, function(i) max(d[i, "mpg"])), ranges)
  expect_as_in_r(function(d) sapply(1:2, function(i) d["Valiant", "mpg"] * i), mtcars)
  expect_as_in_r(function(d) sapply(1:2, function(i) length(d[i, "mpg", drop = FALSE])), mtcars)
  filtered <- function(x) nrow(data.table::data.table(x = x - 10)[x > 0])
  environment(filtered) <- globalenv()
  expect_as_in_r(filtered, 1:20)
  plain <- function(d) sapply(1:2, function(i) d[i, "mpg"])
  expect_identical(unname(loop_places(plain, mtcars)), "device")
})

test_that("a function and its helpers see their own calls and frames", {
  own_call <- function(a, ...) list(sys.call(), match.call(), substitute(a), nargs())
  callers_names <- function() sort(ls(parent.frame()))
  failing <- function(a) stop("no")
  f <- function(x, ...) {
    y <- x * 2
    list(
      own_call(y + 1, 2), callers_names(),
      conditionCall(tryCatch(failing(y * 2), error = identity)),
      sys.call()[-1L], substitute(x), missing(x), ...length()
    )
  }
  expect_identical(gpu_function(f)(v + 1, 2), f(v + 1, 2))
  generic <- function(x) UseMethod("generic")
  generic.default <- function(x) x * 2
  expect_identical(gpu_function(generic)(v), v * 2)
  expect_as_in_r(function(x) generic(x * 2), v)
  expect_as_in_r(function(n) if (n == 0) 0 else 1 + Recall(n - 1), 3)
  depth <- function(n) if (n == 0) 0 else 1 + depth(n - 1)
  expect_as_in_r(function(n) depth(n), 500)
})

test_that("a result is as visible as it is in R", {
  quiet <- function(a) invisible(a)
  for (code in alist(x * 2, y <- x * 2, invisible(x * 2), (y <- x * 2), quiet(1), NULL, x[1] <- 0,
                     for (i in 1:3) x[i] <- i, if (x[1] > 0) return(invisible(x * 2)) else 1)) {
    f <- function_of_x(code)
    expect_identical(withVisible(gpu_function(f)(v)), withVisible(f(v)), info = deparse1(code))
  }
})

test_that("nothing is evaluated that R would not evaluate, or twice", {
  count <- 0
  makeActiveBinding("ticking", function() count <<- count + 1, environment())
  for (code in alist(ticking + 1, x * ticking, sapply(1:3, function(i) ticking * i))) {
    f <- function_of_x(code)
    outcomes <- lapply(list(gpu_function(f), f), function(g) {
      count <<- 0
      list(g(v), count)
    })
    expect_identical(outcomes[[1L]], outcomes[[2L]])
  }
  unused <- function(x, other) sapply(x, function(e) if (e < 0) other else e)
  expect_identical(gpu_function(unused)(v, stop("evaluated")), v)
  expect_identical(gpu_function(unused)(v), v)
  expect_each_body_as_in_r(alist(
    ifelse(x > 0, x, stop("evaluated")), sapply(x, function(e) if (e < 0) no_such(e) else e),
    class(tools::assertError(stop("expected"))), x[1] > 0 || stop("evaluated")
  ))
})

test_that("ifelse() has R's type, and warns as R does", {
  bodies <- alist(
    ifelse(x > 0, 1L, 0.5), ifelse(x > 9, 0.5, x > 1), ifelse(x > NA, x, 1), ifelse(x > 2, 1L, 0.5),
    x[ifelse(is.na(x), 0, x > 1)], ifelse(x > 0, x, sqrt(-x)), ifelse(x > 2, x, sqrt(x - 2)),
    sapply(1:2, function(i) sum(x[ifelse(is.na(x), 0, x > i)])), ifelse(x > 2, "a", "b")
  )
  expect_each_body_as_in_r(bodies)
  expect_each_body_as_in_r(bodies[1:7], c(rep(3, 999), 1))
})

test_that("a loop keeps names, or is left to R", {
  carried <- function(x, i) {
    best <- x[1] * i
    for (k in 2:3) best <- if (x[k] > best) x[k] else best
    best
  }
  expect_each_body_as_in_r(x = c(a = 3, b = 1, c = 4), alist(
    sapply(1:2, function(i) sort(x * i)[1]), sapply(1:2, function(i) colSums(cbind(x, i))),
    sapply(1:2, function(i) if (i > 1) x else rev(x)), sapply(1:2, carried, x = x),
    sapply(1:2, function(i) rbind(x, 1)[1, ]),
    sapply(1:2, function(i) sapply(1:2, function(k) x[k])),
    list(total <- numeric(3), for (i in 1:3) total <- total + rev(x), total)
  ))
  medians <- function(x) sapply(1:2, function(i) sum(sort(x * i)[1:2]))
  expect_identical(unname(loop_places(medians, c(a = 3, b = 1, c = 4))), "device")
})

test_that("a loop leaves its variables as R does, even after an error", {
  expect_each_body_as_in_r(alist(
    list(for (i in 1:300) row <- x * i, mget(c("i", "row"))),
    list(out <- x * 2, try(for (i in 1:3) out[i] <- if (i < 3) 0 else stop("no"), TRUE), out)[-2L],
    sapply(0:2, function(i) sum(x[i])), sapply(1:3, function(i) sum(x[i > 2])),
    list(sapply(1:3, function(i) x[i] <<- i), x)
  ))
})

test_that("a loop that goes over to R's own code does so without a seam", {
  withr::local_options(cudr.small = 4096)
  expect_each_body_as_in_r(alist(
    list(s <- 0, for (i in 100:1) s <- s / 2 + i, s, i),
    list(s <- 0, for (e in list(1, 2L)[rep(1:2, 20)]) s <- s / 2 + e, s, e),
    list(s <- "", for (e in factor(letters)) s <- paste0(s, e), s),
    list(s <- 0, repeat if ((s <- s + 1) > 50) break else next, s),
    list(s <- 0, while (s < 99) if (s > 60) s <- s + 7 else s <- s + 1, s),
    for (i in 1:99) for (k in 1:2) if (i * k > 150) return(x * i),
    list(s <- 0, for (i in 1:60) s <- tryCatch(if (i %% 2) next else s / 2 + i, error = stop), s),
    sapply(stats::setNames(1:40, 41:80), function(i) format(i))
  ))
  seldom <- function(x) {
    for (i in 1:100) if (i %% 50 == 0) x <- x * 2 + cumsum(x)
    x
  }
  expect_identical(bytes_moved(gpu_explain(seldom, gpu_array(numeric(5000))), "download"), 0)
})

test_that("a recurrence over the elements of a device vector goes over to R", {
  withr::local_options(cudr.small = NULL)
  x <- as.double(1:5000)
  bodies <- alist(
    list(z <- x * 2, for (i in 2:5000) z[i] <- z[i - 1] / 2 + z[i], z)[[3L]],
    list(for (i in 2:5000) x[i] <- x[i - 1] / 2 + x[i], x)[[2L]],
    list(s <- 0, for (i in 2:5000) s <- s / 2 + sum(x[(i - 1):i]), s)[[3L]]
  )
  for (f in lapply(bodies, function_of_x)) {
    work <- gpu_profile(got <- suppressMessages(gpu_function(f)(gpu_array(x))))
    expect_identical(on_host(got), f(x))
    expect_lt(nrow(work), 200L)
  }
  expect_error(gpu_function(function_of_x(bodies[[1L]]), TRUE)(x), class = "cudr_translate_error")
})

test_that("an argument that is an array shows no class", {
  for (f in lapply(FUN = function_of_x, enclosure = environment(), alist(
    class(x), is.vector(x), as.Date("2020-01-01") + x, data.frame(v) * x, factor(v) == x,
    list(g <- function(o) UseMethod("g"), g.numeric <- function(o) "numeric", g(x))[[3L]]
  ))) {
    expect_identical(on_host(expect_no_warning(gpu_function(f)(gpu_array(v)))), f(v))
  }
})

test_that("a change by reference is never missed, between calls or within one", {
  skip_if_not_installed("data.table")
  table <- data.table::data.table(x = rep(1, 1000))
  squares <- gpu_function(function(x) sum(x^2))
  expect_identical(squares(table$x), 1000)
  data.table::set(table, 1:500, "x", 0)
  expect_identical(squares(table$x), 500)
  within_call <- function(x) {
    twice <- x * 2
    data.table::set(table, 501:600, "x", 0)
    c(sum(twice), sum(x))
  }
  expect_identical(gpu_function(within_call)(table$x), c(1000, 400))
})

test_that("a vector is uploaded once while only known code runs", {
  steps <- function(x, total = 0) {
    for (k in 1:30) total <- total / 2 + sum(x * solve(matrix(k))[1])
    total
  }
  withr::local_options(cudr.small = 100)
  expect_identical(bytes_moved(gpu_explain(steps, rnorm(1000)), "upload"), 8000)
})

test_that("a temporary that outlives the call is an ordinary value", {
  stash <- new.env()
  outside <- NULL
  f <- function(x) {
    y <- x * 2
    outside <<- x * 3
    stash$value <- x * 4
    list(get = function(i) y[i], frame = data.frame(z = y + 1), fit = lm(y ~ x))
  }
  result <- gpu_function(f)(as.double(1:5000))
  read <- function() {
    c(result$get(1), outside[1], stash$value[1], result$frame$z[1], result$fit$model$y[1])
  }
  skip_on_os("windows")
  expect_identical(parallel::mccollect(parallel::mcparallel(read()))[[1L]], c(2, 3, 4, 3, 2))
  expect_identical(unserialize(serialize(result$get, NULL))(2), 4)
})

test_that("so is one that other code has stored", {
  stash <- new.env()
  keep <- structure(function(value) stash$kept <- value, class = "setter")
  f <- function(x) {
    y <- x * 2
    assign("plain", y, stash)
    parts <- list(a = x * 3)
    list2env(parts, stash)
    z <- x * 4
    keep(z)
    invisible(1)
  }
  expect_invisible(gpu_function(f)(as.double(1:5000)))
  read <- function() c(stash$plain[1], stash$a[1], stash$kept[1])
  skip_on_os("windows")
  expect_identical(parallel::mccollect(parallel::mcparallel(read()))[[1L]], c(2, 3, 4))
})

test_that("a serial loop runs where the byte compiler will not", {
  script <- withr::local_tempfile(lines = c(
    "f <- function(s) { for (i in 1:50) s <- s * s %% 7 + i; s }",
    "same <- gpu_function(f)(1) == f(1)"
  ))
  variables <- new.env(parent = asNamespace("cudr"))
  sys.source(script, variables)
  expect_true(variables$same)
})

test_that("dead temporaries are neither downloaded nor kept", {
  used <- function() gpu_memory()$used
  peak <- 0
  f <- function(x) {
    for (k in 1:40) {
      x <- cumsum(x) / 1e6
      peak <<- max(peak, used())
    }
    sum(x)
  }
  x <- gpu_array(numeric(1e5))
  gc()
  before <- used()
  expect_identical(bytes_moved(gpu_explain(f, x), "download"), 0)
  expect_lt(peak - before, 5 * 8e5)
  gc()
  before <- used()
  gpu_function(function(x) sum(cumsum(x) + (y <- cumsum(x * 2))))(x)
  expect_identical(used(), before)
})

test_that("results are arrays only if an argument was one", {
  captured <- gpu_array(v)
  helper <- function(a, b) a * b
  expect_identical(gpu_function(function(b) helper(captured, b))(v), v * v)
  for (f in list(
    function(x) helper(x, 2), function(x) besselJ(x, 0), function(...) sum(...) * v,
    function(x) list(y <- x, y * 2)[[2L]], function(x) sapply(1:3, function(i) x[i])
  )) {
    expect_identical(gpu_read(gpu_function(f)(captured)), f(v))
  }
  expect_identical(gpu_type(gpu_function(function(p) p$x * 2)(list(x = captured))), "float64")
  expect_identical(gpu_function(function(x) rle(x))(captured), rle(v))
})

test_that("short vectors stay in R", {
  withr::local_options(cudr.small = NULL)
  expect_identical(nrow(gpu_explain(loglik, rnorm(4095), 0, 1)$kernels), 0L)
  expect_identical(nrow(gpu_explain(loglik, rnorm(4096), 0, 1)$kernels), 1L)
  expect_identical(nrow(gpu_explain(loglik, gpu_array(v), 0, 1)$kernels), 1L)
})

test_that("each step that R takes on data that is not small is explained, and refused if strict", {
  withr::local_options(cudr.small = NULL)
  causes <- list(
    "besselJ()" = function(x) besselJ(x, 0), "lowess()" = function(x) lowess(x),
    "spline()" = function(x) spline(x * 2), "`ts(x)` has a class" = function(x) ts(x) * 2,
    "`Sys.Date()` has a class" = function(x) Sys.Date() + x,
    "positions that all exist" = function(x) (x * 2)[c(NA, 1, 2)],
    "not known in advance" = function(x) while (x[1] < 9) x[1] <- x[1] + 1,
    "not over plain numbers" = function(x) for (e in list(x, x)) e
  )
  x <- as.double(1:5000)
  for (cause in names(causes)) {
    steps <- gpu_explain(causes[[cause]], x)$steps
    expect_match(steps$why[steps$where == "R"], cause, fixed = TRUE, all = FALSE)
    expect_error(gpu_function(causes[[cause]], strict = TRUE)(x), class = "cudr_translate_error")
  }
  driving <- function(x) {
    while (sum(x) > 1) x <- x / besselJ(0, 0) / 4
    x
  }
  expect_identical(gpu_function(driving, strict = TRUE)(x), driving(x))
  expect_identical(gpu_function(causes[[1L]], strict = TRUE)(1:3), besselJ(1:3, 0))
  expect_argument_error(gpu_function(driving, strict = NA), "TRUE or FALSE")
})

test_that("a step in R that takes most of a slow call is named once", {
  f <- gpu_function(function(x, pause) {
    Sys.sleep(pause)
    x
  })
  expect_message(f(1, 0.3), "`Sys.sleep(pause)` ran in R", fixed = TRUE)
  expect_no_message(f(1, 0.3))
})

test_that("sites, temporaries and arrays protect what they hold", {
  skip_unless_long()
  twice <- function(a, by = length(a)) a * by
  f <- function(x) {
    u <- twice(x + 1)
    old <- u
    u[u > 9] <- 0
    names(u) <- letters[1:3]
    s <- 0
    for (k in 1:20) s <- s / 2 + old[1]
    list(u, tryCatch(sqrt(-old), warning = conditionMessage), solve(diag(old)), function() old, s)
  }
  compiled <- gpu_function(f)
  compiled(v)
  x <- gpu_array(v)
  gctorture(TRUE)
  on.exit(gctorture(FALSE))
  got <- compiled(v)
  y <- unserialize(serialize(x * 2, NULL))
  y[2] <- var(x)
  gctorture(FALSE)
  expect_equal(got[-4L], f(v)[-4L])
  expect_identical(list(got[[4L]](), y[]), list(f(v)[[4L]](), c(6, var(v), 8)))
})
