# optimize() and uniroot() within one iteration of a parallel loop. They take the steps of the
# procedures `localmin` and `zero` in Brent, "Algorithms for Minimization without Derivatives"
# (1973), as R's do, so they stop at the same point.

# A value of any other length is left to R, which has its own errors for it.
one_number <- function(value) {
  if (settled(length(value) == 1L)) as.double(value[[1L]]) else beyond_subset()
}

finite_number <- function(value) {
  number <- one_number(value)
  if (settled(is.finite(number))) number else beyond_subset()
}

# The step to the lowest point of the parabola through three points, as a fraction.
parabolic_step <- function(best, second, third, f_best, f_second, f_third) {
  r <- (best - second) * (f_best - f_third)
  q <- (best - third) * (f_best - f_second)
  p <- (best - third) * q - (best - second) * r
  q <- (q - r) * 2
  list(over = if (q > 0) -p else p, under = abs(q))
}

lowest_point <- function(f, lower, upper, tol) {
  golden <- (3 - sqrt(5)) * 0.5
  a <- lower
  b <- upper
  best <- second <- third <- a + golden * (b - a)
  f_best <- f_second <- f_third <- f(best)
  step <- earlier <- 0
  repeat {
    middle <- (a + b) * 0.5
    least <- 2^-26 * abs(best) + tol / 3
    if (abs(best - middle) <= 2 * least - (b - a) * 0.5) break
    fit <- parabolic_step(best, second, third, f_best, f_second, f_third)
    fits <- abs(earlier) > least && abs(fit$over) < abs(fit$under * 0.5 * earlier) &&
      fit$over > fit$under * (a - best) && fit$over < fit$under * (b - best)
    if (fits) {
      earlier <- step
      step <- fit$over / fit$under
      if (best + step - a < 2 * least || b - (best + step) < 2 * least) {
        step <- if (best < middle) least else -least
      }
    } else {
      earlier <- if (best < middle) b - best else a - best
      step <- golden * earlier
    }
    new <- best + (if (abs(step) >= least) step else if (step > 0) least else -least)
    f_new <- f(new)
    if (f_new <= f_best) {
      if (new < best) b <- best else a <- best
    } else {
      if (new < best) a <- new else b <- new
    }
    if (f_new <= f_best || f_new <= f_second || second == best) {
      third <- second
      f_third <- f_second
      second <- if (f_new <= f_best) best else new
      f_second <- max(f_new, f_best)
    } else if (f_new <= f_third || third == best || third == second) {
      third <- new
      f_third <- f_new
    }
    if (f_new <= f_best) best <- new
    f_best <- min(f_best, f_new)
  }
  best
}

macro_optimize <- function(f, interval, ..., lower = min(interval), upper = max(interval),
                           maximum = FALSE, tol = 2^-13) {
  low <- finite_number(lower)
  high <- finite_number(upper)
  if (!settled(low < high && finite_number(tol) > 0)) return(beyond_subset())
  sign <- if (settled(maximum)) -1 else 1
  point <- lowest_point(function(x) sign * finite_number(f(x, ...)), low, high, tol)
  if (settled(maximum)) return(list(maximum = point, objective = f(point, ...)))
  list(minimum = point, objective = f(point, ...))
}

# The step from `b` to where the line or the inverse parabola through the points is zero, as a
# fraction whose numerator is not negative.
interpolated_step <- function(a, b, other, f_a, f_b, f_other) {
  s <- f_b / f_a
  if (a == other) {
    p <- (other - b) * s
    q <- 1 - s
  } else {
    q <- f_a / f_other
    r <- f_b / f_other
    p <- s * ((other - b) * q * (q - r) - (b - a) * (r - 1))
    q <- (q - 1) * (r - 1) * (s - 1)
  }
  list(over = abs(p), under = if (p > 0) -q else q)
}

# `b` is the best point so far and `a` the one before. The root lies between `b` and `other`.
zero_between <- function(f, a, b, f_a, f_b, tol, most) {
  if (f_a == 0) return(list(root = a, steps = 0L, precision = 0))
  if (f_b == 0) return(list(root = b, steps = 0L, precision = 0))
  other <- a
  f_other <- f_a
  steps <- 0L
  repeat {
    last <- b - a
    if (abs(f_other) < abs(f_b)) {
      a <- b
      f_a <- f_b
      b <- other
      f_b <- f_other
      other <- a
      f_other <- f_a
    }
    least <- 2^-51 * abs(b) + tol / 2
    step <- (other - b) / 2
    if (abs(step) <= least || f_b == 0) break
    if (abs(last) >= least && abs(f_a) > abs(f_b)) {
      fit <- interpolated_step(a, b, other, f_a, f_b, f_other)
      limit <- min(
        0.75 * (other - b) * fit$under - abs(least * fit$under) / 2, abs(last * fit$under / 2)
      )
      if (isTRUE(fit$over < limit)) step <- fit$over / fit$under
    }
    a <- b
    f_a <- f_b
    b <- b + (if (abs(step) >= least) step else if (step > 0) least else -least)
    f_b <- f(b)
    if (sign(f_b) == sign(f_other)) {
      other <- a
      f_other <- f_a
    }
    steps <- steps + 1L
    if (!settled(steps < most)) return(beyond_subset())
  }
  list(root = b, steps = steps, precision = abs(other - b))
}

macro_uniroot <- function(f, interval, ..., lower = min(interval), upper = max(interval),
                          f.lower, f.upper, extendInt, check.conv,
                          tol = 2^-13, maxiter = 1000, trace) {
  if (!missing(f.lower) || !missing(f.upper) || !missing(extendInt) || !missing(trace)) {
    return(beyond_subset())
  }
  if (!missing(interval) && !settled(length(interval) == 2L)) return(beyond_subset())
  value_at <- function(x) finite_number(f(x, ...))
  low <- finite_number(lower)
  high <- finite_number(upper)
  if (!settled(low < high && finite_number(tol) > 0)) return(beyond_subset())
  f_low <- value_at(low)
  f_high <- value_at(high)
  if (sign(f_low) * sign(f_high) > 0) stop("f() values at end points not of opposite sign")
  found <- zero_between(value_at, low, high, f_low, f_high, tol, maxiter)
  list(
    root = found$root, f.root = f(found$root, ...), iter = found$steps,
    init.it = NA_integer_, estim.prec = found$precision
  )
}
