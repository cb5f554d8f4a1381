# Statistics of whole vectors in terms that fuse. src/compiler/handover/definitions.cpp runs these
# in the place of R's own functions; a result of NULL leaves the call to R.

whole_cov <- function(x, y = NULL, ...) {
  if (by_r(...length()) > 0L) return(cov_with_options(x, y, ...))
  if (is.null(y) && !is.matrix(x)) return(NULL)
  if (!is.null(c(names(dimnames(x)), names(dimnames(y))))) return(NULL)
  n <- NROW(x)
  if (n < 2L || (!is.null(y) && NROW(y) != n)) return(NULL)
  if (!is.matrix(x) && !is.matrix(y)) return(sum((x - mean(x)) * (y - mean(y))) / (n - 1))
  # The second step removes what rounding left of the mean, so a constant column gives zeros.
  centred <- function(m) {
    if (!is.matrix(m)) return(m - mean(m))
    m <- m - rep(as.double(colMeans(m)), each = n)
    m - rep(as.double(colMeans(m)), each = n)
  }
  (if (is.null(y)) crossprod(centred(x)) else crossprod(centred(x), centred(y))) / (n - 1)
}

whole_var <- function(x, y = NULL, na.rm = FALSE) {
  if (!isFALSE(na.rm)) {
    if (!isTRUE(na.rm) || is.matrix(x) || !is.null(y)) return(NULL)
    kept <- x[!is.na(x)]
    n <- length(kept)
    # The power is NA for fewer than two values. A test would have to wait for the count.
    return(sum((kept - mean(kept))^2) / ((n - 1) * NA_real_^(n < 2L)))
  }
  if (length(x) < 2L) return(NULL)
  stats::cov(x, if (is.null(y) && !is.matrix(x)) x else y)
}

whole_sd <- function(x, na.rm = FALSE) sqrt(stats::var(as.double(x), na.rm = na.rm))

whole_cor <- function(x, y = NULL, ...) {
  if (by_r(...length()) > 0L) return(cor_with_options(x, y, ...))
  if (is.matrix(x) && is.null(y)) {
    covariances <- stats::cov(x)
    spreads <- sqrt(as.vector(diag(covariances)))
    if (!all(is.finite(spreads) & spreads > 0)) return(NULL)
    # Adding the identity before the clamp makes the diagonal exactly 1.
    return(pmin(pmax(covariances / outer(spreads, spreads) + diag(length(spreads)), -1), 1))
  }
  if (is.null(y)) return(NULL)
  if (is.matrix(x) || is.matrix(y)) {
    spreads <- function(m) {
      m <- matrix(as.double(m), NROW(m))
      sqrt(colSums((m - by_column(column_means(m), m))^2) / (nrow(m) - 1))
    }
    scales <- outer(spreads(x), spreads(y))
    if (NROW(x) != NROW(y) || !all(is.finite(scales) & scales > 0)) return(NULL)
    return(pmin(pmax(stats::cov(x, y) / scales, -1), 1))
  }
  scale <- stats::sd(x) * stats::sd(y)
  if (is.finite(scale) && scale > 0) max(-1, min(1, stats::cov(x, y) / scale))
}

# The order of exponential waiting times is that of successive draws without replacement.
whole_distinct_sample <- function(n, size, prob) {
  waits <- stats::rexp(n)
  if (!is.null(prob)) {
    if (length(prob) != n || !all(is.finite(prob) & prob >= 0) || sum(prob > 0) < size) return(NULL)
    waits <- log(waits) - log(as.double(prob))
  }
  order(waits)[seq_len(size)]
}

whole_weighted_sample <- function(n, size, prob) {
  if (length(prob) != n || !all(is.finite(prob) & prob >= 0)) return(NULL)
  totals <- cummax(cumsum(as.double(prob)))
  total <- max(totals)
  if (total > 0 && total < Inf) count_before(stats::runif(size) * total, totals) + 1L
}
