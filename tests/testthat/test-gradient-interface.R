test_that("a gradient is shaped like what it is taken in", {
  skip_without_nvrtc()
  f <- function(p, m, scale = 2) scale * (p$a^2 * sum(p$b) + sum(p$rest$c * m^2))
  p <- list(a = 3L, b = c(u = 1, v = 2), rest = list(c = 0.5))
  m <- matrix(1:4, 2, dimnames = list(c("r", "s"), NULL))
  in_p <- list(a = 36, b = c(u = 18, v = 18), rest = list(c = 60))
  expect_identical(gpu_gradient(f)(p, m), in_p)
  expect_identical(gpu_gradient(f, "m")(m = m, p, 1), m * 1)
  expect_identical(gpu_gradient(f, c(2, 1))(p, m), list(m = m * 2, p = in_p))
  expect_identical(formals(gpu_gradient(f)), formals(f))
  expect_identical(gpu_gradient(function(x) 1)(numeric()), numeric())
  expect_identical(gpu_gradient(function(x, ...) sum(x * c(...)))(c(0, 0), 3, 4), c(3, 4))
  expect_identical(gpu_gradient(function(x, y = x^2) x * y)(2), 12)
  hessian <- gpu_hessian(function(p) p[["a"]]^2 * p[["b"]])(c(a = 2, b = 3))
  expect_identical(hessian, matrix(c(6, 4, 4, 0), 2, dimnames = list(c("a", "b"), c("a", "b"))))
  expect_output(print(gpu_gradient(f, 2)), "<gradient in m>")
})

test_that("the result is an R value if `wrt` is one, wherever the data lie", {
  skip_without_nvrtc()
  g <- gpu_gradient(function(b, x) sum((b * x)^2))
  expect_identical(g(2, gpu_array(c(1, 2))), 20)
  on_device <- g(gpu_array(c(2, 3)), c(1, 2))
  expect_s3_class(on_device, "gpu_array")
  expect_identical(gpu_read(on_device), c(4, 24))
})

test_that("bad arguments are refused by name", {
  skip_without_nvrtc()
  f <- function(x, y) sum(x * y)
  expect_error(gpu_gradient(sum), "written in R", class = "cudr_argument_error")
  for (wrt in list(3, "z", c(1, 1), NA, NULL, 1.5)) {
    expect_error(gpu_gradient(f, wrt), "arguments are: x, y", class = "cudr_argument_error")
  }
  expect_error(gpu_gradient(f)("a", 1), "`x` is `wrt`, so it must be a numeric")
  expect_error(gpu_gradient(f)(y = 1), "`x` is `wrt`, so it must be given")
  expect_error(gpu_gradient(function(x) x^2)(c(1, 2)), "must give one number")
  expect_error(gpu_objective(f, 1:2), "one argument")
  expect_error(gpu_gradient(function(x) if (x < 0) stop("negative") else x)(-1), "negative")
})

test_that("values that are overwritten in a loop keep their part", {
  skip_without_gradients()
  product <- function(x) {
    p <- 1
    k <- 0
    while (k < length(x)) p <- p * x[k <- k + 1]
    p
  }
  expect_identical(gpu_gradient(product)(c(2, 0, 3, 5)), c(0, 30, 0, 0))
  x <- seq(0.5, 1.5, length.out = 40)
  expect_gradient(function(w) {
    mean <- 0
    total <- 0
    for (i in seq_along(w)) {
      total <- total + w[i]
      mean <- mean + w[i] / total * (sin(i) - mean)
    }
    mean
  }, x)
  expect_hessian(function(x) {
    v <- x[1]
    for (i in seq_along(x)) x[i] <- x[i] * v
    for (i in 2:length(x)) x[i] <- x[i] * sin(x[i - 1])
    kept <- numeric()
    for (i in 1:5) {
      kept <- c(kept, x[i] * sum(kept) + v)
      v <- v * sum(kept) / 9
    }
    sum(x^2) + v
  }, x)
})

