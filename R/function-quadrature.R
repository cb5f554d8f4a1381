# integrate() within one iteration of a parallel loop. It takes the steps of QAGS and QAGI in
# Piessens and others, "QUADPACK" (1983), as R does. An integral that gives trouble is left to R.

# Nodes from the end to the middle, with the weights of Kronrod's rule and of Gauss's within it.
mirrored_rule <- function(nodes, kronrod, gauss) {
  both <- function(half, sign = 1) c(half, sign * rev(half)[-1L])
  list(nodes = both(nodes, -1), kronrod = both(kronrod), gauss = both(gauss))
}

finite_rule <- mirrored_rule(
  c(0.9956571630258081, 0.9739065285171717, 0.9301574913557082, 0.8650633666889845,
    0.7808177265864169, 0.6794095682990244, 0.5627571346686047, 0.4333953941292472,
    0.2943928627014602, 0.14887433898163121, 0),
  c(0.011694638867371874, 0.032558162307964727, 0.054755896574351996, 0.07503967481091995,
    0.0931254545836976, 0.10938715880229764, 0.12349197626206585, 0.13470921731147333,
    0.14277593857706008, 0.14773910490133849, 0.1494455540029169),
  c(0, 0.06667134430868814, 0, 0.1494513491505806, 0, 0.21908636251598204, 0, 0.26926671930999636,
    0, 0.29552422471475287, 0)
)

infinite_rule <- mirrored_rule(
  c(0.9914553711208126, 0.9491079123427585, 0.8648644233597691, 0.7415311855993944,
    0.5860872354676911, 0.4058451513773972, 0.20778495500789847, 0),
  c(0.022935322010529225, 0.06309209262997855, 0.10479001032225018, 0.14065325971552592,
    0.1690047266392679, 0.19035057806478541, 0.20443294007529889, 0.20948214108472783),
  c(0, 0.1294849661688697, 0, 0.27970539148927667, 0, 0.38183005050511894, 0, 0.4179591836734694)
)

apply_rule <- function(rule, f, from, to) {
  half <- (to - from) / 2
  heights <- f((from + to) / 2 + half * rule$nodes)
  total <- sum(rule$kronrod * heights)
  size <- abs(half) * sum(rule$kronrod * abs(heights))
  spread <- abs(half) * sum(rule$kronrod * abs(heights - total / 2))
  error <- abs((total - sum(rule$gauss * heights)) * half)
  if (spread != 0 && error != 0) error <- spread * min(1, (200 * error / spread)^1.5)
  list(area = total * half, error = max(error, 50 * 2^-52 * size), size = size, spread = spread)
}

# Wynn's epsilon algorithm, on the `count` entries of the table's last diagonal. `gap` is the error
# if the table has settled to the last digit, and otherwise infinite.
extrapolated <- function(table, count) {
  is_close <- function(a, b) abs(a - b) <= 2^-52 * max(abs(a), abs(b))
  limit <- table[count + 2L] <- table[count]
  table[count] <- .Machine$double.xmax
  least <- Inf
  kept <- count
  rounds <- (count - 1L) %/% 2L
  for (round in seq_len(rounds)) {
    k <- count - 2L * round + 2L
    middle <- table[k - 1L]
    up <- table[k + 2L] - middle
    down <- middle - table[k - 2L]
    across <- middle - table[k]
    flats <- is_close(table[k + 2L], middle) + is_close(middle, table[k - 2L])
    if (flats == 2L) {
      return(list(table = table, count = count, limit = table[k + 2L], gap = abs(up) + abs(down)))
    }
    inverse <- 1 / across + 1 / up - 1 / down
    if (flats == 1L || is_close(middle, table[k]) || abs(inverse * middle) <= 1e-4) {
      table[k] <- middle
      kept <- 2L * round - 1L
      break
    }
    table[k] <- middle + 1 / inverse
    change <- abs(up) + abs(table[k] - table[k + 2L]) + abs(down)
    if (change <= least) limit <- table[k]
    least <- min(least, change)
  }
  for (k in seq_len(rounds + 1L)) table[2L * k - count %% 2L] <- table[2L * k - count %% 2L + 2L]
  for (k in seq_len(kept)) table[k] <- table[k + count - kept]
  list(table = table, count = kept, limit = limit, gap = Inf)
}

