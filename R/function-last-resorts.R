# Calls on whole vectors that their own rules refuse, in terms that the device takes. Most have
# names, which R then picks. A result of NULL leaves the call to R.

last_resort_for <- function(name) {
  switch(name,
    sort = sorted_by_name, which = places_where, which.max = named_maximum,
    which.min = named_minimum, rev = reversed_by_name, rep = repeated_by_place,
    diff = named_differences, mean = whole_trimmed_mean, order = whole_order_by_keys,
    array = filled_array, as.vector = bare_values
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

reversed_by_name <- function(x) if (is_named_vector(x)) x[rev(seq_along(x))]

repeated_by_place <- function(x, times = 1L, each = 1L) {
  if (!is_numbers(x) || !is.null(dim(x)) || !is.numeric(times) || length(each) != 1L) return(NULL)
  if (length(times) > 1L) {
    return(if (isTRUE(each == 1 && any(times >= 1))) repeated_by_counts(x, times))
  }
  if (has_names(x) && isTRUE(times >= 1 && each >= 1)) x[rep(seq_along(x), times, each = each)]
}

named_differences <- function(x) {
  n <- NROW(x)
  if (!is.numeric(x) || !has_names(x) || n < 2L) return(NULL)
  if (is.matrix(x)) return(x[-1L, , drop = FALSE] - x[-n, , drop = FALSE])
  if (is.null(dim(x))) x[-1L] - x[-n]
}

whole_trimmed_mean <- function(x, trim = 0, na.rm = FALSE) {
  if (is.numeric(x) && isTRUE(trim > 0) && is_flag(na.rm)) trimmed_mean(x, trim, na.rm)
}

whole_order_by_keys <- function(..., decreasing = FALSE) {
  keys <- list(...)
  is_usual <- by_r(length(keys) > 1L && is.null(names(keys)) && length(unique(lengths(keys))) == 1L)
  if (is_usual && is_flag(decreasing)) order_by_keys(..., decreasing = decreasing)
}

filled_array <- function(data, dim, dimnames = NULL) {
  if (missing(data) || missing(dim) || !is_numbers(data) || !is.null(dimnames)) return(NULL)
  if (!is.numeric(dim) || !isTRUE(all(dim >= 1 & dim == trunc(dim)))) return(NULL)
  values <- rep_len(as.vector(data), prod(dim))
  by_r(`dim<-`(values, dim))
}

bare_values <- function(x) {
  if (is.double(x)) as.double(x) else if (is.integer(x)) as.integer(x)
}