test_that("a branch that is not taken adds nothing", {
  skip_without_nvrtc()
  f <- function(x) suppressWarnings(sum(ifelse(x > 0, sqrt(x), x^2)) + sum(log(x)[x > 0]))
  expect_identical(gpu_gradient(f)(c(4, -3, 0)), c(0.5, -6, 0))
  expect_identical(diag(gpu_hessian(f)(c(4, -3, 0))), c(-3 / 32, 2, 2))
  expect_identical(gpu_gradient(function(x) abs(x[1]) + max(x))(c(0, 2, 2)), c(0, 1, 0))
  expect_warning(outside <- gpu_gradient(function(x) sum(log(x)))(-1), "NaN")
  expect_identical(outside, NaN)
})

test_that("smooth functions are right where their parts have a kink or an end", {
  skip_without_gradients()
  expect_identical(gpu_gradient(function(x) pmax(x, 0) + log1p(exp(-abs(x))))(0), 0.5)
  expect_gradient(function(p) {
    ends <- c(0, 1, 2, Inf)
    sum(log(diff(pweibull(ends, p[1], p[2]))) + log(diff(pgamma(ends, p[1], p[2]))))
  }, c(0.8, 2))
  at_edges <- function(p) dpois(1, p[1]) + dbinom(2, 3, p[2]) + dbeta(p[3], 2, 2) + dpois(2, p[4])
  expect_equal(gpu_gradient(at_edges)(c(0, 1, 0, 0)), c(1, -3, 6, 0))
})

test_that("loops may run over layers, groups of any size, and until something settles", {
  skip_without_gradients()
  x <- matrix(sin(1:12), 4)
  network <- function(layers) {
    h <- x
    for (w in layers) h <- tanh(h %*% w)
    again <- x
    for (k in seq_along(layers)) again <-
      sweep(again %*% layers[[k]], 2, seq_len(ncol(layers[[k]])), "+")
    sum(h^2) + sum(again)
  }
  layers <- list(matrix(cos(1:15), 3), matrix(cos(1:10), 5))
  flat <- function(p) network(list(matrix(p[1:15], 3), matrix(p[-(1:15)], 5)))
  expect_near(
    unlist(gpu_gradient(network)(layers)), numDeriv::grad(flat, unlist(layers)), 1e-6, "layers"
  )
  expect_gradient(function(p) {
    z <- 1
    while (abs(z^2 - p) > 1e-14) {
      root <- (z + p / z) / 2
      z <- root
    }
    root
  }, 3)
  group <- c(1, 2, 1, 2, 2)
  expect_gradient(function(p) {
    total <- 0
    for (k in 1:2) total <- total + sum(log(diag(chol(diag(sum(group == k)) * p[1] + p[2]))))
    total
  }, c(1, 0.5))
})

test_that("a step that has no derivative is refused by name", {
  skip_without_nvrtc()
  refuses <- function(f, text) {
    expect_error(gpu_gradient(f)(c(1, 2)), text, fixed = TRUE, class = "cudr_translate_error")
  }
  refuses(function(x) sum(spline(1:2, x)$y), "spline(1:2, x)")
  refuses(function(x) rgamma(1, x[1]), "rgamma(1, x[1])")
  refuses(function(x) rpois(1, x[1]) + 0.5, "rpois(1, x[1])")
  refuses(function(x) x[sample(2, 1, prob = x)], "sample(2, 1, prob = x)")
  refuses(function(x) dbinom(1, x[2], 0.5), "in `size`")
  refuses(function(x) Mod(x[1] + 1i), "x[1] + (0+1i)")
  refuses(function(x) uniroot(function(z) z^3 - x[2], c(0, 9))$root, "uniroot()")
  refuses(function(x) lm.fit(cbind(1:2), x)$coefficients, "lm.fit(")
  refuses(function(x) {
    y <- get("x")
    sum(x * y)
  }, "uses `x` in R")
  a <- 1
  refuses(function(x) {
    a <- x[1]
    x[2] * eval(parse(text = "a"))
  }, "uses `a` in R")
  refuses(function(x) {
    k <- 1
    bump <- function() k <<- k + 1
    first <- x[1] * k
    bump()
    first + x[2] * k
  }, "R changes `k`")
  refuses(function(x) {
    k <- 2
    delayedAssign("twice", 2 * k)
    k <- x[1]
    twice * x[2]
  }, "uses `k` in R")
  refuses(function(x) {
    times <- function(k) function(u) u * k
    z <- x[1]
    scaled <- times(z)
    z <- 3
    scaled(x[2])
  }, "times(z)")
  refuses(function(x, w = 2 * k) {
    k <- 1
    first <- x[1] * k
    k <- 3
    first + w * x[2]
  }, "the default of `w`")
})

