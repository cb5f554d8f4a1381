skip_without_nvrtc()

# Each part is judged by itself, so that NaN beside an infinity counts, and so do small parts.
expect_same_parts <- function(got, want, label, tolerance = 0) {
  expect_identical(typeof(got), typeof(want), label = label)
  differs <- function(a, b) {
    is_close <- a == b | is.finite(b) & abs(a - b) <= tolerance * abs(b)
    ifelse(is.na(a) | is.na(b), is.na(a) != is.na(b), !is_close)
  }
  wrong <- which(differs(Re(got), Re(want)) | differs(Im(got), Im(want)))
  shown <- function(z) toString(paste(Re(z), Im(z))[utils::head(wrong)])
  expect(length(wrong) == 0L, sprintf(
    "%s gives %s at %s, not %s", label, shown(got), toString(utils::head(wrong)), shown(want)
  ))
}

with_warnings <- function(code) {
  warnings <- character()
  value <- withCallingHandlers(code, warning = function(w) {
    warnings <<- union(warnings, conditionMessage(w))
    invokeRestart("muffleWarning")
  })
  list(value = value, warnings = warnings)
}

expect_parts_as_in_r <- function(expressions, data, tolerance = 0) {
  for (code in expressions) {
    f <- as.function(list(code), list2env(data))
    got <- with_warnings(gpu_function(f, strict = TRUE)())
    want <- with_warnings(f())
    expect_same_parts(got$value, want$value, deparse1(code), tolerance)
    expect_identical(got$warnings, want$warnings, label = deparse1(code))
  }
}

all_pairs <- function(x) complex(real = rep(x, each = length(x)), imaginary = x)

odd <- all_pairs(c(0, -0, 1, -2.5, Inf, -Inf, NaN, NA))

test_that("arithmetic on complex numbers gives R's last digit, and R's infinities", {
  withr::local_seed(1)
  usual <- complex(real = rnorm(200), imaginary = rnorm(200))
  far <- c(1e308 + 1e308i, 1e-320 + 2e-320i, 1e200 - 1e-200i, 3e-300 + 4e-300i)
  data <- list(
    a = c(rep(odd, 68), far, far[-1], usual),
    b = c(rep(c(odd, far), each = 64), far, rev(far[-1]), rev(usual))
  )
  data$x <- rep_len(c(NA, NaN, -1, 0, 2, Inf, -Inf), length(data$a))
  data$k <- rep_len(c(NA, -3L, 0L, 1L, 5L), length(data$a))
  expect_parts_as_in_r(data = data, alist(
    a + b, a - b, a * b, a / b, -a, a == b, a != b, a^2, a^-3, a * x, k + a, 2i / a,
    Re(a), Im(a), Conj(a), is.na(a), is.nan(a), is.finite(a), is.infinite(a),
    as.complex(x), as.complex(k), ifelse(x > 0, a, k), complex(real = -x, imaginary = k),
    Re(k), Im(x), Mod(x), Arg(x), Conj(k)
  ))
  expect_parts_as_in_r(alist(a^k), list(a = data$a[!is.na(data$k)], k = na.omit(data$k)[TRUE]))
})

test_that("maths functions of complex numbers give R's values and warnings", {
  withr::local_seed(2)
  z <- c(
    odd, complex(real = rnorm(100, sd = 3), imaginary = rnorm(100, sd = 3)),
    all_pairs(c(1e-310, -1e-200, 0.6, 0.8, 30, -709.9, 1e308))
  )
  tame <- c(odd, z[65:164])
  expect_parts_as_in_r(data = list(z = z, tame = tame, w = rev(tame)), tolerance = 1e-13, alist(
    Mod(z), abs(z), Arg(z), sqrt(z), log(z), exp(z), sin(z), cos(z), tan(z), sinh(z), cosh(z),
    tanh(z), log2(z), log10(z), log(tame, 2 + 1i)
  ))
  data <- list(z = c(0, Inf, NA, 1, tame[65:164]), w = rev(tame)[1:104])
  expect_parts_as_in_r(alist(z^w, z^0.3, 2^z, z^-1.5), data, tolerance = 1e-10)
  exact <- list(z = c(3 + 4i, -5 + 12i, -4, 0.75 - 1i, 2^-600 * (8 + 15i), 2^700 * (-7 + 24i)))
  expect_parts_as_in_r(alist(Mod(z), sqrt(z[-5]), exp(z * 0), log(z^0)), exact)
})

