# Summaries and measures of association, in simpler terms. A macro serves within a loop and outside
# one, and a whole definition only outside. A result of NULL leaves the call to R.

present <- function(x, na.rm) if (settled(na.rm)) as.vector(x)[!is.na(as.vector(x))] else x

trimmed_mean <- function(x, trim, na.rm = FALSE) {
  if (!settled(length(trim) == 1L && trim >= 0 && trim < 0.5)) return(beyond_subset())
  values <- as.double(present(x, na.rm))
  if (anyNA(values)) return(NA_real_)
  cut <- floor(length(values) * trim)
  places <- seq_along(values)
  mean(sort(values, na.last = TRUE)[places > cut & places <= length(values) - cut])
}

# Types 1 and 4 to 9 of Hyndman and Fan (1996).
quantile_of_type <- function(x, probs, na.rm, type) {
  is_known <- (type >= 4 && type <= 9 && type == trunc(type)) || (type == 1 && is.double(x))
  if (!settled(is_known && isTRUE(all(probs >= 0 & probs <= 1)))) return(beyond_subset())
  sorted <- sort(as.double(x))
  n <- length(sorted)
  if (n < length(x) && !na.rm) stop("missing values and NaN's not allowed if 'na.rm' is FALSE")
  low <- c(0, 0, 0, 0, 0.5, 0, 1, 1 / 3, 3 / 8)[type]
  place <- low + as.vector(probs) * (n + 1 - low - (if (type <= 4) 1 else low))
  whole <- floor(place + 2^-50)
  share <- if (type == 1) as.double(place > whole) else place - whole
  share <- share * (abs(share) >= 2^-50)
  below <- sorted[pmax(pmin(whole, n), 1)]
  above <- sorted[pmax(pmin(whole + 1, n), 1)]
  mixed <- (1 - share) * below + share * above
  as.double(ifelse(share == 0 | below == above, below, ifelse(share == 1, above, mixed)))
}

macro_fivenum <- function(x, na.rm = TRUE) {
  if (!is_numbers(x) || !is.null(dim(x)) || !settled(na.rm)) return(beyond_subset())
  sorted <- if (has_names(x)) sort_with_names(x + 0, FALSE) else sort(as.double(x))
  n <- length(sorted)
  if (!settled(n > 0L)) return(beyond_subset())
  hinge <- floor((n + 3) / 2) / 2
  depths <- c(1, hinge, (n + 1) / 2, n + 1 - hinge, n)
  0.5 * (sorted[floor(depths)] + sorted[ceiling(depths)])
}

whole_summary <- function(object) {
  if (!is.numeric(object) || !is.null(dim(object))) return(NULL)
  values <- present(object, TRUE)
  if (length(values) == 0L) return(NULL)
  quartiles <- stats::quantile(values, names = FALSE)
  centre <- mean(values)
  absent <- length(object) - length(values)
  # R's summary of a stand-in has the labels and the class.
  by_r(`[<-`(
    summary(c(0, if (absent > 0) NA)), seq_len(6L + (absent > 0)),
    c(quartiles[1:3], centre, quartiles[4:5], if (absent > 0) absent)
  ))
}

ranks_or_na <- function(x) ifelse(is.na(as.vector(x)), NA_real_, rank(as.double(x)))

ranks_by_column <- function(x) {
  if (!is.matrix(x)) return(if (!is.null(x)) ranks_or_na(x))
  x * 0 + vapply(seq_len(ncol(x)), function(j) ranks_or_na(x[, j]), numeric(nrow(x)))
}

kendalls_tau <- function(x, y) {
  order_of <- function(values, k) (values > values[[k]]) - (values < values[[k]])
  sums <- rowSums(vapply(seq_along(x), function(k) {
    c(sum(order_of(x, k) * order_of(y, k)), sum(x != x[[k]]), sum(y != y[[k]])) + 0
  }, numeric(3L)))
  if (!settled(!isTRUE(sums[2L] * sums[3L] == 0))) return(beyond_subset())
  max(-1, min(1, sums[1L] / sqrt(sums[2L] * sums[3L])))
}

# Pairs of columns all have the same rows if nothing is missing.
without_gaps <- function(x, y) {
  is_complete <- all(is.finite(x)) && (is.null(y) || all(is.finite(y)))
  if (settled(is_complete && NROW(x) > 1L)) FALSE else beyond_subset()
}

# `measure` of the rows that `use` keeps.
of_used_rows <- function(measure, x, y, use) {
  is_pair <- !is.matrix(x) && !is.matrix(y) && !is.null(y)
  drops <- switch(use,
    everything = FALSE,
    complete.obs = , complete = , na.or.complete = TRUE,
    pairwise.complete.obs = , pairwise = , pair = , p = if (is_pair) TRUE else without_gaps(x, y),
    beyond_subset()
  )
  if (is.null(drops) || !settled(is.null(y) || NROW(x) == NROW(y))) return(beyond_subset())
  if (!drops) return(measure(x, y))
  kept <- if (is.null(y)) macro_complete_cases(x) else macro_complete_cases(x, y)
  if (!settled(sum(kept) > 1L)) return(beyond_subset())
  rows <- function(part) if (is.matrix(part)) part[kept, , drop = FALSE] else as.vector(part)[kept]
  measure(rows(x), if (!is.null(y)) rows(y))
}

