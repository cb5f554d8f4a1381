# Each family has R's names for its parameters, and values on both sides of each change of method.
shapes <- c(1e-10, 0.02, 0.7, 1, 2.5, 10, 11, 80, 499, 1200, 2e4)
chances <- c(1e-9, 0.01, 0.3, 0.5, 0.9)
location_and_scale <- list(c(0, 0.3, -1e6), c(1, 1e-10, 17))
families <- list(
  norm = setNames(location_and_scale, c("mean", "sd")),
  lnorm = list(meanlog = c(0, 2), sdlog = c(0.2, 1, 9)),
  unif = list(min = c(-3, 0), max = c(1, 1e15)),
  exp = list(rate = shapes),
  weibull = list(shape = c(0.3, 1, 2, 11), scale = c(0.5, 1e6)),
  logis = setNames(location_and_scale, c("location", "scale")),
  cauchy = setNames(location_and_scale, c("location", "scale")),
  gamma = list(shape = shapes, rate = c(1, 0.25)),
  chisq = list(df = shapes),
  beta = list(shape1 = shapes, shape2 = shapes),
  t = list(df = c(shapes, 1e9)),
  f = list(df1 = shapes, df2 = shapes[-1L]),
  pois = list(lambda = shapes),
  binom = list(size = c(1, 2, 11, 80, 3000, 2e4), prob = chances),
  nbinom = list(size = shapes[-(1:2)], prob = chances[-1L]),
  nbinom = list(size = shapes[-(1:2)], mu = c(0.01, 3, 2000)),
  geom = list(prob = chances)
)
counts <- c("pois", "binom", "nbinom", "geom")
oddities <- c(NA, -Inf, Inf, 0, 1, -1, 0.5, 3)

# The call of one of a family's functions, in terms of x, a, b, lower and logs.
call_of <- function(kind, family, parameters, x = quote(x)) {
  flags <- if (kind == "d") alist(log = logs) else alist(lower.tail = lower, log.p = logs)
  values <- setNames(alist(a, b)[seq_along(parameters)], names(parameters))
  as.call(c(as.name(paste0(kind, family)), x, values, flags))
}

# Every combination of x, the parameters, the tail and the scale.
cases_of <- function(x, parameters) {
  expand.grid(x = x, a = parameters[[1L]], b = c(parameters, 0)[[2L]], lower = c(TRUE, FALSE),
              logs = c(TRUE, FALSE))
}

# R's flags are scalars, so `evaluate` gets the rows of one tail and scale at a time.
by_flags <- function(cases, evaluate) {
  flags <- cases[c("lower", "logs")]
  unsplit(lapply(split(cases, flags, drop = TRUE), function(part) {
    suppressWarnings(evaluate(c(part[c("x", "a", "b")], part[1L, names(flags)])))
  }), flags, drop = TRUE)
}

in_r <- function(call, cases) by_flags(cases, function(values) eval(call, values))

# Both ways to the device give a function of a kind, "d", "p" or "q", and the cases.
in_one_loop <- function(family, parameters) {
  calls <- lapply(c(d = "d", p = "p", q = "q"), call_of, family, parameters)
  one <- function(kind, x, a, b, lower, logs) NULL
  body(one) <- bquote(if (kind == 1L) .(d) else if (kind == 2L) .(p) else .(q), calls)
  loop <- gpu_function(strict = TRUE, function(kind, d) {
    sapply(seq_along(d$x), function(i) one(kind[i], d$x[i], d$a[i], d$b[i], d$lower[i], d$logs[i]))
  })
  function(kind, cases) {
    suppressWarnings(loop(rep(match(kind, c("d", "p", "q")), nrow(cases)), cases))
  }
}

on_whole_vectors <- function(family, parameters) {
  function(kind, cases) {
    f <- function(x, a, b, lower, logs) NULL
    body(f) <- call_of(kind, family, parameters)
    by_flags(cases, function(values) do.call(gpu_function(f, strict = TRUE), values))
  }
}

# Errors are relative, except below `floor`, where they are absolute.
is_close <- function(got, want, floor = 1e-300, tolerance = 1e-12) {
  error <- abs(got - want) / pmax(abs(want), floor)
  ((is.na(got) & is.na(want)) | got == want | error < tolerance) %in% TRUE
}

expect_agreement <- function(cases, got, want, ..., excused = FALSE) {
  wrong <- !is_close(got, want, ...) & !excused %in% TRUE
  expect_identical(head(do.call(paste, cbind(cases, got, want)[wrong, ])), character())
}

