# Least squares, generalized linear models and the factors behind them, in simpler terms. A macro
# serves within a loop, and a whole definition outside.

macro_lm_wfit <- function(x, y, w) {
  if (!is.matrix(x) || !settled(length(w) == nrow(x) && isTRUE(all(w > 0)))) return(beyond_subset())
  roots <- sqrt(as.double(w))
  fit <- stats::lm.fit(x * roots, y * roots)
  residuals <- fit$residuals / roots
  some_fields_of("lm.wfit", list(
    coefficients = fit$coefficients, residuals = residuals, fitted.values = y - residuals,
    rank = fit$rank, df.residual = fit$df.residual
  ))
}

# The matrix itself stands for its factors, which each use makes anew.
macro_qr <- function(x) {
  if (!is.matrix(x)) return(beyond_subset())
  kept <- x + 0
  rank <- function() stats::lm.fit(kept, numeric(nrow(kept)))$rank
  some_fields_of("qr", list(rank = rank, .matrix = kept))
}

macro_qr_coef <- function(qr, y) {
  coefficients <- stats::lm.fit(qr$.matrix, y)$coefficients
  if (is.null(colnames(qr$.matrix))) as.vector(coefficients) else coefficients
}

macro_qr_resid <- function(qr, y) stats::lm.fit(qr$.matrix, y)$residuals

macro_qr_fitted <- function(qr, y) stats::lm.fit(qr$.matrix, y)$fitted.values

# Hestenes's method: pairs of columns are turned until all are at right angles.
orthogonalized <- function(x) {
  columns <- x
  turns <- diag(1, ncol(x))
  for (sweep in 1:60) {
    has_turned <- FALSE
    for (j in seq_len(ncol(x))) {
      for (i in seq_len(j - 1L)) {
        a <- sum(columns[, i]^2)
        b <- sum(columns[, j]^2)
        product <- sum(columns[, i] * columns[, j])
        if (abs(product) <= 2^-51 * sqrt(a) * sqrt(b)) next
        has_turned <- TRUE
        angle <- atan(2 * product / (b - a)) / 2
        pair <- c(i, j)
        turn <- matrix(c(cos(angle), -sin(angle), sin(angle), cos(angle)), 2L)
        columns[, pair] <- columns[, pair, drop = FALSE] %*% turn
        turns[, pair] <- turns[, pair, drop = FALSE] %*% turn
      }
    }
    if (!has_turned) break
  }
  list(columns = columns, turns = turns)
}

macro_svd <- function(x, nu = min(dim(x)), nv = min(dim(x))) {
  if (!is.matrix(x) || !settled(max(nu, nv) <= min(dim(x)))) return(beyond_subset())
  largest <- max(abs(x))
  if (!settled(is.finite(largest) && largest > 0)) return(beyond_subset())
  is_wide <- settled(nrow(x) < ncol(x))
  tall <- unname(if (is_wide) t(x) else x) / largest
  parts <- orthogonalized(tall)
  sizes <- sqrt(colSums(parts$columns^2))
  ranks <- order(sizes, decreasing = TRUE)
  long <- function(count) {
    kept <- ranks[seq_len(count)]
    # R completes the basis in its own way.
    if (!settled(all(sizes[kept] > 1e-150))) return(beyond_subset())
    (parts$columns / by_column(sizes, tall))[, kept, drop = FALSE]
  }
  short <- function(count) parts$turns[, ranks[seq_len(count)], drop = FALSE]
  result <- list(d = largest * sizes[ranks])
  if (settled(nu > 0)) result$u <- if (is_wide) short(nu) else long(nu)
  if (settled(nv > 0)) result$v <- if (is_wide) long(nv) else short(nv)
  result
}

macro_prcomp <- function(x, retx = TRUE, center = TRUE, scale. = FALSE) {
  if (!settled(retx)) return(beyond_subset())
  scaled <- scale(as.matrix(x), center, scale.)
  parts <- svd(scaled, nu = 0)
  some_fields_of("prcomp", list(
    sdev = parts$d / sqrt(max(1, nrow(x) - 1)), rotation = with_unknown_names(parts$v),
    x = function() with_unknown_names(unname(scaled) %*% parts$v)
  ))
}

# The factors of `x` with `y` beside it hold Q'y: its start as it is, and the rest as one more
# reflection.
whole_fit <- function(x, y, tol) {
  if (!is.matrix(x) || !is.numeric(x) || !is_bare_or_named(y) || length(tol) != 1L) return(NULL)
  p <- ncol(x)
  if (length(y) != nrow(x) || nrow(x) <= p + 1L) return(NULL)
  if (!can_factorize(x, y)) return(FALSE)
  qr <- full_rank_qr(matrix(c(as.vector(x), as.vector(y)), nrow(x)), p, tol)
  if (is.null(qr) || any(qr$scales == 0)) return(FALSE)
  kept <- seq_len(p)
  last <- qr$factors[, p + 1L]
  triangle <- qr$factors[kept, kept, drop = FALSE]
  start <- last[kept]
  coefficients <- as.vector(by_r(.Call(C_library_triangular_solve, triangle, start, TRUE, FALSE)))
  scale <- qr$scales[p + 1L]
  rest <- last[p + 1L] * c(1 - scale, -scale * last[-seq_len(p + 1L)])
  scales <- ifelse(lower.tri(x), by_column(qr$scales[kept], x), 1)
  compact <- qr$factors[, kept, drop = FALSE] * scales
  list(
    qr = by_r(`attributes<-`(compact, attributes(x))), coefficients = coefficients,
    residuals = y - as.vector(x %*% coefficients), effects = c(start, rest), rank = p,
    pivot = kept, qraux = qr$scales[kept], tol = tol, pivoted = FALSE
  )
}

