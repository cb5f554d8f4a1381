# optim(method = "L-BFGS-B") within one iteration of a parallel loop. It follows Byrd, Lu, Nocedal
# and Zhu (1995), with the line search of More and Thuente (1994), so it takes R's steps. The
# problems are small, so the curvature is kept as a whole matrix.

# From the last pairs of steps and changes of the gradient, the oldest first.
limited_curvature <- function(steps, changes, count) {
  n <- nrow(steps)
  if (count == 0L) return(diag(1, n))
  curvature <- diag(sum(changes[, count]^2) / sum(steps[, count] * changes[, count]), n)
  for (k in seq_len(count)) {
    bent <- as.vector(curvature %*% steps[, k])
    curvature <- curvature - outer(bent, bent) / sum(bent * steps[, k]) +
      outer(changes[, k], changes[, k]) / sum(changes[, k] * steps[, k])
  }
  curvature
}

# How far each coordinate can go along `way` before it meets its bound.
room_along <- function(point, way, low, high) {
  pmax(ifelse(way < 0, (low - point) / way, ifelse(way > 0, (high - point) / way, Inf)), 0)
}

# The first minimum of the quadratic model along the projected gradient, and then that of the
# coordinates that are still free there.
model_minimum <- function(point, gradient, curvature, low, high, refines) {
  is_free <- !(point <= low & gradient >= 0) & !(point >= high & gradient <= 0)
  ends <- room_along(point, -gradient, low, high)
  target <- point
  time <- 0
  repeat {
    way <- -gradient * is_free
    if (!any(way != 0)) break
    slope <- sum(way * (gradient + as.vector(curvature %*% (target - point))))
    size <- max(-slope / sum(way * as.vector(curvature %*% way)), 0)
    first <- which.min(ifelse(is_free, ends, Inf))
    is_inside <- size < ends[first] - time || !is_free[first]
    target <- target + (if (is_inside) size else ends[first] - time) * way
    if (is_inside) break
    target[first] <- if (way[first] > 0) high[first] else low[first]
    is_free[first] <- FALSE
    time <- ends[first]
  }
  if (!refines || !any(is_free)) return(target)
  pull <- is_free * (gradient + as.vector(curvature %*% (target - point)))
  way <- -solve(curvature * outer(is_free, is_free) + diag(1 - is_free, length(point)), pull, 0)
  room <- room_along(target, way, low, high)
  first <- which.min(room)
  target <- target + min(room[first], 1) * way
  if (room[first] < 1) target[first] <- if (way[first] > 0) high[first] else low[first]
  target
}

# Each point of a line search is a step, a value and a slope. This is where the cubic through two
# of them is lowest, as a share of the way from `a` to `b`; NaN if it has no minimum.
cubic_share <- function(a, b) {
  theta <- 3 * (a[2L] - b[2L]) / (b[1L] - a[1L]) + a[3L] + b[3L]
  root <- sign(b[1L] - a[1L]) * sqrt(max(theta^2 - a[3L] * b[3L], 0))
  if (root == 0) NaN else (root - a[3L] + theta) / (2 * root - a[3L] + b[3L])
}

next_trial <- function(best, other, trial, is_bracketed, limits) {
  step <- trial[1L]
  back <- best[1L] - step
  outward <- if (back < 0) limits[2L] else limits[1L]
  if (trial[2L] > best[2L]) {
    cubic <- -back * cubic_share(best, trial)
    quadratic <- -back * best[3L] / ((trial[2L] - best[2L]) / back + best[3L]) / 2
    return(best[1L] + (if (abs(cubic) < abs(quadratic)) cubic else (cubic + quadratic) / 2))
  }
  share <- cubic_share(trial, best)
  secant <- back * trial[3L] / (trial[3L] - best[3L])
  if (trial[3L] * best[3L] < 0) {
    return(step + (if (abs(share * back) > abs(secant)) share * back else secant))
  }
  if (abs(trial[3L]) >= abs(best[3L])) {
    return(if (is_bracketed) step + cubic_share(trial, other) * (other[1L] - step) else outward)
  }
  cubic <- if (isTRUE(share < 0)) share * back else outward - step
  if (!is_bracketed) {
    move <- if (abs(cubic) > abs(secant)) cubic else secant
    return(max(limits[1L], min(limits[2L], step + move)))
  }
  move <- if (abs(cubic) < abs(secant)) cubic else secant
  farthest <- 0.66 * (other[1L] - step)
  step + (if (back < 0) min(farthest, move) else max(farthest, move))
}

