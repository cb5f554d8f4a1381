# Functions that build, compare and rearrange vectors, in simpler terms. A macro serves within a
# loop and outside one. A result of NULL leaves the call to R.

has_names <- function(x) !is.null(names(x)) || !is.null(dimnames(x))

is_bare_vector <- function(x) is_numbers(x) && is.null(dim(x)) && !has_names(x)

# Within a loop, a value whose names the device cannot work out. It must not leave with them.
with_unknown_names <- function(x) marked("with_unknown_names", x)

inserted_after <- function(x, values, after) {
  if (!settled(length(after) == 1L && after >= 0 && after == trunc(after))) return(beyond_subset())
  c(x[seq_along(x) <= after], values, x[seq_along(x) > after])
}

# R forgives an end that falls short by a rounding error.
range_from_fraction <- function(from, to) {
  from + (if (to >= from) 1 else -1) * (seq_len(abs(to - from) + 1 + 2^-23) - 1)
}

largest_bin <- function(bins) max(1L, as.integer(bins), na.rm = TRUE)

macro_replace <- function(x, list, values) {
  x[list] <- values
  x
}

macro_vector <- function(mode = "logical", length = 0L) {
  switch(mode,
    numeric = , double = numeric(length), integer = integer(length), logical = logical(length),
    beyond_subset()
  )
}

macro_rep_int <- function(x, times) rep(as.vector(x), times)

macro_pmax_int <- function(..., na.rm = FALSE) as.vector(pmax(..., na.rm = na.rm))

macro_pmin_int <- function(..., na.rm = FALSE) as.vector(pmin(..., na.rm = na.rm))

# Each element's place is found among the running totals of the counts.
repeated_by_counts <- function(x, counts) {
  if (!settled(length(counts) == length(x) && isTRUE(all(counts >= 0)))) return(beyond_subset())
  ends <- cumsum(trunc(as.double(counts)))
  c(x)[count_before(as.double(seq_len(sum(trunc(counts)))), ends, TRUE) + 1L]
}

macro_union <- function(x, y) {
  if (is_numbers(x) && is_numbers(y)) unique(c(as.vector(x), as.vector(y))) else beyond_subset()
}

# The first of each of x's values, and whether `y` has it. With `y` in front, the first match tells.
shared_values <- function(x, y) {
  both <- c(as.vector(y), as.vector(x))
  values <- unique(as.vector(x))
  list(values = values, is_shared = match_by_sorting(values, both) <= length(y))
}

is_first_string <- function(x) match(x, x) == seq_along(x)

macro_setdiff <- function(x, y) {
  if (is.character(x) && is.character(y)) return(x[is_first_string(x) & !(x %in% y)])
  if (!is_numbers(x) || !is_numbers(y)) return(beyond_subset())
  found <- shared_values(x, y)
  found$values[!found$is_shared]
}

macro_intersect <- function(x, y) {
  if (is.character(x) && is.character(y)) return(x[is_first_string(x) & x %in% y])
  if (!is_numbers(x) || !is_numbers(y)) return(beyond_subset())
  found <- shared_values(x, y)
  c(found$values[found$is_shared], as.vector(y)[seq_len(0L)])
}

macro_is_element <- function(el, table) el %in% table

macro_any_duplicated <- function(x) {
  if (!is_numbers(x) || !is.null(dim(x))) return(beyond_subset())
  repeats <- duplicated(x)
  if (any(repeats)) which.max(repeats) else 0L
}

macro_is_unsorted <- function(x, na.rm = FALSE, strictly = FALSE) {
  if (!is_numbers(x)) return(beyond_subset())
  values <- if (settled(na.rm)) as.double(x)[!is.na(as.double(x))] else as.double(x)
  if (length(values) < 2L) return(FALSE)
  if (anyNA(values)) return(NA)
  earlier <- values[seq_along(values) < length(values)]
  if (strictly) any(earlier >= values[-1L]) else any(earlier > values[-1L])
}

macro_identical <- function(x, y) {
  if (is.character(x) && is.character(y)) {
    return(length(x) == length(y) && all(is.na(x) == is.na(y)) && all(x == y, na.rm = TRUE))
  }
  if (is.null(x) || is.null(y) || is.character(x) || is.character(y)) {
    return(is.null(x) && is.null(y))
  }
  if (!is_bare_vector(x) || !is_bare_vector(y)) return(beyond_subset())
  if (is.double(x) != is.double(y) || is.logical(x) != is.logical(y)) return(FALSE)
  length(x) == length(y) && all(is.na(x) == is.na(y) & is.nan(x) == is.nan(y)) &&
    all(x == y, na.rm = TRUE)
}

macro_rle <- function(x) {
  if (!is_bare_vector(x)) return(beyond_subset())
  # Past the end comes NA, which ends a run like any other.
  is_same <- x == x[seq_along(x) + 1L]
  ends <- which(is.na(is_same) | !is_same)
  some_fields_of("rle", list(lengths = diff(c(0L, ends)), values = x[ends]))
}