is_bare_or_named <- function(y) is.double(y) && by_r(all(names(attributes(y)) == "names"))

whole_bare_fit <- function(x, y, tol = 1e-7) {
  fit <- whole_fit(x, y, tol)
  if (is.list(fit)) by_r(names(fit$effects) <- names(y))
  fit
}

whole_lm_fit <- function(x, y, ..., tol = 1e-7) {
  if (...length() > 0L) return(NULL)
  fit <- whole_fit(x, y, tol)
  if (!is.list(fit)) return(fit)
  terms <- by_r(if (is.null(colnames(x))) paste0("x", seq_len(ncol(x))) else colnames(x))
  fitted <- y - fit$residuals
  by_r(list(
    coefficients = stats::setNames(fit$coefficients, terms), residuals = fit$residuals,
    effects = stats::setNames(fit$effects, c(terms, character(nrow(x) - ncol(x)))),
    rank = fit$rank, fitted.values = fitted, assign = attr(x, "assign"),
    qr = structure(fit[c("qr", "qraux", "pivot", "tol", "rank")], class = "qr"),
    df.residual = nrow(x) - fit$rank
  ))
}

# Within a loop, a family is just its name and that of its link.
macro_binomial <- function(link = "logit") {
  some_fields_of("binomial", list(family = "binomial", link = link))
}

macro_poisson <- function(link = "log") {
  some_fields_of("poisson", list(family = "poisson", link = link))
}

link_named <- function(name) {
  switch(name,
    logit = list(of = stats::qlogis, inverse = stats::plogis, slope = stats::dlogis),
    probit = list(of = stats::qnorm, inverse = stats::pnorm, slope = stats::dnorm),
    log = list(of = log, inverse = exp, slope = exp),
    beyond_subset()
  )
}

times_log_ratio <- function(y, mu) ifelse(y > 0, y * log(y / mu), 0)

# Iteratively reweighted least squares, with the start and the test of ?glm.control. R runs the loop
# wherever it would warn.
macro_glm_fit <- function(x, y, weights = 1, start, etastart, mustart, offset = 0, family) {
  if (!missing(start) || !missing(etastart) || !missing(mustart) || missing(family)) {
    return(beyond_subset())
  }
  is_binary <- switch(family$family, binomial = TRUE, poisson = FALSE, return(beyond_subset()))
  link <- link_named(family$link)
  seen <- as.double(y)
  prior <- rep_len(as.double(weights), length(seen))
  hits <- if (is_binary) seen * prior else seen
  is_usual <- all(prior > 0 & seen >= 0 & abs(hits - round(hits)) < 1e-9) &&
    (!is_binary || all(seen <= 1))
  if (!is.matrix(x) || !is.null(dim(y)) || !settled(isTRUE(is_usual))) return(beyond_subset())
  deviance_at <- function(mu) {
    others <- if (is_binary) times_log_ratio(1 - seen, 1 - mu) else mu - seen
    2 * sum(prior * (times_log_ratio(seen, mu) + others))
  }
  mu <- if (is_binary) (hits + 0.5) / (prior + 1) else seen + 0.1
  eta <- link$of(mu)
  deviance <- deviance_at(mu)
  design <- unname(x)
  steps <- 0L
  repeat {
    steps <- steps + 1L
    slopes <- link$slope(eta)
    roots <- sqrt(prior * slopes^2 / (if (is_binary) mu * (1 - mu) else mu))
    working <- eta - as.double(offset) + (seen - mu) / slopes
    coefficients <- stats::.lm.fit(design * roots, working * roots, 1e-11)$coefficients
    eta <- as.vector(design %*% coefficients) + as.double(offset)
    mu <- link$inverse(eta)
    if (!settled(steps <= 25L && isTRUE(all(mu > 1e-13 & (!is_binary | mu < 1 - 1e-13))))) {
      return(beyond_subset())
    }
    before <- deviance
    deviance <- deviance_at(mu)
    if (abs(deviance - before) < 1e-8 * (0.1 + abs(deviance))) break
  }
  like_y <- function(values) stats::setNames(values, names(y))
  some_fields_of("glm.fit", list(
    coefficients = stats::setNames(coefficients, colnames(x)), fitted.values = like_y(mu),
    residuals = like_y((seen - mu) / link$slope(eta)), weights = like_y(roots^2),
    deviance = deviance, iter = steps, converged = TRUE, df.residual = nrow(x) - ncol(x)
  ))
}