test_that("R runs what only it can, if that does not depend on `wrt`", {
  skip_without_gradients()
  expect_gradient(function(b, d) {
    y <- scale(d$dist)[, 1]
    knots <- spline(d$speed, n = 3)$y
    total <- 0
    if (b[1] > 0) total <- sum(knots * b)
    total + sum((y - model.matrix(~ speed + I(speed^2), d) %*% b)^2)
  }, c(0.1, 0.02, 0.003), cars)
  expect_gradient(function(b) {
    set.seed(4)
    z <- rnorm(20)
    mean(exp(b * z + rnorm(20)))
  }, 0.3)
  divisor <- 1
  expect_gradient(function(b) {
    old <- divisor
    divisor <<- 5
    on.exit(divisor <<- old)
    b^2 / divisor
  }, 3)
  expect_gradient(function(b, model, unused) {
    if (tolower(model) == "normal") return(b^2)
    stop("unknown model")
  }, 3, "Normal")
  days <- as.Date("2020-03-01") + c(0, 3, 10)
  expect_gradient(function(b) sum(exp(b * as.numeric(days - days[1]) + poly(1:3, 2)[, 1])), -0.3)
})

test_that("parameters can be picked by a pattern in their names", {
  skip_without_gradients()
  f <- function(p) {
    sum(p[grep("^g", names(p))]^2) * sum(p[startsWith(names(p), "a")]) +
      sum(toeplitz(p)^2) * sum(p[!grepl("1", names(p)) & endsWith(names(p), "2")])
  }
  at <- c(a = 0.5, g1 = 2, g2 = -1)
  expected <- numDeriv::grad(function(p) f(setNames(p, names(at))), at)
  expect_equal(gpu_gradient(f)(at), setNames(expected, names(at)))
})

test_that("the value is right whether or not a loop's first run is left out", {
  skip_without_gradients()
  decayed <- function(level, p) {
    for (step in 1:9) level <- level - 0.1 * p[1] * level^2 + 0.01 * p[2]
    level
  }
  starts <- seq(0.5, 2, length.out = 300)
  models <- list(
    function(p) mean(sapply(starts, decayed, p)) + p[2]^2,
    function(p) sum(sapply(starts, decayed, p))^2,
    function(p) {
      ends <- numeric(length(starts))
      for (i in seq_along(starts)) ends[i] <- decayed(starts[i], p)
      first <- sum(ends)
      for (i in seq_along(starts)) ends[i] <- decayed(2 * starts[i], p)
      first + 3 * sum(ends)
    }
  )
  at <- c(0.7, 1.3)
  for (f in models) {
    model <- gpu_objective(f)
    expect_equal(model$gr(at), numDeriv::grad(f, at), tolerance = 1e-7)
    expect_equal(model$fn(at), f(at))
  }
  expect_hessian(models[[1L]], at)
})