macro_embed <- function(x, dimension = 1) {
  if (!is_numbers(x) || !is.null(dim(x))) return(beyond_subset())
  is_usual <- dimension >= 1 && dimension <= length(x) && dimension == trunc(dimension)
  if (!settled(is_usual)) return(beyond_subset())
  rows <- length(x) - as.integer(dimension) + 1L
  places <- outer(seq_len(rows), as.integer(dimension) - seq_len(dimension), "+")
  matrix(as.vector(x)[as.vector(places)], rows, dimension)
}

macro_toeplitz <- function(x) {
  if (!is_numbers(x) || !is.null(dim(x))) return(beyond_subset())
  matrix(x[as.vector(abs(outer(seq_along(x), seq_along(x), "-"))) + 1L], length(x), length(x))
}

macro_na_omit <- function(object) {
  if (!is_numbers(object) || !is.null(dim(object))) return(beyond_subset())
  with_attribute(object[!is.na(object)], "na.action", NULL, "na.omit")
}

whole_na_omit <- function(object) {
  if (!is_numbers(object) || !length(dim(object)) %in% c(0L, 2L)) return(NULL)
  kept <- macro_complete_cases(object)
  if (all(kept)) return(object)
  # R lists the rows of a matrix in the order of their missing elements.
  rows <- unique((which(is.na(as.vector(object))) - 1L) %% NROW(object) + 1L)
  model <- by_r(attr(stats::na.omit(if (is.matrix(object)) matrix(NA) else NA), "na.action"))
  by_r(storage.mode(rows) <- typeof(model))
  rest <- if (is.matrix(object)) object[kept, , drop = FALSE] else object[kept]
  by_r(`attr<-`(rest, "na.action", structure(
    rows, names = (if (is.matrix(object)) rownames(object) else names(object))[rows], class = "omit"
  )))
}

macro_ppoints <- function(n, a) {
  count <- if (settled(length(n) == 1L)) as.vector(n) else length(n)
  if (!settled(count >= 1 && count == trunc(count))) return(beyond_subset())
  offset <- if (missing(a)) (if (count <= 10) 3 / 8 else 1 / 2) else a
  (seq_len(count) - offset) / (count + 1 - 2 * offset)
}

macro_complete_cases <- function(x, y, z) {
  is_whole <- function(part) {
    as.vector(if (is.matrix(part)) rowSums(is.na(part)) == 0 else !is.na(part))
  }
  if (missing(y)) return(is_whole(x))
  if (!settled(NROW(y) == NROW(x) && (missing(z) || NROW(z) == NROW(x)))) return(beyond_subset())
  is_whole(x) & is_whole(y) & (if (missing(z)) TRUE else is_whole(z))
}

macro_filter_by <- function(f, x) x[which(vapply(as.vector(x), f, NA))]

macro_position <- function(f, x) {
  for (k in seq_along(x)) if (f(x[[k]])) return(k)
  NA_integer_
}

macro_proportions <- function(x, margin = NULL) {
  if (is.null(margin)) return(x / sum(x))
  if (!is.matrix(x) || !settled(length(margin) == 1L && (margin == 1 || margin == 2))) {
    return(beyond_subset())
  }
  sweep(x, margin, if (settled(margin == 1)) rowSums(x) else colSums(x), `/`)
}

# Sorting is stable, so sorting by each key in turn, from the last, sorts by all.
order_by_keys <- function(key, ..., na.last = TRUE, decreasing = FALSE) {
  codes <- if (is.factor(key)) as.integer(key) else as.vector(key)
  if (length(list(...)) == 0L) return(order(codes, na.last = na.last, decreasing = decreasing))
  positions <- order_by_keys(..., na.last = na.last, decreasing = decreasing)
  if (length(positions) != length(codes)) stop("argument lengths differ")
  positions[order(codes[positions], na.last = na.last, decreasing = decreasing)]
}

sort_with_names <- function(x, decreasing) {
  positions <- order(as.vector(x), decreasing = decreasing)
  x[positions[seq_along(positions) <= sum(!is.na(x))]]
}

cells_where <- function(x) {
  if (!is.matrix(x) || has_names(x)) return(beyond_subset())
  before <- which(as.vector(x)) - 1L
  cbind(row = before %% nrow(x) + 1L, col = before %/% nrow(x) + 1L)
}

# R names each length after the element that follows its run.
whole_rle <- function(x) {
  if (!is_named_vector(x)) return(macro_rle(x))
  runs <- macro_rle(as.vector(x))
  ends <- cumsum(runs$lengths)
  by_r(names(runs$values) <- names(x)[ends])
  by_r(if (length(x) > 1L) names(runs$lengths) <- c(names(x)[ends[-length(ends)] + 1L], ""))
  runs
}