cor_with_options <- function(x, y = NULL, use = "everything", method = "pearson") {
  if (!is.character(use) || !is.character(method)) return(beyond_subset())
  of_used_rows(function(x, y) {
    is_finite <- function(part) !is.matrix(part) || !any(is.infinite(part))
    switch(method,
      pearson = stats::cor(x, y),
      spearman = if (settled(is_finite(x) && is_finite(y))) {
        stats::cor(ranks_by_column(x), ranks_by_column(y))
      },
      kendall = if (is.matrix(x) || is.matrix(y) || is.null(y)) {
        beyond_subset()
      } else {
        kendalls_tau(as.double(x), as.double(y))
      },
      beyond_subset()
    )
  }, x, y, use)
}

cov_with_options <- function(x, y = NULL, use = "everything", method = "pearson") {
  if (!is.character(use) || !is.character(method) || method != "pearson") return(beyond_subset())
  of_used_rows(function(x, y) stats::cov(x, y), x, y, use)
}

macro_cov_wt <- function(x, wt, cor = FALSE) {
  rows <- as.matrix(x)
  if (!is.matrix(x) && !is.data.frame(x)) return(beyond_subset())
  given <- if (missing(wt)) rep(1, nrow(rows)) else wt
  is_usual <- length(given) == nrow(rows) && all(is.finite(rows)) && isTRUE(all(given >= 0))
  if (!is.null(dim(given)) || !settled(is_usual && sum(given) > 0)) return(beyond_subset())
  shares <- given / sum(given)
  center <- colSums(shares * rows)
  spread <- crossprod(sqrt(shares) * (rows - by_column(center, rows))) / (1 - sum(shares^2))
  if (settled(cor)) {
    scaled <- stats::cov2cor(spread)
    if (missing(wt)) return(list(cov = spread, center = center, n.obs = nrow(rows), cor = scaled))
    return(list(cov = spread, center = center, n.obs = nrow(rows), wt = shares, cor = scaled))
  }
  if (missing(wt)) return(list(cov = spread, center = center, n.obs = nrow(rows)))
  list(cov = spread, center = center, n.obs = nrow(rows), wt = shares)
}

macro_cov2cor <- function(V) {
  if (!is.matrix(V) || !settled(nrow(V) == ncol(V))) return(beyond_subset())
  scales <- sqrt(1 / diag(V, names = FALSE))
  if (!settled(all(is.finite(scales)))) return(beyond_subset())
  scaled <- scales * V * by_column(scales, V)
  scaled * (row(V) != col(V)) + (row(V) == col(V))
}

macro_norm <- function(x, type = "O") {
  if (!is.numeric(x) || (!is.matrix(x) && type != "2")) return(beyond_subset())
  largest <- max(abs(as.double(x)))
  # Dividing by the largest keeps the squares in range.
  root <- function() if (largest > 0) largest * sqrt(sum((x / largest)^2)) else 0
  if (!settled(is.finite(largest))) return(beyond_subset())
  switch(type,
    O = , o = , "1" = max(colSums(abs(x))),
    I = , i = max(rowSums(abs(x))),
    M = , m = largest,
    "F" = , f = , e = root(),
    "2" = if (is.matrix(x)) svd(x, 0L, 0L)$d[1L] else root(),
    beyond_subset()
  )
}

# What the functions from approxfun(), ecdf() and stepfun() call. This one is never called: it only
# keeps the table's row valid, should stats ever drop its own.
.approxfun <- function(...) marked(".approxfun", NULL)

interpolated <- function(x, y, v, method, yleft, yright, f, na.rm = TRUE) {
  if (!is.numeric(v) || !settled(length(x) > 1L && na.rm)) return(beyond_subset())
  at <- as.double(v)
  count <- length(x)
  inside <- pmin(pmax(ifelse(is.na(at), x[1L], at), x[1L]), x[count])
  left <- count_before(inside, x)
  right <- pmin(left + 1L, count)
  if (!settled(method == 1 || f == 0 || f == 1)) return(beyond_subset())
  between <- if (settled(method == 1)) {
    y[left] + (y[right] - y[left]) * ((inside - x[left]) / (x[right] - x[left]))
  } else {
    y[if (settled(f == 0)) left else right]
  }
  values <- ifelse(inside == x[left], y[left], between)
  values <- ifelse(at < x[1L], as.double(yleft), ifelse(at > x[count], as.double(yright), values))
  as.double(ifelse(is.na(at), at, values))
}

