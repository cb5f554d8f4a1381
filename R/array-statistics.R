# Base generics that run on the device: running totals and order statistics.

keep_names <- function(result, labels) if (is.null(labels)) result else `names<-`(result, labels)

# The numbers are those of Cumulative in src/algorithm/scan.h.
cumulate <- function(x, operation) keep_names(.Call(C_array_cumulate, x, operation), names(x))

cumsum.gpu_array <- function(x) cumulate(x, 0L)

cumprod.gpu_array <- function(x) cumulate(x, 1L)

cummax.gpu_array <- function(x) cumulate(x, 2L)

cummin.gpu_array <- function(x) cumulate(x, 3L)

sort.gpu_array <- function(x, decreasing = FALSE, na.last = NA, ...) {
  if (isTRUE(list(...)$index.return)) {
    return(sort(gpu_read(x), decreasing, na.last, ...))
  }
  sorted <- .Call(C_array_sort, x, decreasing, na.last)
  if (is.null(names(x))) {
    return(sorted)
  }
  keep_names(sorted, names(x)[gpu_read(.Call(C_array_order, x, decreasing, na.last))])
}

median.gpu_array <- function(x, na.rm = FALSE, ...) {
  sorted <- .Call(C_array_sort, x, FALSE, NA)
  n <- length(sorted)
  if (n == 0L || (n < length(x) && !na.rm)) {
    return(sorted[NA_integer_])
  }
  median(sorted[unique(c(n + 1, n + 2) %/% 2)])
}

quantile.gpu_array <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                               ...) {
  sorted <- .Call(C_array_sort, x, FALSE, NA)
  n <- length(sorted)
  if (n < length(x) && !na.rm) {
    refuse_array_call("missing values and NaN's not allowed if 'na.rm' is FALSE")
  }
  if (type != 7 || n == 0L) {
    return(quantile(gpu_read(sorted), probs, names = names, type = type, ...))
  }
  # R itself checks the probabilities and names the result.
  result <- quantile(c(0, 0), probs, names = names, ...)
  rank <- 1 + (n - 1) * pmin(pmax(probs, 0), 1)
  result[] <- between_ranks(sorted[floor(rank)], sorted[ceiling(rank)], rank - floor(rank))
  result
}

between_ranks <- function(below, above, weight) {
  ifelse(below == above, below, (1 - weight) * below + weight * above)
}