# Where R 4.2 or 4.5 has no limit, or a wrong one. A test below has the limits.
lacks_limit <- function(name, d) {
  switch(name,
    dbinom = , dnbinom = , dweibull = , pgamma = , pchisq = d$a == Inf | (d$a == 0 & d$b == 0),
    df = d$x == Inf,
    pbeta = d$x >= 1 | (d$x <= 0 & (d$a == 0 | d$b == Inf)),
    FALSE
  )
}

expect_edges_of_r <- function(device, family, parameters) {
  cases <- cases_of(c(oddities, -0.25, 7.5), lapply(parameters, function(each) oddities))
  # R would search for ever.
  endless <- family == "nbinom" & (cases$a %in% Inf | cases$b %in% Inf)
  for (kind in c("d", "p", "q")) {
    d <- cases[kind != "q" | !endless, ]
    expect_agreement(d, device(kind, d), in_r(call_of(kind, family, parameters), d),
                     floor = if (kind == "p") 1e-300 else 1e-2,
                     excused = lacks_limit(paste0(kind, family), d))
  }
}

expect_tails_of_r <- function(device, family, parameters, depths) {
  r <- function(kind, d) in_r(call_of(kind, family, parameters), d)
  wanted <- cases_of(-depths, parameters)
  wanted$x <- ifelse(wanted$logs, wanted$x, exp(wanted$x))
  quantiles <- device("q", wanted)
  at <- function(x) replace(wanted, "x", list(x))
  if (family %in% counts) {
    expect_agreement(wanted, quantiles, r("q", wanted), tolerance = 0)
  } else {
    # R's quantiles have fewer digits than its probabilities, so these must bracket what was asked.
    slack <- 1e-12 * abs(quantiles) + 1e-290
    finite <- pmin(pmax(quantiles, -1e290), 1e290)
    ends <- lapply(c(-1, 1), function(side) {
      r("p", at(ifelse(quantiles == -side * Inf, finite, quantiles + side * slack)))
    })
    nearest <- pmin(pmax(wanted$x, do.call(pmin, ends)), do.call(pmax, ends))
    expect_agreement(cbind(wanted, quantiles), wanted$x, nearest, tolerance = 1e-13,
                     floor = if (family == "unif") 1 else 1e-300)
  }
  points <- at(quantiles)[quantiles == 0 | (abs(quantiles) > 1e-280 & abs(quantiles) < 1e280), ]
  points <- rbind(points, transform(points, lower = !lower))
  # R's own error reaches 1e-12 with shapes in the thousands.
  tolerance <- ifelse(pmax(points$a, points$b) > 1000, 5e-12, 1e-12)
  expect_agreement(points, device("p", points), r("p", points), tolerance = tolerance)
  # R's density of F loses more with a small df2.
  if (family == "f") tolerance[points$b < 1] <- 1e-9
  expect_agreement(points, device("d", points), r("d", points), tolerance = tolerance,
                   floor = ifelse(points$logs, 1, 1e-300))
}

for (k in seq_along(families)) {
  family <- names(families)[k]
  parameters <- families[[k]]
  title <- sprintf("d, p and q of %s(%s) match R", family, toString(names(parameters)))
  test_that(paste(title, "at the edges and in the tails"), {
    skip_without_nvrtc()
    device <- in_one_loop(family, parameters)
    expect_edges_of_r(device, family, parameters)
    expect_tails_of_r(device, family, parameters, c(1e-9, 0.3, 0.8, 4, 7, 40, 300))
  })
  test_that(paste(title, "on whole vectors"), {
    skip_without_nvrtc()
    skip_unless_long()
    device <- on_whole_vectors(family, parameters)
    expect_edges_of_r(device, family, parameters)
    expect_tails_of_r(device, family, parameters, exp(seq(-12, 5.7, length.out = 100)))
  })
}

# One of the loops above, for the cases that the arguments recycle to.
from_device <- function(kind, family, x, a, b = 0, lower = TRUE, logs = FALSE) {
  in_one_loop(family, families[[family]])(kind, data.frame(x, a, b, lower, logs))
}

test_that("the quantile of a count's own probability is that count", {
  skip_without_nvrtc()
  for (family in counts) {
    parameters <- switch(family, pois = list(9.5), geom = list(0.2), list(30, 0.5))
    d <- cases_of(as.double(0:29), parameters)
    p <- in_r(call_of("p", family, families[[family]]), d)
    expect_identical(from_device("q", family, p, d$a, d$b, d$lower, d$logs), d$x)
  }
})