# The points in order, or NULL where R would leave out NA or warn of ties.
knots_of <- function(x, y, ties) {
  if (!is.numeric(x) || !is.numeric(y)) return(beyond_subset())
  if (!settled(length(x) > 1L && length(y) == length(x))) return(beyond_subset())
  if (!settled(all(is.finite(as.double(x)) & is.finite(as.double(y))))) return(beyond_subset())
  if (is.character(ties) && !settled(ties == "ordered" && is_sorted(x))) return(beyond_subset())
  positions <- order(as.double(x))
  knots <- as.double(x)[positions]
  heights <- as.double(y)[positions]
  if (!is.null(ties) && !is.character(ties)) return(merged_knots(knots, heights, ties))
  if (settled(all(diff(knots) > 0))) list(x = knots, y = heights) else beyond_subset()
}

# R calls `ties` on every group if any has two points.
merged_knots <- function(knots, heights, ties) {
  ends <- which(c(diff(knots) > 0, TRUE))
  sizes <- diff(c(0L, ends))
  count <- length(knots)
  merged <- vapply(seq_along(ends), function(k) {
    group <- piece(heights, ends[k] - sizes[k], sizes[k], count)
    if (length(ends) < count) as.double(ties(group)) else group[1L]
  }, 0)
  if (!settled(length(ends) > 1L && all(is.finite(merged)))) return(beyond_subset())
  list(x = knots[ends], y = merged)
}

macro_approxfun <- function(x, y, method = "linear", yleft, yright, rule = 1, f = 0, ties = NULL) {
  kind <- switch(method, linear = 1, constant = 2, return(beyond_subset()))
  if (missing(y) || !settled(length(rule) == 1L)) return(beyond_subset())
  points <- knots_of(x, y, ties)
  if (is.null(points)) return(NULL)
  beyond <- function(k) if (rule == 1) NA_real_ else points$y[k]
  left <- if (missing(yleft)) beyond(1L) else yleft
  right <- if (missing(yright)) beyond(length(points$y)) else yright
  function(v) interpolated(points$x, points$y, v, kind, left, right, f)
}

macro_approx <- function(x, y, xout, method = "linear", n, yleft, yright, rule = 1, f = 0,
                         ties = NULL) {
  if (missing(y) || missing(xout) || missing(yleft) != missing(yright)) return(beyond_subset())
  at <- if (missing(yleft)) {
    macro_approxfun(x, y, method, rule = rule, f = f, ties = ties)
  } else {
    macro_approxfun(x, y, method, yleft, yright, rule, f, ties)
  }
  values <- if (!is.null(at)) at(xout)
  if (!is.null(values)) list(x = xout, y = values)
}

macro_ecdf <- function(x) {
  sorted <- sort(as.double(x))
  if (length(sorted) == 0L) stop("'x' must have 1 or more non-missing values")
  function(v) count_before(as.double(v), sorted) / length(sorted)
}

whole_ecdf <- function(x, .call) {
  sorted <- if (is.numeric(x)) sort(as.double(x))
  if (length(sorted) < 2L) return(NULL)
  ends <- c(which(sorted[-1L] != sorted[-length(sorted)]), length(sorted))
  knots <- sorted[ends]
  shares <- ends / length(sorted)
  by_r(as_ecdf(knots, shares, length(sorted), .call))
}

as_ecdf <- function(knots, shares, count, call) {
  steps <- stats::approxfun(knots, shares, "constant", 0, 1, ties = "ordered")
  assign("nobs", count, environment(steps))
  structure(steps, class = c("ecdf", "stepfun", "function"), call = call)
}

macro_bw_nrd0 <- function(x) {
  spread <- min(stats::sd(x), stats::IQR(x) / 1.34)
  if (settled(isTRUE(spread > 0))) 0.9 * spread * length(x)^-0.2 else beyond_subset()
}

# R spreads the data over a grid before it smooths them. Given that grid with the device's weights
# on it, it does the same.
whole_density <- function(x, bw = "nrd0", adjust = 1, kernel = "gaussian", ..., n = 512, from, to,
                          cut = 3, na.rm = FALSE, .call) {
  if (...length() > 0L) return(NULL)
  if (!is.numeric(x) || !isTRUE(n == 512) || !all(is.finite(x))) return(NULL)
  width <- if (identical(bw, "nrd0")) macro_bw_nrd0(x) else if (is.numeric(bw)) bw
  if (!isTRUE(adjust * width > 0)) return(NULL)
  width <- adjust * width
  first <- if (missing(from)) min(x) - cut * width else from
  last <- if (missing(to)) max(x) + cut * width else to
  step <- (last - first + 8 * width) / 511
  if (!isTRUE(step > 0 && step < Inf)) return(NULL)
  places <- pmin(pmax((as.double(x) - first + 4 * width) / step, -1), 512) + 2
  weights <- numeric(515L)
  for (k in seq_along(places)) {
    cell <- floor(places[k])
    weights[cell] <- weights[cell] + (cell + 1 - places[k])
    weights[cell + 1] <- weights[cell + 1] + (places[k] - cell)
  }
  grid <- first - 4 * width + step * (-1:513)
  result <- by_r(stats::density(
    grid, width, 1, kernel, weights = weights / length(x), from = first, to = last
  ))
  call <- by_r(match.call(stats::density.default, .call))
  by_r(call[[1L]] <- quote(density.default))
  by_r(replace(result, c("n", "call", "data.name"), list(length(x), call, deparse1(call$x))))
}
