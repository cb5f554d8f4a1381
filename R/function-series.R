# Time series in simpler terms. A macro serves within a loop and outside one, and a whole definition
# only outside. A result of NULL leaves the call to R.

moving_sums <- function(values, weights, sides, circular) {
  n <- length(values)
  width <- length(weights)
  shift <- if (sides == 2L) width %/% 2L else 0L
  vapply(seq_along(values), function(i) {
    newest <- i + shift
    if (!circular && (newest < width || newest > n)) return(NA_real_)
    total <- 0
    for (j in seq_len(width)) {
      k <- newest - j + 1L
      total <- total + weights[j] * values[if (k < 1L) k + n else if (k > n) k - n else k]
    }
    total
  }, 0)
}

# `earlier` has the values before the start, the latest first.
autoregression <- function(values, weights, earlier) {
  series <- values
  for (i in seq_along(values)) {
    total <- values[i]
    for (j in seq_along(weights)) {
      total <- total + weights[j] * (if (j < i) series[i - j] else earlier[j - i + 1L])
    }
    series[i] <- total
  }
  series
}

suits_filter <- function(x, filter, sides, circular) {
  is.null(dim(x)) &&
    settled(length(filter) <= length(x) && !anyNA(filter) && length(sides) == 1L) &&
    settled((sides == 1 || sides == 2) && !is.na(circular))
}

macro_filter <- function(x, filter, method = "convolution", sides = 2L, circular = FALSE, init) {
  if (!suits_filter(x, filter, sides, circular)) return(beyond_subset())
  earlier <- if (missing(init)) 0 * as.double(filter) else as.double(init)
  if (!settled(length(earlier) == length(filter))) return(beyond_subset())
  sums <- switch(method,
    convolution = , conv = , c = moving_sums(as.double(x), as.double(filter), sides, circular),
    recursive = , rec = , r = autoregression(as.double(x), as.double(filter), earlier),
    beyond_subset()
  )
  with_attribute(sums, "tsp", NULL, "filter")
}

# A recursion of order one. Each step doubles how far back the sums reach.
decaying_sums <- function(values, weight, reach) {
  if (reach >= length(values)) return(values)
  places <- seq_along(values)
  sums <- values + weight^reach * (places > reach) * values[pmax(places - reach, 1)]
  decaying_sums(sums, weight, 2 * reach)
}

whole_filter <- function(x, filter, method = "convolution", sides = 2L, circular = FALSE,
                         init = 0) {
  if (!suits_filter(x, filter, sides, circular)) return(NULL)
  is_decaying <- isTRUE(pmatch(method, "recursive") == 1L) && length(c(filter, init)) == 2L &&
    abs(filter) <= 1 && is.finite(init) && all(is.finite(x))
  if (!is_decaying && !identical(method, "convolution")) return(NULL)
  sums <- if (is_decaying) {
    started <- as.double(x) + (seq_along(x) == 1L) * (filter[[1L]] * init[[1L]])
    decaying_sums(started, filter[[1L]], 1)
  } else {
    moving_sums(as.double(x), as.double(filter), sides, circular)
  }
  by_r(structure(sums, tsp = c(1, length(x), 1), class = "ts"))
}

# From a lag of 0 to one of `most`.
autocovariances <- function(x, most, type, demean) {
  if (!is.character(type)) return(beyond_subset())
  if (!is.numeric(x) || !is.null(dim(x)) || !settled(most >= 0 && !anyNA(x))) {
    return(beyond_subset())
  }
  centred <- as.double(x) - (if (demean) mean(x) else 0)
  n <- length(x)
  sums <- vapply(seq_len(most + 1), function(k) {
    sum(centred[seq_len(n - k + 1L)] * centred[seq_len(n - k + 1L) + k - 1L]) / n
  }, 0)
  switch(type,
    correlation = pmin(pmax(sums / sums[1L], -1), 1),
    covariance = , cov = sums,
    beyond_subset()
  )
}

# nolint start: object_name_linter.
last_lag <- function(x, lag.max) {
  floor(min(if (is.null(lag.max)) 10 * log10(length(x)) else lag.max, length(x) - 1))
}

macro_acf <- function(x, lag.max = NULL, type = "correlation", plot = TRUE, na.action,
                      demean = TRUE) {
  if (settled(plot) || !missing(na.action)) return(beyond_subset())
  values <- autocovariances(x, last_lag(x, lag.max), type, demean)
  extents <- c(length(values), 1L, 1L)
  some_fields_of("acf", list(
    acf = array(values, extents), n.used = length(x), lag = array(seq_along(values) - 1, extents)
  ))
}

whole_acf <- function(x, lag.max = NULL, type = "correlation", plot = TRUE, demean = TRUE, .call) {
  if (!isFALSE(plot)) return(NULL)
  most <- last_lag(x, lag.max)
  values <- autocovariances(x, most, type, demean)
  if (is.null(values)) return(NULL)
  result <- by_r(stats::acf(seq_len(most + 2), most, type, FALSE))
  by_r(result$acf[] <- values)
  series <- by_r(deparse1(match.call(stats::acf, .call)$x))
  by_r(`class<-`(replace(unclass(result), c("n.used", "series"), list(length(x), series)), "acf"))
}
# nolint end