adaptive_integral <- function(rule, f, from, to, allowed, most) {
  whole <- apply_rule(rule, f, from, to)
  if ((whole$error <= allowed(whole$area) && whole$error != whole$spread) || whole$error == 0) {
    return(list(value = whole$area, error = whole$error, pieces = 1L))
  }
  lefts <- rights <- areas <- errors <- numeric(50L)
  table <- numeric(52L)
  lefts[1L] <- from
  rights[1L] <- to
  areas[1L] <- table[1L] <- whole$area
  errors[1L] <- whole$error
  # Pieces that are wider than this are split before each extrapolation.
  narrow <- 0.375 * abs(to - from)
  limits <- c(0, 0, 0)
  best <- target <- 0
  best_error <- Inf
  entries <- 2L
  worst <- pieces <- 1L
  tries <- stalls <- doubts <- 0L
  is_clearing <- FALSE
  repeat {
    pieces <- pieces + 1L
    if (!settled(pieces < min(most, 50L) && doubts < 5L && stalls <= 5L && entries > 1L)) {
      return(beyond_subset())
    }
    before <- errors[worst]
    rights[pieces] <- rights[worst]
    rights[worst] <- lefts[pieces] <- (lefts[worst] + rights[worst]) / 2
    for (k in c(worst, pieces)) {
      part <- apply_rule(rule, f, lefts[k], rights[k])
      areas[k] <- part$area
      errors[k] <- part$error
    }
    doubts <- doubts + (errors[worst] + errors[pieces] >= 0.99 * before)
    area <- sum(areas)
    if (sum(errors) <= allowed(area)) {
      return(list(value = area, error = sum(errors), pieces = pieces))
    }
    worst <- which.max(errors)
    if (pieces == 2L) {
      table[2L] <- area
      target <- allowed(area)
      next
    }
    wide_errors <- errors * (abs(rights - lefts) > narrow)
    is_clearing <- is_clearing || wide_errors[worst] == 0
    if (!is_clearing || sum(wide_errors) > target) {
      worst <- which.max(wide_errors)
      next
    }
    table[entries + 1L] <- area
    step <- extrapolated(table, entries + 1L)
    table <- step$table
    entries <- step$count
    tries <- tries + 1L
    error <- if (tries < 4L || step$gap < Inf) step$gap else sum(abs(step$limit - limits))
    error <- max(error, 5 * 2^-52 * abs(step$limit))
    limits <- c(limits[2:3], step$limit)
    stalls <- if (error < best_error) 0L else stalls + 1L
    if (error < best_error) {
      best <- step$limit
      best_error <- error
      target <- allowed(best)
      if (error <= target) break
    }
    is_clearing <- FALSE
    narrow <- narrow / 2
  }
  is_sound <- best / area >= 0.01 && best / area <= 100 && sum(errors) <= abs(area)
  if (!settled(is_sound)) return(beyond_subset())
  list(value = best, error = best_error, pieces = pieces)
}

# nolint start: object_name_linter.
macro_integrate <- function(f, lower, upper, ..., subdivisions = 100L, rel.tol = 2^-13,
                            abs.tol = rel.tol, stop.on.error = TRUE) {
  low <- one_number(lower)
  high <- one_number(upper)
  if (!settled(rel.tol > 1e-13 && abs.tol >= 0 && subdivisions > 1)) return(beyond_subset())
  heights <- function(x) {
    values <- as.double(f(x, ...))
    if (!settled(length(values) == length(x))) return(beyond_subset())
    if (!all(is.finite(values))) stop("non-finite function value")
    values
  }
  allowed <- function(area) max(abs.tol, rel.tol * abs(area))
  has_low <- settled(abs(low) < Inf)
  has_high <- settled(abs(high) < Inf)
  if (!settled((has_low || isTRUE(low < 0)) && (has_high || isTRUE(high > 0)))) {
    return(beyond_subset())
  }
  # An infinite range is folded into (0, 1].
  folded <- function(t) {
    far <- (1 - t) / t
    if (has_low) return(heights(low + far) / t / t)
    (if (has_high) heights(high - far) else heights(far) + heights(-far)) / t / t
  }
  found <- if (settled(has_low && has_high)) {
    adaptive_integral(finite_rule, heights, low, high, allowed, subdivisions)
  } else {
    adaptive_integral(infinite_rule, folded, 0, 1, allowed, subdivisions)
  }
  some_fields_of("integrate", list(
    value = found$value, abs.error = found$error, subdivisions = found$pieces, message = "OK"
  ))
}
# nolint end
