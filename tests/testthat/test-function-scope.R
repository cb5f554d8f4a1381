# What a name stands for. Each test defines a decoy that a wrong lookup would find.
skip_without_nvrtc()

x <- c(1, -4, 9)
g <- function(v) 100

test_that("a function that varies within a loop is refused", {
  by_branch <- filling({
    if (x[i] > 0) g <- sqrt else g <- abs
    out[i] <- g(x[i])
  })
  by_value <- filling({
    g <- if (x[i] > 0) sqrt else abs
    out[i] <- g(x[i])
  })
  carried <- filling({
    out[i] <- g(x[i])
    g <- abs
  })
  carried_inside <- filling(for (k in 1:2) {
    out[i] <- g(x[i])
    g <- abs
  })
  unsupported <- function(x) sapply(x, function(v, g) g(v), g = nchar)
  for (f in list(by_branch, by_value, carried, carried_inside, unsupported)) {
    expect_refusal(f, x, message = "`g` is not one known function")
  }
  afterwards <- function(x) {
    for (i in seq_along(x)) g <- abs
    g(-4)
  }
  expect_refusal(afterwards, x, message = "each iteration has its own `g`")
})

test_that("a number does not hide a function of the same name", {
  inside <- filling({
    if (x[i] > 0) c <- 2
    out[i] <- sum(c(x[i], 1))
  })
  expect_as_in_r(inside, x)
  afterwards <- function(x) {
    for (c in seq_along(x)) x[c] <- c
    t <- x * 2
    list(data.frame(a = c(1, 2)), sum(t(t)))
  }
  expect_as_in_r(afterwards, x)
  expect_false("t" %in% gpu_explain(afterwards, x)$transfers$name)
})

test_that("loops see the defaults of the helper that they are in, or call", {
  one <- function(v, g = abs) g(v)
  expect_as_in_r(filling(out[i] <- one(x[i])), x)
  each <- function(x, g = abs, times = 2) {
    for (i in seq_along(x)) x[i] <- times * g(x[i])
    x
  }
  expect_as_in_r(function(x) each(x), x)
  by_name <- function(x, g = abs) sapply(x, "g")
  expect_as_in_r(function(x) by_name(x), x)
})

test_that("a closure from a factory sees the variables of the iteration", {
  f <- function(x) {
    s <- by <- 0
    make <- function(by) function() s * by
    scaled <- make(3)
    for (i in seq_along(x)) {
      s <- by <- x[i]
      x[i] <- scaled()
    }
    x
  }
  expect_as_in_r(f, x)
})

test_that("rm() removes a variable that is on the device", {
  y <- 7
  f <- function(x) {
    y <- x * 2
    rm(y)
    outer <- y
    y <- x * 3
    list(outer, toString(y))
  }
  expect_as_in_r(f, x)
})

test_that("R code that runs after the call sees its last variables", {
  y <- 7
  seen <- NULL
  on_leaving <- function(x) {
    on.exit(seen <<- y)
    y <- x * 2
    NULL
  }
  gpu_function(on_leaving)(x)
  expect_identical(seen, x * 2)
  getters <- function(x) {
    made <- lapply(1:2, function(k) function() y * k)
    y <- x * 2
    made
  }
  expect_identical(gpu_function(getters)(x)[[2L]](), x * 4)
})

test_that("writing to a captured array leaves what was made of it", {
  captured <- gpu_array(x)
  f <- gpu_function(function() {
    twice <- captured * 2
    gpu_write(captured, c(0, 0, 0))
    twice
  })
  expect_identical(f(), x * 2)
})

test_that("an element's name picks the right element, or is refused", {
  expect_as_in_r(function(x) sapply(x, function(v) c(c(a = 1), b = c(z = v))), x)
  changed <- function(x) {
    for (i in seq_along(x)) x[i] <- x["a"] + 1
    x
  }
  expect_refusal(changed, c(a = 1, b = 2), message = "may touch the same element")
  by_branch <- filling({
    pair <- if (x[i] > 0) c(a = 1, b = 2) else c(b = 1, a = 2)
    out[i] <- pair[["a"]]
  })
  expect_as_in_r(by_branch, x)
  by_step <- filling({
    pair <- c(a = 1, b = 2)
    for (k in 1:2) pair <- c(b = pair[[1]], a = 5)
    out[i] <- pair[["a"]]
  })
  expect_as_in_r(by_step, x)
})

test_that("a helper's argument is evaluated once, and only when it is needed", {
  or_else <- function(a, b) if (is.null(a)) b else a
  expect_as_in_r(function(x) or_else(x, stop("no x")) * or_else(NULL, x + 1), x)
  guarded <- function(a) tryCatch(a, error = function(e) 0)
  expect_as_in_r(function(x) guarded(stop("no")) + x, x)
  twice <- function(a) a + a
  expect_output(gpu_function(function(x) twice(x + length(cat("once"))))(x), "^once$")
  late <- function(x, s) {
    times <- function(a) function(v) v * a
    scaled <- times(x * s)
    s <- 0
    scaled(2)
  }
  expect_as_in_r(late, x, 3)
  expect_as_in_r(function(x) (function(...) ..1 * 2)(x), x)
  expect_error(gpu_function(function(x) (function(a = a) a)())(x), "already under evaluation")
})

test_that("closures that R runs, and defaults, see an array argument as its value", {
  fit <- function(x) {
    loss <- function(centre) sum((x - centre)^2) / var(x)
    optimize(loss, c(-9, 9))$minimum
  }
  expect_equal(gpu_function(fit)(gpu_array(x)), fit(x))
  by_default <- function(x, spread = var(x)) sum(x) / spread + missing(spread)
  expect_equal(gpu_function(by_default)(gpu_array(x)), by_default(x))
  scaled <- function(x, spread = var(x)) sum(x) / spread
  expect_equal(gpu_function(scaled)(gpu_array(x)), scaled(x))
  expect_identical(bytes_moved(gpu_explain(scaled, gpu_array(x)), "download"), 0)
})

test_that("a warning is given where R gives it, though the value is dropped or used later", {
  v <- c(4, -1)
  dropped <- function(v) {
    sqrt(v)
    1
  }
  expect_warning(gpu_function(dropped)(v), "NaNs produced")
  expect_warning(gpu_function(function(v) length(sqrt(v)))(v), "NaNs produced")
  before_handler <- function(v) {
    roots <- sqrt(v)
    tryCatch(roots[1], warning = function(w) "caught")
  }
  expect_warning(got <- gpu_function(before_handler)(v), "NaNs produced")
  expect_identical(got, 2)
})

test_that("a missing argument can be passed on to R", {
  expect_as_in_r(function(a, b) solve(a * 2, b), diag(2))
})

test_that("promises keep no environment alive", {
  freed <- 0
  watch <- function(f) reg.finalizer(environment(f), function(e) freed <<- freed + 1)
  helper <- function(v, unused = v * 2, act = function(z) z + 1) {
    nchar("R sees the variables")
    watch(act)
    act(v)
  }
  expect_identical(gpu_function(function(x) helper(x * 2))(x), x * 2 + 1)
  # The first collection releases the cells.
  gc()
  gc()
  expect_identical(freed, 1)
})