# `at` gives the point, the value and the gradient at a step along `way`.
wolfe_step <- function(at, way, value, slope, step, longest) {
  best <- other <- c(0, value, slope)
  limits <- c(0, 5 * step)
  widths <- c(2, 1) * longest
  is_bracketed <- FALSE
  is_early <- TRUE
  calls <- 0L
  repeat {
    found <- at(step)
    calls <- calls + 1L
    trial <- c(step, found$value, sum(found$gradient * way))
    has_fallen <- trial[2L] <= value + step * 1e-3 * slope
    is_early <- is_early && !(has_fallen && trial[3L] >= 0)
    is_cramped <- step <= limits[1L] || step >= limits[2L] || diff(limits) <= 0.1 * limits[2L]
    is_flat <- abs(trial[3L]) <= -0.9 * slope || (step == longest && trial[3L] <= 1e-3 * slope)
    is_done <- (has_fallen && is_flat) || (is_bracketed && is_cramped) || step == 0
    if (is_done || calls == 20L) break
    # At first the search is for a point that has fallen enough, so that line is taken off.
    tilt <- if (is_early && trial[2L] <= best[2L] && !has_fallen) 1e-3 * slope else 0
    tilted <- function(p) p - tilt * c(0, p[1L], 1)
    step <- next_trial(tilted(best), tilted(other), tilted(trial), is_bracketed, limits)
    is_higher <- tilted(trial)[2L] > tilted(best)[2L]
    has_turned <- !is_higher && (trial[3L] - tilt) * (best[3L] - tilt) < 0
    is_bracketed <- is_bracketed || is_higher || has_turned
    other <- if (is_higher) trial else if (has_turned) best else other
    if (!is_higher) best <- trial
    width <- abs(other[1L] - best[1L])
    if (is_bracketed && width >= 0.66 * widths[1L]) step <- (best[1L] + other[1L]) / 2
    if (is_bracketed) widths <- c(widths[2L], width)
    limits <- if (is_bracketed) range(best[1L], other[1L]) else step + c(1.1, 4) * (step - best[1L])
    if (!settled(!is.na(step))) return(beyond_subset())
    step <- max(0, min(step, longest))
    is_cramped <- step <= limits[1L] || step >= limits[2L] || diff(limits) <= 0.1 * limits[2L]
    if (is_bracketed && is_cramped) step <- best[1L]
  }
  list(found = found, size = step, calls = calls, is_done = is_done)
}

bounded_search <- function(f, gradient_of, start, low, high, tolerance, most) {
  evaluated <- function(point) {
    value <- f(point)
    if (!is.finite(value)) stop("L-BFGS-B needs finite values of 'fn'")
    list(point = point, value = value, gradient = gradient_of(point))
  }
  is_stationary <- function(at) {
    all(ifelse(at$gradient > 0, at$point <= low, at$gradient == 0 | at$point >= high))
  }
  now <- evaluated(pmin(pmax(start, low), high))
  steps <- changes <- matrix(0, length(start), 5L)
  has_bounds <- any(low > -Inf | high < Inf)
  count <- rounds <- code <- 0L
  calls <- 1L
  while (!is_stationary(now)) {
    curvature <- limited_curvature(steps, changes, count)
    target <- model_minimum(now$point, now$gradient, curvature, low, high, count > 0L)
    way <- target - now$point
    slope <- sum(way * now$gradient)
    if (!settled(isTRUE(slope < 0))) return(beyond_subset())
    longest <- min(1e10, room_along(now$point, way, low, high))
    if (has_bounds && rounds == 0L) longest <- 1
    is_unscaled <- rounds == 0L && !all(low > -Inf & high < Inf)
    first <- if (is_unscaled) min(1 / sqrt(sum(way^2)), longest) else 1
    at <- function(step) evaluated(if (step == 1) target else step * way + now$point)
    search <- wolfe_step(at, way, now$value, slope, first, longest)
    calls <- calls + search$calls
    if (!search$is_done) {
      code <- if (count == 0L) 52L else 0L
      if (count == 0L) break
      count <- 0L
      next
    }
    change <- search$found$gradient - now$gradient
    scale <- max(abs(now$value), abs(search$found$value), 1)
    is_level <- now$value - search$found$value <= tolerance * scale
    now <- search$found
    rounds <- rounds + 1L
    if (rounds > most || is_level) break
    if (sum(change * way) <= -2^-52 * slope) next
    if (count == 5L) {
      steps[, 1:4] <- steps[, 2:5]
      changes[, 1:4] <- changes[, 2:5]
    }
    count <- min(count + 1L, 5L)
    steps[, count] <- search$size * way
    changes[, count] <- change
  }
  list(
    point = now$point, value = now$value, calls = calls, slopes = calls,
    code = if (rounds > most) 1L else code
  )
}