test_that("a modulus is compared exactly, however near the bound it is", {
  z <- c(3 + 4i, 5 * exp(1i * 1:40), 5 + c(-1, 1) * 2^-50, 1e200, 1e-200, odd)
  for (bound in c(5, 0, -1, Inf, NA, 1e-200, 1e200)) {
    compare <- function(z) vapply(z, function(w) c(Mod(w) < bound, abs(w) == bound), logical(2))
    expect_identical(gpu_function(compare, strict = TRUE)(z), compare(z))
  }
})

test_that("summaries, subscripts and products take complex numbers", {
  withr::local_seed(3)
  z <- complex(real = rnorm(60), imaginary = rnorm(60))
  gaps <- replace(z, c(3, 40), c(NA, complex(real = 1, imaginary = NaN)))
  named <- stats::setNames(z[1:4], letters[1:4])
  m <- matrix(z, 20, dimnames = list(NULL, c("p", "q", "r")))
  endless <- replace(m, 2, Inf)
  x <- rnorm(20)
  expect_on_device(
    sum(z * 2), sum(gaps), sum(gaps, na.rm = TRUE), mean(z), mean(gaps, na.rm = TRUE), prod(z),
    prod(gaps, na.rm = TRUE), cumsum(gaps), cumsum(named), anyNA(gaps), named * 1i, Mod(m),
    (z + 1)[c(5, 1)], (z + 1)[Re(z) > 0], (m + 1)[, 2], c(z + 1, x), rev(-z), rep(-z, each = 2),
    t(m + 1), cbind(z + 1, 1), matrix(-z, 6), diff(z), head(-z, 3), outer(x, 1i * x, "+"),
    outer(z, x), crossprod(m), t(m %*% t(m))[, 2], x %*% m, crossprod(m, x), m %*% z[1:3],
    tcrossprod(endless), rowSums(m), colMeans(m), sweep(m, 2, z[1:3], "*"),
    complex(modulus = -x, argument = 1:2), complex(30, -x), complex(50) + 1, apply(m, 1, prod),
    replace <- {
      y <- x + 1
      y[x > 0] <- 1i
      y[1:2] <- z[1:2]
      y
    }
  )
  expect_parts_as_in_r(data = list(z = c(1i, Inf, 2), big = c(1e200, 1e200, 1e-300) + 0i), alist(
    sum(z), mean(z), prod(z), prod(big[1:2]), cumsum(z), rowSums(matrix(z * 1i, 3, 2))
  ))
})

test_that("no function drops an imaginary part, outside a loop or within one", {
  withr::local_seed(4)
  z <- complex(real = 1:4, imaginary = c(1, -1, 2, 0))
  m <- matrix(z, 2)
  x <- c(3, 1, 2, 5)
  calls <- alist(
    z < 1, z %% 2, !z, max(z), range(z), sort(z), order(z), round(z / 3), floor(z), asin(z),
    as.numeric(z), as.integer(z), as.logical(z), var(z), median(z), unique(z), match(z, z),
    cumprod(z), pmax(z, 1), dnorm(z), solve(m), det(m), diag(z), x[z], x[z[1]], rep(x, z[1]),
    z[1]:3, seq_len(z[1]), sum(z, x), mean(z, trim = 0.2), ifelse(z, 1, 2), which.max(z),
    if (z[1]) 1 else 2, z[1] && TRUE, scale(m), is.numeric(z), is.complex(z), is.complex(x),
    complex(real = z), complex(real = numeric(), imaginary = x), numeric(z[1]), weighted.mean(z, x),
    colMeans(m, z[1]), `[[`(z), tabulate(z), cut(z, 2), tapply(z, c(1, 1, 2, 2), sum),
    `[<-`(x, z, 1)
  )
  for (code in calls) {
    eval(bquote(expect_rs_answer(.(code), lapply(1:2, function(i) .(code)))))
  }
  expect_refusal(function(z) sort(z), z, message = "no rule for `sort` of these complex numbers")
})