test_that("tails, densities and quantiles keep 12 digits where R 4.2 loses them", {
  skip_without_nvrtc()
  # Logarithms of tails and densities, computed in 75-digit arithmetic with mpmath.
  known <- utils::read.table(header = TRUE, text = "
    family x a b lower log_p log_d
    gamma 1000003000000 1e+12 1 FALSE -6.6077174666008704 -19.23444309118478
    gamma 999999000000000 1e+15 1 TRUE -504.37414701752894 -518.18865906424285
    gamma 1.00000005e+15 1e+15 1 FALSE -2.866053152223074 -19.438326738993349
    gamma 2500 1e-20 1 FALSE -2553.8761476310141 -2553.8757478707372
    gamma 1e-200 3 1 TRUE -1383.3428152656555 -921.72718437817822
    beta 0.25001 1e+10 3e+10 FALSE -13.157901375921817 1.4576186196293042
    beta 0.249999 1e+10 3e+10 TRUE -1.1329424191033294 12.017458139480691
    beta 0.9 20000 30 TRUE -1958.0063122755973 -1948.0105934146518
    beta 1e-12 0.001 1e+15 FALSE -1013.8090239158952 -979.2692500146753
    beta 1e-250 40 1e-08 TRUE -23047.960490095988 -22468.625337393362
    t 1e+250 0.5 0 FALSE -288.96038275502723 -865.2998031840986
    t -60 1e+12 0 TRUE -1805.0135574387674 -1800.9189352950049
    t -1e+30 80 0 TRUE -5354.036234567931 -5418.7317607230785
    f 1.0005 4e+09 1e+13 FALSE -253.84477220586808 -240.0281697609914
    f 1e-30 7 1e+06 TRUE -239.84049219550095 -169.51017643718421
    f 1e+24 20000 0.02 FALSE -0.59298231124046724 -60.460194729085655
    f 1e+200 3 5 FALSE -1149.3039143330916 -1608.9046422000266
    pois 1000030000000 1e+12 0 FALSE -454.31675905684007 -464.72996415844282
    pois 3 1e+06 0 TRUE -999960.34522479533 -999960.34522779534
    binom 299990000000 1e+12 0.3 TRUE -242.10066255228955 -252.05086553669978
    binom 20 100000 0.4 TRUE -50902.750385948564 -50902.750686046096
    nbinom 12 100000 0.6 TRUE -50975.389014318378 -50975.38931432288
    nbinom 7000090000 3e+09 0.3 FALSE -1.2806197877731244 -13.029094020898342
  ")
  for (d in split(known, known$family)) {
    family <- d$family[1L]
    for (kind in c("d", "p")) {
      want <- d[[paste0("log_", kind)]]
      expect_agreement(d, from_device(kind, family, d$x, d$a, d$b, d$lower, TRUE), want,
                       tolerance = pmax(1e-12 / pmax(abs(want), 1), 4e-15))
    }
    expect_agreement(d, from_device("q", family, d$log_p, d$a, d$b, d$lower, TRUE), d$x)
  }
})

test_that("the Weibull keeps 12 digits where its power is large", {
  # The power is a double, so R's rounding of it loses nothing.
  x <- c(4, 8, 16, 25)
  tails <- gpu_function(pweibull)(x, 2, lower.tail = FALSE)
  expect_equal(tails / exp(-x^2), rep(1, 4), tolerance = 1e-12)
  expect_equal(gpu_function(dweibull)(x, 2) / exp(-x^2), 2 * x, tolerance = 1e-12)
})

test_that("limits are given where R 4.2 has none", {
  skip_without_nvrtc()
  expect_identical(from_device("d", "binom", c(0, 1, 50), Inf, 0.5), c(0, 0, 0))
  expect_identical(from_device("d", "binom", c(0, 1), Inf, 0, logs = TRUE), c(0, -Inf))
  expect_identical(from_device("d", "nbinom", c(0, 1), Inf, 1), c(1, 0))
  expect_identical(from_device("d", "weibull", c(1, 2, 3), Inf, 2), c(0, Inf, 0))
  expect_identical(from_device("d", "f", Inf, 1, c(1, 5)), c(0, 0))
  expect_identical(from_device("p", "gamma", c(0.5, 2), Inf, 1), c(0, 0))
  expect_identical(from_device("p", "beta", c(0.5, 1, 2), 1, 0), c(0, 1, 1))
})

# `f` on whole vectors, against R.
expect_whole_as_r <- function(f, cases, ...) {
  run <- function(g) suppressWarnings(do.call(g, unname(cases)))
  expect_agreement(cases, run(gpu_function(f, strict = TRUE)), run(f), ...)
}

test_that("beta and lbeta match R", {
  skip_without_nvrtc()
  values <- c(oddities, shapes, 1e-300, 1e15, 1e300)
  expect_whole_as_r(beta, expand.grid(values, values))
  expect_whole_as_r(lbeta, expand.grid(values, values), floor = 1)
})

test_that("besselI and besselK match R for any real order", {
  skip_without_nvrtc()
  cases <- expand.grid(
    c(NA, -1, 0, Inf, 1e-3, 0.7, 2, 2.01, 9, 28, 39.9, 40, 300, 690),
    c(NA, 0, 1e-9, 0.3, 0.5, 1, 2.5, 7, 28.4, 39.5, 55, -0.5, -1, -1.5, -6.25)
  )
  for (f in list(besselI, besselK)) expect_whole_as_r(f, cases)
  scaled <- function(x, nu) besselI(x, nu, TRUE) * besselK(x, nu, expon.scaled = TRUE)
  expect_whole_as_r(scaled, rbind(cases, list(9e4, 3)))
  # Beyond 1e5, R gives 0. The product tends to 1 / (2 x).
  x <- c(1e9, 1e200)
  expect_equal(gpu_function(scaled)(x, 3) * 2 * x, c(1, 1), tolerance = 1e-14)
})

test_that("choose and lchoose match R for any real n", {
  skip_without_nvrtc()
  n <- c(NA, NaN, 0:3, 29:31, 50, 60, 100, 1e3, 1e6, 1e15,
         0.5, 7.5, 29.5, 45.25, -0.5, -1, -7, -40.5)
  grid <- expand.grid(n, c(NA, -Inf, -1, 0:3, 25, 29:31, 45, 46, 97, 500))
  grid <- rbind(grid, expand.grid(c(Inf, -Inf), c(NA, -1, 0:3, 41)), list(5, Inf))
  expect_whole_as_r(choose, grid)
  expect_whole_as_r(lchoose, grid, floor = 1)
  expect_as_in_r(function(k) sapply(0:45, function(n) choose(n, k)), 0:45)
  expect_warning(expect_identical(gpu_function(choose)(4:5, 2.2), c(6, 10)), "must be integer")
})

test_that("qnorm inverts pnorm far beyond where probabilities underflow", {
  skip_without_nvrtc()
  z <- -c(5, 12, 13, 40, 1e3, 1e8, 1e150)
  back <- gpu_function(qnorm)(pnorm(z, log.p = TRUE), log.p = TRUE)
  expect_lt(max(abs(back / z - 1)), 1e-14)
})

test_that("invalid parameters and fractional counts give R's warnings", {
  skip_without_nvrtc()
  expect_warning(gpu_function(dnorm)(1:3, sd = -1), "NaNs produced")
  expect_warning(gpu_function(qlogis)(c(0.5, 2)), "NaNs produced")
  expect_warning(gpu_function(dpois)(c(1, 1.5), 2), "non-integer x")
  expect_warning(gpu_function(pt)(1:3, 0), "NaNs produced")
  expect_silent(gpu_function(dnorm)(c(NA, 1), sd = c(1, NaN)))
})

test_that("arguments are matched as in R, inside loops too", {
  skip_without_nvrtc()
  x <- c(a = 0.2, b = 0.7, c = 0.9)
  expect_close_to_r(function(x) dgamma(x, 2, 3) + dgamma(x, scale = 3, shape = 2), x)
  expect_close_to_r(function(x) dt(x, 3, ncp = 1) + dbeta(x, 1, 2, 3), x)
  expect_close_to_r(function(m) pnorm(m, 1:2, lower = FALSE), matrix(1:6, 2))
  expect_same_in_loop(function(v) dgamma(v, 2, rate = v[1], log = TRUE), matrix(1:6, 2))
  expect_same_in_loop(function(v) pnorm(v, lower.tail = v[1] > 2), matrix(1:6, 2))
  expect_refusal(function(x) sapply(x, dt, 3, ncp = 1), 1:3, message = "ncp")
  expect_refusal(function(x) sapply(x, pnbinom, 3, 0.5, 2), 1:3, message = "not both")
  expect_same_in_loop(function(v) pchisq(v, 2:3) + lbeta(v, 2), matrix(1:6, 2))
})

test_that("float32 arrays give float32 results", {
  skip_without_nvrtc()
  x <- c(-9, -0.5, 0.25, 4)
  for (f in list(dnorm, pnorm, plogis, dcauchy, function(x) dt(x, 3),
                 function(x) qweibull(pcauchy(x), 2) + qcauchy(pexp(x + 10, 0.1)),
                 function(x) qnorm(-abs(x) * 30, log.p = TRUE))) {
    got <- gpu_function(f)(gpu_array(x, "float32"))
    expect_identical(gpu_type(got), "float32")
    expect_lt(max(abs(gpu_read(got) / f(x) - 1)), 1e-5)
  }
})
