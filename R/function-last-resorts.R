# Calls on whole vectors that their own rules refuse, in terms that the device takes. Most have
# names, which R then picks. A result of NULL leaves the call to R.

last_resort_for <- function(name) {
  switch(name,
    sort = sorted_by_name, which = places_where, which.max = named_maximum,
    which.min = named_minimum, rev = reversed_by_name, rep = repeated_by_place,
    diff = named_differences, mean = whole_trimmed_mean, order = whole_order_by_keys,
    matrix = filled_matrix, array = filled_array, as.vector = bare_values,
    rowSums = array_row_sums, rowMeans = array_row_means, colSums = array_column_sums,
    colMeans = array_column_means
  )
}

is_named_vector <- function(x) is_numbers(x) && is.null(dim(x)) && !is.null(names(x))

sorted_by_name <- function(x, decreasing = FALSE) {
  if (is_named_vector(x) && is_flag(decreasing)) sort_with_names(x, decreasing)
}

places_where <- function(x, arr.ind = FALSE) { # nolint: object_name_linter.
  if (!is.logical(x) || !is_flag(arr.ind) || length(dim(x)) == 1L) return(NULL)
  if (!has_names(x) && !arr.ind) return(NULL)
  positions <- which(as.vector(x))
  if (arr.ind && !is.null(dim(x))) return(by_r(arrayInd(positions, dim(x), dimnames(x), TRUE)))
  with_names_at(positions, x)
}

with_names_at <- function(positions, x) by_r(stats::setNames(positions, names(x)[positions]))

named_extreme <- function(position, x) if (length(position) == 1L) with_names_at(position, x)

named_maximum <- function(x) if (is_named_vector(x)) named_extreme(which.max(as.vector(x)), x)

named_minimum <- function(x) if (is_named_vector(x)) named_extreme(which.min(as.vector(x)), x)

reversed_by_name <- function(x) {
  if (is.matrix(x) && is.null(names(x))) return(rev(as.vector(x)))
  if (is_named_vector(x)) x[rev(seq_along(x))]
}

repeated_by_place <- function(x, times = 1L, length.out, each = 1L) {
  if (!missing(length.out)) {
    is_usual <- is_named_vector(x) && missing(times) && missing(each) && isTRUE(length.out >= 1)
    return(if (is_usual) x[rep_len(seq_along(x), length.out)])
  }
  if (!is_numbers(x) || !is.null(dim(x)) || !is.numeric(times) || length(each) != 1L) return(NULL)
  if (length(times) > 1L) {
    return(if (isTRUE(each == 1 && any(times >= 1))) repeated_by_counts(x, times))
  }
  if (has_names(x) && isTRUE(times >= 1 && each >= 1)) x[rep(seq_along(x), times, each = each)]
}

named_differences <- function(x, lag = 1L, differences = 1L) {
  n <- NROW(x)
  if (!is.numeric(x) || !has_names(x) || !length(dim(x)) %in% c(0L, 2L)) return(NULL)
  if (!is_count_for(lag, NULL) || !is_count_for(differences, NULL)) return(NULL)
  if (min(lag, differences) < 1 || lag * differences >= n) return(NULL)
  rows <- function(kept) if (is.matrix(x)) x[kept, , drop = FALSE] else x[kept]
  steps <- rows((lag + 1):n) - rows(seq_len(n - lag))
  if (differences == 1) steps else named_differences(steps, lag, differences - 1)
}

whole_trimmed_mean <- function(x, trim = 0, na.rm = FALSE) {
  if (is.numeric(x) && isTRUE(trim > 0) && is_flag(na.rm)) trimmed_mean(x, trim, na.rm)
}

whole_order_by_keys <- function(..., decreasing = FALSE) {
  keys <- list(...)
  is_usual <- by_r(length(keys) > 1L && is.null(names(keys)) && length(unique(lengths(keys))) == 1L)
  if (is_usual && is_flag(decreasing)) order_by_keys(..., decreasing = decreasing)
}

are_labels_for <- function(labels, dim) {
  sizes <- by_r(lengths(labels))
  is.list(labels) && length(sizes) == length(dim) && all(sizes == dim | sizes == 0L)
}

filled_matrix <- function(data, nrow, ncol, byrow = FALSE, dimnames = NULL) {
  if (missing(data) || !is_numbers(data) || is.null(dimnames) || !is_flag(byrow)) return(NULL)
  if (missing(nrow) && missing(ncol)) ncol <- 1
  extents <- c(
    if (missing(nrow)) length(data) / ncol else nrow,
    if (missing(ncol)) length(data) / nrow else ncol
  )
  fits <- length(extents) == 2L && isTRUE(all(extents %% 1 == 0, prod(extents) == length(data)))
  if (!fits || !are_labels_for(dimnames, extents)) return(NULL)
  filled <- matrix(as.vector(data), extents[1L], extents[2L], byrow)
  by_r(`dimnames<-`(filled, dimnames))
}

filled_array <- function(data, dim, dimnames = NULL) {
  if (missing(data) || missing(dim) || !is_numbers(data)) return(NULL)
  if (!is.null(dimnames) && !are_labels_for(dimnames, dim)) return(NULL)
  if (!is.numeric(dim) || !isTRUE(all(dim >= 1 & dim == trunc(dim)))) return(NULL)
  values <- rep_len(as.vector(data), prod(dim))
  by_r(`dimnames<-`(`dim<-`(values, dim), dimnames))
}

bare_values <- function(x) {
  if (is.double(x)) as.double(x) else if (is.integer(x)) as.integer(x)
}

# `of_matrix` is rowSums() or the like. Its rows are the first `dims` axes of the array.
array_margin <- function(of_matrix, keeps_rows, x, na.rm, dims) {
  extents <- dim(x)
  is_usual <- is_numbers(x) && is_flag(na.rm) && is_count_for(dims, NULL) && length(extents) > 2L
  if (!is_usual || dims < 1 || dims >= length(extents)) return(NULL)
  rows <- seq_len(dims)
  kept <- if (keeps_rows) rows else -rows
  values <- of_matrix(matrix(as.vector(x), prod(extents[rows])), na.rm)
  labels <- by_r(dimnames(x)[kept])
  if (length(extents[kept]) == 1L) return(by_r(`names<-`(values, labels[[1L]])))
  by_r(`dimnames<-`(`dim<-`(values, extents[kept]), labels))
}

array_row_sums <- function(x, na.rm = FALSE, dims = 1L) array_margin(rowSums, TRUE, x, na.rm, dims)

array_row_means <- function(x, na.rm = FALSE, dims = 1L) {
  array_margin(rowMeans, TRUE, x, na.rm, dims)
}

array_column_sums <- function(x, na.rm = FALSE, dims = 1L) {
  array_margin(colSums, FALSE, x, na.rm, dims)
}

array_column_means <- function(x, na.rm = FALSE, dims = 1L) {
  array_margin(colMeans, FALSE, x, na.rm, dims)
}