macro_box_test <- function(x, lag = 1, type = "Box-Pierce", fitdf = 0) {
  if (!is.character(type)) return(beyond_subset())
  n <- length(x)
  if (!settled(lag >= 1 && lag < n && lag == trunc(lag))) return(beyond_subset())
  correlations <- autocovariances(x, lag, "correlation", TRUE)
  if (is.null(correlations)) return(NULL)
  squares <- correlations[-1L]^2
  statistic <- switch(type,
    "Box-Pierce" = n * sum(squares),
    "Ljung-Box" = , Ljung = n * (n + 2) * sum(squares / (n - seq_len(lag))),
    return(beyond_subset())
  )
  some_fields_of("Box.test", list(
    statistic = c("X-squared" = statistic), parameter = c(df = lag - fitdf),
    p.value = 1 - stats::pchisq(statistic, lag - fitdf)
  ))
}

whole_box_test <- function(x, lag = 1, type = "Box-Pierce", fitdf = 0, .call) {
  found <- macro_box_test(x, lag, type, fitdf)
  if (is.null(found)) return(NULL)
  method <- by_r(stats::Box.test(1:3, 1, type)$method)
  name <- by_r(deparse1(match.call(stats::Box.test, .call)$x))
  by_r(structure(c(unclass(found), method = method, data.name = name), class = "htest"))
}

# The start is forgotten once the slowest mode has died down, as ?arima.sim describes.
macro_arima_sim <- function(model, n, ..., sd = 1) {
  if (length(list(...)) > 0L || !is.null(model[["order"]])) return(beyond_subset())
  ar <- as.double(model[["ar"]])
  ma <- as.double(model[["ma"]])
  shrink <- sum(abs(ar))
  if (!settled(shrink < 1 && n >= 1)) return(beyond_subset())
  warm <- length(ar) + length(ma) + ceiling(-6 * length(ar) / log(shrink))
  noise <- stats::rnorm(n + warm + length(ma), 0, sd)
  moved <- moving_sums(noise, c(1, ma), 1L, FALSE)[seq_len(n + warm) + length(ma)]
  with_attribute(autoregression(moved, ar, 0 * ar)[seq_len(n) + warm], "tsp", NULL, "arima.sim")
}

# R smooths the two ends, each of which depends on less than two windows.
whole_runmed <- function(x, k, endrule = "median") {
  n <- length(x)
  if (!is.numeric(x) || !is_count_for(k, x) || !all(is.finite(x))) return(NULL)
  if (k < 3 || k %% 2 != 1 || k > 255 || n < 8 * k) return(NULL)
  values <- as.double(x)
  starts <- seq_len(n - k + 1)
  medians <- vapply(starts, function(i) stats::median(values[i - 1L + seq_len(k)]), 0)
  outer <- values[c(seq_len(3 * k), n - 3 * k + seq_len(3 * k))]
  ends <- by_r(stats::runmed(outer, k, endrule))
  half <- seq_len(k %/% 2)
  smooth <- c(ends[half], medians, ends[6 * k + 1 - rev(half)])
  by_r(`attributes<-`(smooth, attributes(ends)))
}

# The recursion of Durbin and Levinson. The correlations start at lag 1.
partial_correlations <- function(correlations) {
  partials <- correlations
  weights <- correlations
  for (k in seq_along(correlations)) {
    earlier <- seq_len(k - 1L)
    partials[k] <- (correlations[k] - sum(weights[earlier] * correlations[k - earlier])) /
      (1 - sum(weights[earlier] * correlations[earlier]))
    updated <- weights[earlier] - partials[k] * weights[k - earlier]
    weights[earlier] <- updated
    weights[k] <- partials[k]
  }
  partials
}

# nolint start: object_name_linter.
macro_pacf <- function(x, lag.max = NULL, plot = TRUE) {
  if (settled(plot) || !settled(last_lag(x, lag.max) >= 1)) return(beyond_subset())
  values <- partial_correlations(autocovariances(x, last_lag(x, lag.max), "correlation", TRUE)[-1L])
  extents <- c(length(values), 1L, 1L)
  some_fields_of("pacf", list(
    acf = array(values, extents), n.used = length(x), lag = array(seq_along(values) + 0, extents)
  ))
}

whole_pacf <- function(x, lag.max = NULL, plot = TRUE, .call) {
  most <- last_lag(x, lag.max)
  values <- if (isFALSE(plot) && isTRUE(most >= 1)) autocovariances(x, most, "correlation", TRUE)
  if (is.null(values)) return(NULL)
  result <- by_r(stats::pacf(seq_len(most + 2), most, FALSE))
  by_r(result$acf[] <- partial_correlations(values[-1L]))
  by_r(result$n.used <- length(x))
  by_r(result$series <- deparse1(match.call(stats::pacf, .call)$x))
  result
}
# nolint end
