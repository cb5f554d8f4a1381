# optim() within one iteration of a parallel loop. These are algorithms 19 and 21 of Nash, "Compact
# Numerical Methods for Computers" (1990), with the settings that ?optim gives, so they take R's
# steps.

simplex_search <- function(f, start, tolerance, most) {
  n <- length(start)
  first <- f(start)
  if (!is.finite(first)) stop("function cannot be evaluated at initial parameters")
  height <- function(point) {
    value <- f(point)
    if (is.finite(value)) value else 1e35
  }
  side <- if (any(start != 0)) 0.1 * max(abs(start)) else 0.1
  corners <- matrix(start, n, n + 1L)
  for (k in seq_len(n)) corners[k, k + 1L] <- start[k] + side
  heights <- rep(first, n + 1L)
  extent <- 10 * n * side
  calls <- 1L
  low <- 1L
  has_shrunk <- TRUE
  code <- 0L
  repeat {
    if (has_shrunk) {
      for (k in seq_len(n + 1L)) if (k != low) heights[k] <- height(corners[, k])
      calls <- calls + n
    }
    high <- if (max(heights) > heights[low]) which.max(heights) else low
    if (min(heights) < heights[low]) low <- which.min(heights)
    worst <- heights[high]
    if (worst <= heights[low] + tolerance * (abs(first) + tolerance)) break
    centre <- -corners[, high]
    for (k in seq_len(n + 1L)) centre <- centre + corners[, k]
    centre <- centre / n
    mirrored <- 2 * centre - corners[, high]
    at_mirror <- height(mirrored)
    expands <- at_mirror < heights[low]
    if (at_mirror < worst) {
      corners[, high] <- mirrored
      heights[high] <- at_mirror
    }
    trial <- if (expands) 2 * mirrored - centre else 0.5 * corners[, high] + 0.5 * centre
    at_trial <- height(trial)
    calls <- calls + 2L
    has_shrunk <- at_trial >= heights[high] && at_mirror >= worst
    if (at_trial < heights[high]) {
      corners[, high] <- trial
      heights[high] <- at_trial
    }
    if (has_shrunk) {
      best <- corners[, low]
      corners[] <- 0.5 * (corners - best) + best
      if (sum(abs(corners - best)) >= extent) code <- 10L
      extent <- sum(abs(corners - best))
    }
    if (code != 0L || calls > most) break
  }
  list(
    point = corners[, low], value = heights[low], calls = calls, slopes = NA_integer_,
    code = if (calls > most) 1L else code
  )
}

# Backtracks along `way` until `f` has fallen enough, or the point no longer moves.
acceptable_step <- function(f, from, way, lowest, slope, value) {
  size <- 1
  calls <- 0L
  repeat {
    point <- from + size * way
    has_moved <- any(10 + from != 10 + point)
    if (!has_moved) break
    value <- f(point)
    calls <- calls + 1L
    if (is.finite(value) && value <= lowest + slope * size * 1e-4) break
    size <- size * 0.2
  }
  list(point = point, value = value, size = size, calls = calls, has_moved = has_moved)
}

variable_metric <- function(f, gradient_of, start, tolerance, most) {
  n <- length(start)
  point <- start
  value <- lowest <- f(point)
  if (!is.finite(value)) stop("initial value in 'vmmin' is not finite")
  gradient <- gradient_of(point)
  calls <- slopes <- restart <- 1L
  inverse <- diag(1, n)
  repeat {
    is_fresh <- restart == slopes
    if (is_fresh) inverse <- diag(1, n)
    way <- -as.vector(inverse %*% gradient)
    slope <- sum(way * gradient)
    has_gained <- FALSE
    if (slope < 0) {
      step <- acceptable_step(f, point, way, lowest, slope, value)
      point <- step$point
      value <- step$value
      calls <- calls + step$calls
      is_enough <- isTRUE(abs(value - lowest) > tolerance * (abs(lowest) + tolerance))
      has_gained <- is_enough && step$has_moved
      if (has_gained || !is_enough) lowest <- value
      way <- step$size * way
    }
    if (has_gained) {
      before <- gradient
      gradient <- gradient_of(point)
      slopes <- slopes + 1L
      curvature <- sum(way * (gradient - before))
      bent <- as.vector(inverse %*% (gradient - before))
      weight <- 1 + sum(bent * (gradient - before)) / curvature
      inverse <- inverse +
        (weight * outer(way, way) - outer(way, bent) - outer(bent, way)) / curvature
      if (!isTRUE(curvature > 0) || slopes - restart > 2L * n) restart <- slopes
    } else {
      restart <- slopes
    }
    if (slopes >= most || (is_fresh && !has_gained)) break
  }
  list(
    point = point, value = lowest, calls = calls, slopes = slopes, code = as.integer(slopes >= most)
  )
}

