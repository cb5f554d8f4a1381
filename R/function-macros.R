# Functions of R's that the compiler reads in these simpler terms.

macro_range <- function(..., na.rm = FALSE, finite = FALSE) {
  x <- c(...)
  if (finite) x <- x[is.finite(x)]
  c(min(x, na.rm = na.rm), max(x, na.rm = na.rm))
}

macro_any_na <- function(x, recursive = FALSE) any(is.na(x))

macro_weighted_mean <- function(x, w) {
  if (missing(w)) return(mean(x))
  if (length(w) != length(x)) stop("'x' and 'w' must have the same length")
  sum(ifelse(w != 0, as.double(x) * w, 0)) / sum(as.double(w))
}

macro_iqr <- function(x, na.rm = FALSE) {
  quartiles <- stats::quantile(as.double(x), c(0.25, 0.75), na.rm = na.rm, names = FALSE)
  quartiles[2L] - quartiles[1L]
}

macro_mad <- function(x, center = stats::median(x), constant = 1.4826) {
  constant * stats::median(abs(x - center))
}

macro_in <- function(x, table) {
  vapply(x, function(v) {
    if (is.na(v)) any(is.na(table) & is.nan(table) == is.nan(v)) else any(table == v, na.rm = TRUE)
  }, NA)
}

macro_head <- function(x, n = 6L) {
  kept <- seq_len(if (n < 0L) max(NROW(x) + n, 0L) else min(n, NROW(x)))
  if (length(dim(x)) > 1L) x[kept, , drop = FALSE] else x[kept]
}

macro_tail <- function(x, n = 6L) {
  count <- if (n < 0L) max(NROW(x) + n, 0L) else min(n, NROW(x))
  count <- as.integer(ceiling(count))
  kept <- NROW(x) - count + seq_len(count)
  if (length(dim(x)) > 1L) x[kept, , drop = FALSE] else x[kept]
}