test_that("iterations carry complex numbers, with R's every digit", {
  plane <- outer(seq(-2, 1, length.out = 25), 1i * seq(-1, 1, length.out = 21), "+")
  escape_times <- function(plane) {
    counts <- integer(length(plane))
    for (p in seq_along(plane)) {
      z <- 0
      k <- 0L
      while (k < 200L && Mod(z) <= 2) {
        z <- z^2 + plane[p]
        k <- k + 1L
      }
      counts[p] <- k
    }
    counts
  }
  roots <- function(plane, target) {
    sapply(plane, function(z) {
      for (step in 1:30) z <- z - (z^3 - target) / (3 * z^2)
      z
    })
  }
  expect_identical(gpu_function(escape_times, strict = TRUE)(plane), escape_times(plane))
  expect_same_parts(gpu_function(roots, strict = TRUE)(plane, 1i), roots(plane, 1i), "roots")
})

test_that("parallel loops write, total and collect complex numbers", {
  withr::local_seed(5)
  z <- complex(real = rnorm(40), imaginary = rnorm(40))
  x <- rnorm(40)
  bin <- sample(3, 40, TRUE)
  expect_on_device(
    vapply(0:7, function(k) sum(x * exp(-2i * pi * k * (0:39) / 40)), 0i),
    lapply(z, function(w) list(powers = cumsum(w^(1:3)), size = Mod(mean(c(w, 1))))),
    sapply(z, function(w) ifelse(Re(w) > 0, w, 0) * prod(c(w, 2))),
    sapply(z, function(w) {
      state <- diag(2)
      for (k in 1:3) state <- state %*% matrix(c(w, 1, k, Conj(w)), 2)
      colSums(state)
    }),
    local <- {
      out <- numeric(40)
      total <- 1
      sums <- complex(3)
      for (i in seq_along(x)) {
        out[i] <- sqrt(as.complex(x[i]))
        total <- total - z[i] * i
        sums[bin[i]] <- sums[bin[i]] + z[i]
      }
      list(out, total, sums)
    }
  )
})

test_that("a value that is real on some paths keeps real arithmetic there", {
  x <- c(-4, 1, Inf, 2)
  expect_rs_answer(
    sapply(x, function(v) sqrt(if (v == 1) 1i else v)),
    sapply(x, function(v) Im((if (v == 1) 1i else v) * 2)),
    sapply(x, function(v) is.complex(if (v == 1) 1i else v)),
    sapply(x, function(v) Arg(-(if (v == 1) 1i else v))),
    sapply(x, function(v) {
      z <- 1i
      for (k in 1:2) z <- Re(sqrt(z)) - v
      z
    }),
    local <- {
      for (i in 1:4) last <- x[i] * 1i
      last
    }
  )
})

test_that("operators on complex arrays stay on the device", {
  z <- c(a = 1 + 2i, b = NA, c = -3i)
  for (type in c("complex128", "complex64")) {
    x <- gpu_array(z, type)
    expect_identical(gpu_read(Conj(x) * x + 1), Conj(z) * z + 1)
    expect_identical(gpu_read(Im(x)), Im(z))
    expect_identical(sum(x, na.rm = TRUE), sum(z, na.rm = TRUE))
    expect_identical(gpu_read(round(x)), round(z))
    expect_false("download" %in% gpu_profile(gpu_sync(Mod(x * 2i)))$kind)
  }
})

test_that("random programs over complex numbers agree with plain R", {
  results <- run_complex_differential(1:40)
  expect_identical(setdiff(results$fault, ""), character())
  expect_gte(mean(results$launches), 0.9)
})

test_that("so do 3,000 in all", {
  skip_unless_long()
  expect_identical(setdiff(run_complex_differential(41:3000)$fault, ""), character())
})

test_that("a kernel takes a complex number as a double2, and an array of them survives saving", {
  turn <- compile_or_skip("
    __global__ void turn(double2 *z, double2 by) {
      const double2 w = z[threadIdx.x];
      z[threadIdx.x] = make_double2(w.x * by.x - w.y * by.y, w.x * by.y + w.y * by.x);
    }")$turn
  z <- c(a = 1 + 2i, b = -3i)
  x <- unserialize(serialize(gpu_array(z) + 1, NULL))
  turn(x, 2 - 1i, .threads = 2)
  expect_identical(gpu_read(x), (z + 1) * (2 - 1i))
})