# Of a function that gives a number, or of one that gives a vector. No point lies beyond the bounds.
central_differences <- function(f, point, height, low = -Inf, high = Inf) {
  slopes <- matrix(0, height, length(point))
  for (k in seq_along(point)) {
    nudge <- 1e-3 * (seq_along(point) == k)
    above <- ifelse(nudge > 0, pmin(point + nudge, high), point)
    below <- ifelse(nudge > 0, pmax(point - nudge, low), point)
    is_clipped <- above[k] != point[k] + 1e-3 || below[k] != point[k] - 1e-3
    slopes[, k] <- (f(above) - f(below)) / (if (is_clipped) above[k] - below[k] else 2e-3)
  }
  slopes
}

option_or <- function(value, default) if (is.null(value)) default else value

macro_optim <- function(par, fn, gr = NULL, ..., method = "Nelder-Mead", lower = -Inf,
                        upper = Inf, control = list(), hessian = FALSE) {
  is_simplex <- switch(method, "Nelder-Mead" = TRUE, BFGS = , "L-BFGS-B" = FALSE, beyond_subset())
  is_bounded <- method == "L-BFGS-B"
  limit <- if (is_bounded) control[["factr"]] else control[["reltol"]]
  known <- length(c(control[["maxit"]], limit, control[["fnscale"]]))
  if (!is.null(dim(par)) || !(is_bounded || (missing(lower) && missing(upper)))) {
    return(beyond_subset())
  }
  most <- option_or(control[["maxit"]], if (is_simplex) 500L else 100L)
  # R warns of a simplex in one dimension.
  if (!settled(length(control) == known && most >= 1 && length(par) > is_simplex)) {
    return(beyond_subset())
  }
  scale <- option_or(control[["fnscale"]], 1)
  named <- function(point) stats::setNames(point, names(par))
  f <- function(point) one_number(fn(named(point), ...)) / scale
  gradient_of <- function(point, low = -Inf, high = Inf) {
    if (!is.null(gr)) return(as.double(gr(named(point), ...)) / scale)
    slopes <- as.vector(central_differences(f, point, 1L, low, high))
    k <- which.min(is.finite(slopes))
    if (!is.finite(slopes[k])) stop("non-finite finite-difference value [", k, "]")
    slopes
  }
  tolerance <- if (is_bounded) option_or(limit, 1e7) * 2^-52 else option_or(limit, 2^-26)
  found <- if (is_bounded) {
    low <- rep_len(as.double(lower), length(par))
    high <- rep_len(as.double(upper), length(par))
    if (!settled(isTRUE(all(low < high)))) return(beyond_subset())
    within_bounds <- function(point) gradient_of(point, low, high)
    bounded_search(f, within_bounds, as.double(par), low, high, tolerance, most)
  } else if (is_simplex) {
    simplex_search(f, as.double(par), tolerance, most)
  } else {
    variable_metric(f, gradient_of, as.double(par), tolerance, most)
  }
  result <- list(
    par = named(found$point), value = found$value * scale,
    counts = c("function" = found$calls, gradient = found$slopes), convergence = found$code,
    message = NULL
  )
  if (settled(hessian)) {
    bends <- scale * central_differences(gradient_of, found$point, length(par))
    bends <- (bends + t(bends)) / 2
    if (has_names(par)) dimnames(bends) <- list(names(par), names(par))
    result$hessian <- bends
  }
  if (!is_bounded) return(result)
  # R words the reason for stopping.
  result$message <- NULL
  some_fields_of("optim", result)
}