test_that("a long loop is reversed from checkpoints", {
  skip_without_nvrtc()
  # After n steps, each element is a^n times what it was.
  decay <- function(a, size, steps) {
    x <- seq_len(size) / size
    done <- 0
    while (done < steps) {
      x <- a * x
      done <- done + 1
    }
    sum(x)
  }
  slope <- gpu_gradient(decay)
  for (steps in c(0, 1, 256, 257, 40000)) {
    expect_equal(slope(0.9999, 2, steps), 1.5 * steps * 0.9999^(steps - 1), tolerance = 1e-10)
  }
  paused <- withr::with_options(list(cudr.slice = 20), slope(0.9999, 300, 1000))
  expect_equal(paused, 150.5 * 1000 * 0.9999^999, tolerance = 1e-10)
  # Its 4,000 states of 10,000 numbers would take 320 MB.
  counted <- function(a, size, steps) {
    x <- seq_len(size) / size
    for (step in seq_len(steps)) x <- a * x
    sum(x)
  }
  withr::local_envvar(CUDR_CPU_MEMORY = "64M")
  found <- in_new_r(data = list(counted = counted), gpu_gradient(counted)(0.999, 1e4, 4000))
  expect_equal(found, 5000.5 * 4000 * 0.999^3999, tolerance = 1e-10)
  # So would the steps of many short vectors, if each thread kept them all.
  many <- function(a, size, steps) sum(sapply(1:300, function(i) counted(a, size, steps)))
  found <- in_new_r(data = list(counted = counted, many = many), {
    c(gpu_gradient(many)(0.9999, 3, 5e4) / 300, gpu_gradient(counted)(0.99999, 3, 2e5))
  })
  expect_equal(found, 2 * c(5e4 * 0.9999^49999, 2e5 * 0.99999^199999), tolerance = 1e-9)
})

test_that("a gradient is a helper within a parallel loop", {
  skip_without_nvrtc()
  logp <- function(q, scale = 2) -sum(q^2) / scale - q[1]^4 * q[2]
  slope <- gpu_gradient(logp)
  exact <- function(q, scale = 2) -2 * q / scale - c(4 * q[1]^3 * q[2], q[1]^4)
  leapfrog <- function(q, force) {
    for (i in seq_len(nrow(q))) {
      position <- q[i, ]
      for (step in 1:10) position <- position + 0.01 * force(position) + 0.001 * force(position, 3)
      q[i, ] <- position
    }
    q
  }
  q <- matrix(sin(1:600), ncol = 2)
  explained <- gpu_explain(gpu_function(leapfrog, strict = TRUE), q, slope)
  expect_equal(explained$value, leapfrog(q, exact))
  expect_identical(nrow(explained$kernels), 1L)
  curvature <- function(x) {
    sapply(x, function(v) {
      gpu_hessian(function(z) sin(z * v))(v) + gpu_gradient(gpu_gradient(exp2))(v)
    })
  }
  exp2 <- function(z) exp(2 * z)
  x <- seq(0, 1, length.out = 50)
  expect_equal(gpu_function(curvature, strict = TRUE)(x), -x^2 * sin(x^2) + 4 * exp(2 * x))
})

test_that("an objective shares its work with an optimiser only", {
  skip_without_nvrtc()
  centre <- c(1, 2)
  model <- gpu_objective(function(p) sum(cosh(p - centre)))
  explained <- gpu_explain(
    function() do.call(optim, list(c(0, 0), model$fn, model$gr, method = "L-BFGS-B"))
  )
  expect_equal(explained$value$par, centre, tolerance = 1e-5)
  expect_equal(sum(explained$kernels$times), explained$value$counts[[1L]])
  expect_equal(nlminb(c(0, 0), model$fn, model$gr, model$he)$par, centre, tolerance = 1e-7)
  expect_identical(model$fn(centre), 2)
  centre <- c(1, 3)
  expect_equal(model$gr(c(1, 2)), c(0, sinh(-1)))
})

test_that("derivatives can be saved", {
  skip_without_nvrtc()
  cube <- function(x) sum(x^3) * nchar(month.abb[1]) / 3
  environment(cube) <- globalenv()
  made <- list(gpu_gradient(cube), gpu_objective(cube))
  made[[1L]](1)
  found <- in_new_r(data = list(made = made), c(made[[1L]](2), made[[2L]]$gr(3), made[[2L]]$he(4)))
  expect_identical(found, c(12, 27, 24))
  old <- readRDS(test_path("fixtures", "gradient-v1.rds"))
  expect_identical(c(old[[1L]](2), old[[2L]]$gr(3), old[[2L]]$he(4)), c(12, 27, 24))
})
