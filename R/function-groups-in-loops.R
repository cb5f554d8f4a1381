# Factors and groups within one iteration of a parallel loop. A factor that the iteration makes is a
# list of its codes, their count, and a function that names a vector after its levels.

made_factor <- function(codes, count, named) {
  some_fields_of("factor", list(codes = codes, count = count, named = named))
}

named_by_levels <- function(x, factor) stats::setNames(x, levels(factor))

factor_of_levels <- function(x, levels) {
  named <- function(values) {
    if (is.character(levels)) stats::setNames(values, levels) else numbered(values, levels)
  }
  made_factor(match(x, levels), length(levels), named)
}

# The same list for any grouping. The host codes one that is the same in all iterations.
groups_in <- function(x) {
  if (made_by(x, "factor")) return(x)
  known <- if (is.factor(x)) x else before_loop(x, "as.factor")
  if (!is.null(known)) {
    return(made_factor(as.integer(known), nlevels(known), function(v) named_by_levels(v, known)))
  }
  if (!is_numbers(x)) return(beyond_subset())
  levels <- sort(unique(as.vector(x)))
  # R would merge numbers that print alike.
  gaps <- (levels[seq_along(levels) + 1L] - as.double(levels)) / abs(levels)
  if (!settled(all(gaps > 2e-14, !is.nan(x), na.rm = TRUE))) return(beyond_subset())
  made_factor(count_before(as.double(x), levels), length(levels), function(v) numbered(v, levels))
}

macro_factor <- function(x, levels) {
  if (!missing(levels)) {
    is_usual <- is.character(levels) || all(c(x, levels) == round(c(x, levels)), na.rm = TRUE)
    # R compares them as strings, so TRUE is not 1.
    if (is_numbers(levels) && is.logical(x) != is.logical(levels)) return(beyond_subset())
    are_apart <- all(match(levels, levels) == seq_along(levels))
    if (!settled(is_usual && !anyNA(levels) && are_apart)) return(beyond_subset())
    return(factor_of_levels(x, levels))
  }
  known <- before_loop(x, "factor")
  if (!is.null(known)) known else if (is.factor(x)) beyond_subset() else groups_in(x)
}

macro_as_factor <- function(x) if (is.factor(x)) x else factor(x)

macro_cut <- function(x, breaks, labels = NULL, include.lowest = FALSE, right = TRUE) {
  edges <- sort(as.double(breaks))
  is_usual <- length(edges) > 1L && all(diff(edges) > 0)
  if (!is.numeric(x) || !settled(is_usual)) return(beyond_subset())
  bins <- bins_of(as.double(x), edges, include.lowest, right)
  if (is.logical(labels) && !settled(labels)) return(bins)
  if (!is.null(labels)) return(beyond_subset())
  made_factor(bins, length(edges) - 1L, with_unknown_names)
}

cross_counts <- function(x, y) {
  rows <- groups_in(x)
  columns <- groups_in(y)
  if (!settled(length(rows$codes) == length(columns$codes))) return(beyond_subset())
  cells <- rows$codes + rows$count * (columns$codes - 1L)
  matrix(tabulate(cells, rows$count * columns$count), rows$count, columns$count)
}

macro_table <- function(x, y) {
  if (!missing(y)) {
    return(with_attribute(with_unknown_names(cross_counts(x, y)), "class", NULL, "table"))
  }
  groups <- groups_in(x)
  with_attribute(groups$named(tabulate(groups$codes, groups$count)), "class", NULL, "table")
}

macro_split <- function(x, f) {
  groups <- groups_in(f)
  codes <- groups$codes
  values <- x
  if (!settled(length(codes) == NROW(x)) || is.matrix(x)) return(beyond_subset())
  listed(groups$named(numeric(groups$count)), function(level) {
    places <- which(codes == level)
    if (is.data.frame(values)) values[places, , drop = FALSE] else values[places]
  })
}

# Each group is picked out in turn.
macro_tapply <- function(X, INDEX, FUN, ..., default = NA, simplify = TRUE) {
  groups <- groups_in(INDEX)
  codes <- groups$codes
  is_usual <- length(codes) == length(X) && length(default) == 1L && isTRUE(simplify)
  if (!settled(is_usual)) return(beyond_subset())
  results <- sapply(seq_len(groups$count), function(level) {
    values <- (if (is_numbers(X)) c(X) else as.vector(X))[which(codes == level)]
    if (length(values) == 0L) return(default[[1L]])
    result <- FUN(values, ...)
    if (settled(length(result) == 1L)) result[[1L]] else beyond_subset()
  })
  with_attribute(groups$named(results), "dim", NULL, "tapply")
}

macro_ave <- function(x, group, ..., FUN = mean) {
  if (length(list(...)) > 0L) return(beyond_subset())
  codes <- if (is_numbers(group)) as.vector(group) else groups_in(group)$codes
  if (!settled(length(codes) == length(x) && !anyNA(codes))) return(beyond_subset())
  result <- x
  for (code in unique(codes)) {
    places <- which(codes == code)
    result[places] <- FUN(x[places])
  }
  result
}

macro_rowsum <- function(x, group) {
  groups <- groups_in(group)
  codes <- groups$codes
  if (!is.double(x) || !settled(length(codes) == NROW(x) && !anyNA(codes))) return(beyond_subset())
  sums <- matrix(0, groups$count, NCOL(x))
  for (j in seq_len(NCOL(x))) {
    for (i in seq_along(codes)) sums[codes[i], j] <- sums[codes[i], j] + x[[i + (j - 1L) * NROW(x)]]
  }
  # R leaves out a level that does not occur.
  if (!settled(all(tabulate(codes, groups$count) > 0L))) return(beyond_subset())
  dimnames(sums) <- list(names(groups$named(numeric(groups$count))), colnames(x))
  sums
}
